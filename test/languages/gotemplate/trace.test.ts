import { expect, test } from "vitest";
import { renderGoTemplate, renderWithSprig } from "../../../src/languages/gotemplate/index.ts";
import { Hidden, Shaped, Unknown } from "../../../src/model/data.ts";
import { joinValues, maskedText } from "../../../src/model/value.ts";
import { DATA, Generator } from "./support/generate.ts";
import { outcome, STRICT, shown } from "./support/render.ts";

const data = {
  app: new Shaped({ name: "web", ports: [80, 443] }, { label: "Service web" }),
  key: new Hidden("app"),
  gap: new Unknown("?"),
};

test("each lookup, call, branch and turn is a step", () => {
  const text = "a: {{ .app.name | upper }}{{ if .off }}x{{ end }}{{ range .app.ports }} {{ . }}{{ end }}";
  const { steps } = renderGoTemplate(text, data, { record: true });
  expect(
    steps.map(({ expression, value, note, wrote }) => [
      expression,
      value && maskedText(value),
      shown(note),
      wrote?.text,
    ]),
  ).toEqual([
    ["a: ", undefined, "copied as it is", "a: "],
    [".app", "map[name:web ports:[80 443]]", "Service web", undefined],
    [".app.name", "web", "", undefined],
    ["upper", "WEB", "", "WEB"],
    [".off", "<no value>", "no such key", undefined],
    ["{{ if .off }}", "<no value>", "false: the block is skipped", undefined],
    [".app", "map[name:web ports:[80 443]]", "Service web", undefined],
    [".app.ports", "[80 443]", "", undefined],
    ["{{ range .app.ports }}", "80", "turn 1 of 2", " "],
    [".", "80", "", "80"],
    ["{{ range .app.ports }}", "443", "turn 2 of 2", " "],
    [".", "443", "", "443"],
  ]);
});

test("recording changes nothing else, and the steps add up to the output or end in the error", {
  timeout: 60_000,
}, () => {
  const generator = new Generator(2);
  for (let round = 0; round < 1500; round++) {
    const text = generator.template();
    const { steps, ...recorded } = renderGoTemplate(text, DATA, { record: true });
    expect(renderGoTemplate(text, DATA), text).toEqual({ ...recorded, steps: [] });
    const written = maskedText(joinValues(steps.flatMap(({ wrote }) => wrote ?? [])));
    if (recorded.error) expect(steps.at(-1).error, text).toBe(recorded.error.message);
    else if (written.isWellFormed()) expect(written, text).toBe(maskedText(recorded.output));
  }
});

test.each([
  ["{{ .app.name }}{{ .app.gone.deeper }}", ["app.name", "app.gone?"]],
  ['{{ index . "app" "ports" 1 }}', ["app.ports.1"]],
  ['{{ dig "app" "gone" "x" "d" . }}{{ get .app "name" }}{{ hasKey . "b" }}', ["app.gone?", "app", "app.name", "b?"]],
  ["{{ $a := .app }}{{ $a.name }}{{ with $a }}{{ .gone }}{{ end }}", ["app", "app.name", "app.gone?"]],
  ['{{ .gap.a.b }}{{ index .gap "c" }}{{ if .gap }}{{ .gone }}{{ end }}', ["gap.a.b", "gap", "gap.c", "gap"]],
  ["{{ (index . .key).name }}", ["key"]],
  ['{{ $_ := set . "own" 1 }}{{ .own }}{{ (dict).a }}', []],
])("%s lists what it read", (text, expected) => {
  const { reads } = renderGoTemplate(text, data);
  expect(reads.map(({ path, found }) => path.join(".") + (found ? "" : "?"))).toEqual(expected);
});

test("only an action that prints <no value> is listed as one, once", () => {
  const { noValues } = renderGoTemplate('{{ .gone | default "d" }}{{ range 2 }}{{ $.app.nam }}{{ end }}', data);
  expect(noValues).toMatchObject([
    { span: { start: 38, end: 53 }, missing: { path: ["app"], name: "nam" }, repairs: [{ text: "$.app.name" }] },
  ]);
});

test("a template changes only its own copy of the input", () => {
  const input = { a: { b: 1 } };
  expect(outcome('{{ $x := .a }}{{ $_ := set .a "c" 2 }}{{ $_ := unset $x "b" }}{{ $x }}', input)).toBe("map[c:2]");
  expect(input).toEqual({ a: { b: 1 } });
});

test("a struct has only its fields, and a typed nil map no entries", () => {
  const root = new Shaped({ Resource: new Shaped({}, { nil: true }) }, { goType: "*controllers.currentObject" });
  expect(outcome("{{ .Resources }}", root)).toMatch(
    /can't evaluate field Resources in type \*controllers.currentObject$/,
  );
  expect(outcome("{{ .Resource.metadata }}", root, STRICT)).toMatch(/map has no entry for key "metadata"$/);
});

test("delimiters and HTML escaping are options, also for a text that is cached", () => {
  expect(outcome("{%- 1 %} {{ 2 }}")).toBe("{%- 1 %} 2");
  expect(outcome("{%- 1 %} {{ 2 }}", {}, { delimiters: ["{%", "%}"] })).toBe("1 {{ 2 }}");
  expect(outcome('+{{ "a+b" }}{{ .gone }}', {}, { escapeHtml: true })).toBe("+a&#43;b");
});

test("the library's options are Go's", () => {
  const run = (...options) => renderWithSprig({ template: "{{ .a }}", data: {}, options });
  expect(run("missingkey=error", "missingkey=invalid").output.text).toBe("<no value>");
  expect(run("missingkey=error").error.stage).toBe("exec");
  expect(shown(run("missingKey=error").error.message)).toBe("unrecognized option: missingKey=error");
});
