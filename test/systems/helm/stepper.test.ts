import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { buildYaml } from "../../../src/reports/build.ts";
import { configMapOf, enterChart, podOf } from "../../support/charts.ts";
import { everyOutput } from "../../support/outputs.ts";
import { templateOf } from "../../support/templates.ts";

const HELPERS = `{{- define "name" -}}
{{- $suffix := .Values.suffix | default "app" -}}
{{ include "prefix" .Release }}-{{ $suffix }}
{{- end -}}
{{- define "prefix" }}{{ .Name }}{{ end -}}
`;
const CHART = {
  "values.yaml": "suffix: api\nother: 1\nshow: true\n",
  "templates/_helpers.tpl": HELPERS,
  "templates/a.yaml": `{{- if .Values.show }}\n${configMapOf('first: {{ .Values.other | quote }}\nhost: {{ include "name" . }}')}{{- end }}\n`,
};

async function openHost() {
  const result = await enterChart(CHART, "# prod\nsuffix: shop\n")({ release: "r" });
  const template = templateOf(result, "ConfigMap", "host");
  return { ...result, template, inputSet: template.inputSets[0] };
}

describe("a healthy field", () => {
  it("has only its own steps, each with its file, stack, dot and winning layer", async () => {
    const { template, inputSet } = await openHost();
    const { steps, output } = inputSet.run(template.text, true);
    const step = (expression) => steps.find((each) => each.expression === expression);
    expect(output.text).toBe("r-shop");
    expect(steps.map(({ wrote }) => wrote?.text ?? "").join("")).toBe("r-shop");
    expect(step(".Values.other")).toBeUndefined();
    expect(step(".Values.show").setting).toEqual({ name: "show", layer: "web/values.yaml:3" });
    expect(step(".Values.suffix")).toMatchObject({
      source: { label: "web/templates/_helpers.tpl" },
      stack: [{ name: "name", file: "web/templates/a.yaml", line: 8 }],
      setting: { name: "suffix", layer: "prod.yaml:2" },
    });
    expect(step(".Name").stack.map(({ name }) => name)).toEqual(["name", "prefix"]);
    expect(step(".Name").dot.text).toContain("Name:r");
    for (const { span, source, expression } of steps)
      expect((source ?? template).text.slice(span.start, span.end)).toBe(expression);
  });

  it("runs again with an edited value or template", async () => {
    const { template, inputSet, diagnosis } = await openHost();
    const edited = inputSet.withSetting("suffix=new");
    expect(edited.run(template.text, true).output.text).toBe("r-new");
    expect(edited.withSetting("show=false").run(template.text, true).output.state).toBe("unknown");
    expect(inputSet.withSetting("suffix")).toContain("key=value");
    const text = template.text.replace('"name" . }}', '"name" . | upper }}');
    expect(inputSet.run(text, false).output.text).toBe("R-SHOP");
    expect(inputSet.run(text.replace("upper", "uper"), true).error.stage).toBe("parse");
    expect(diagnosis.fixFromEdit(template, text).diff).toContain('+  host: {{ include "name" . | upper }}');
  });
});

it("opens a failing template at the failing step, in the helper's own text", async () => {
  const files = { ...CHART, "templates/_helpers.tpl": HELPERS.replace(".Name", ".Name.first") };
  const { diagnosis } = await enterChart(files)();
  const { template } = diagnosis.findings[0].stepper;
  const { error, steps } = template.inputSets[0].run(template.text, true);
  expect(error.source.text.slice(error.span.start, error.span.end)).toBe(".Name.first");
  expect(steps.at(-1).stack.map(({ name }) => name)).toEqual(["name", "prefix"]);
});

it("marks only the random or secret piece of an include", async () => {
  const result = await enterChart(
    {
      "templates/_h.tpl":
        '{{ define "all" }}id: id-{{ randAlphaNum 8 }}\nurl: db://{{ .Values.password }}@host\nport: "80"{{ end }}',
      "templates/a.yaml": configMapOf('{{- include "all" . | fromYaml | toYaml | nindent 2 }}'),
    },
    "password: sesame\n",
  )();
  const outputOf = (key) => {
    const { inputSets, text } = templateOf(result, "ConfigMap", key);
    return result.diagnosis.gate.value(inputSets[0].run(text, true).output).text;
  };
  expect(["id", "url", "port"].map(outputOf)).toEqual(["id-‹unknown›", "db://‹hidden›@host", "80"]);
});

it("prints a build's control characters as escapes", async () => {
  const { diagnosis } = await enterChart({ "templates/a.yaml": configMapOf('a: "x\\r\\ny\\e[1m"\nb: "x\\x9by"') })();
  const maps = [...diagnosis.objects()].filter(({ kind }) => kind === "ConfigMap");
  const text = buildYaml(maps, diagnosis.gate);
  expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(parse(text).data.a).toBe("x\r\ny\u001b[1m");
});

describe("no output shows", () => {
  const secretOf = (data) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n${data}\n`;
  const FAULTS = {
    "a healthy chart": "",
    "a fault beside it": configMapOf("a: {{ .Values.sizes | quote }}", "big"),
    "a failed step": "{{ .Values.none.at.all }}",
    "bad YAML": "a: b: {{ .Values.size }}",
    "a syntax error": "{{ if }}",
  };
  const HOLDERS = [
    ["a value that flows into a Secret", "motto: otter", secretOf("data:\n  a: {{ .Values.motto | b64enc }}")],
    [
      "a value that is hashed on its way there",
      "motto: otter",
      secretOf("stringData:\n  a: {{ .Values.motto | sha256sum }}"),
    ],
    [
      "a value that gets there through a variable and a range",
      "all: {a: otter}",
      secretOf("stringData:\n{{- range $k, $v := .Values.all }}\n  {{ $k }}: {{ $v }}\n{{- end }}"),
    ],
    ["a credential that a Pod shows", "password: otter", podOf("args: [-p, {{ .Values.password | quote }}]")],
    [
      "a credential in a list of variables",
      "env: [{name: DB_PASSWORD, value: otter}]",
      podOf("env: {{ toJson .Values.env }}"),
    ],
    ["a credential in a failure's message", "password: otter", '{{ fail (print "bad " .Values.password) }}'],
    ["a credential that tpl cannot parse", "password: 'a{{otter'", "{{ tpl .Values.password . }}"],
    [
      "a literal in a Secret's template",
      "a: b",
      secretOf('stringData:\n  a: otter\n  b: {{ .Values.b | default "otter" }}\n  c: {{ .Values.sizes | quote }}'),
    ],
  ];
  const rows = HOLDERS.flatMap((holder) =>
    Object.entries(FAULTS).map((fault) => [holder[0], fault[0], ...holder.slice(1), fault[1]]),
  );

  it.each(rows)("%s, with %s", async (_, __, values, holder, fault) => {
    const files = { "templates/a.yaml": holder, "templates/b.yaml": fault };
    const { diagnosis } = await enterChart(files, `sizes: 1000000\n${values}\nsize: 1\n`)();
    for (const [name, text] of Object.entries(everyOutput(diagnosis)))
      expect(`${name}: ${/.{0,200}(?:otter|b3R0ZX).{0,20}/s.exec(text) ?? ""}`).toBe(`${name}: `);
  });
});
