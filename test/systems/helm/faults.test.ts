import { describe, expect, it } from "vitest";
import { applyFix, chartYaml, configMapOf, enterChart, podOf } from "../../support/charts.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  username: app\n";
const keyRef = (name, key) =>
  podOf(`env:\n  - name: USER\n    valueFrom:\n      secretKeyRef:\n        name: ${name}\n        key: ${key}`);
const hook = (annotations) =>
  podOf("envFrom:\n  - secretRef:\n      name: db").replace("web\nspec", `web\n  annotations: {${annotations}}\nspec`);
const one = (template, more = {}) => ({ "templates/a.yaml": template, ...more });

/** Each row: the chart, the user's values, then the finding's place, a word of its message and the fix's new text. */
describe("a fault is found at the line to edit, and its diff cures it", () => {
  it.each([
    [
      "a wrong key in the user's values",
      one(keyRef("db", "{{ .Values.auth.existingKey }}"), { "templates/s.yaml": SECRET }),
      "auth:\n  existingKey: usernam\n",
      "prod.yaml:2",
      "`auth.existingKey` (prod.yaml:2)",
      "existingKey: username",
    ],
    [
      "a wrong key in the defaults",
      one(keyRef("db", "{{ .Values.field | quote }}"), {
        "templates/s.yaml": SECRET,
        "values.yaml": "a: 1\nfield: usernam\n",
      }),
      undefined,
      "web/values.yaml:2",
      "field",
      "field: username",
    ],
    [
      "a wrong key in a template",
      one(keyRef("db", "usernam"), { "templates/s.yaml": SECRET }),
      undefined,
      "web/templates/a.yaml:14",
      "usernam",
      "key: username",
    ],
    [
      "a wrong key in a helper",
      one(keyRef("db", '{{ include "key" . }}'), {
        "templates/s.yaml": SECRET,
        "templates/_h.tpl": '\n{{ define "key" }}usernam{{ end }}\n',
      }),
      undefined,
      "web/templates/_h.tpl:2",
      "usernam",
      "}}username{{",
    ],
    [
      "a wrong key under toYaml",
      one(podOf("env: {{- toYaml .Values.env | nindent 8 }}"), { "templates/s.yaml": SECRET }),
      "env:\n  - name: A\n    valueFrom:\n      secretKeyRef:\n        name: db\n        key: usernam\n",
      "prod.yaml:6",
      "env[0].valueFrom.secretKeyRef.key",
      "key: username",
    ],
    [
      "a wrong key that went through tpl and fromYaml",
      one(podOf("env: {{- (tpl (toYaml .Values.x) . | fromYaml).env | toYaml | nindent 8 }}"), {
        "templates/s.yaml": SECRET,
      }),
      "x:\n  env:\n    - name: '{{ .Chart.Name }}'\n      valueFrom:\n        secretKeyRef: {name: db, key: usernam}\n",
      "prod.yaml:5",
      "x.env[0]",
      "key: username",
    ],
    [
      "a wrong part of a name",
      one(keyRef('{{ printf "%s-%s" .Chart.Name .Values.suffix | trunc 63 }}', "username"), {
        "templates/s.yaml": SECRET.replace("db", "web-database"),
      }),
      "suffix: databse\n",
      "prod.yaml:1",
      "suffix",
      "suffix: database",
    ],
    [
      "a misspelt field under toYaml",
      one(podOf("env: {{- toYaml .Values.env | nindent 8 }}")),
      "env:\n  - name: A\n    valeu: b\n",
      "prod.yaml:3",
      "valeu",
      "value: b",
    ],
    [
      "a number where a string must be",
      one(podOf("env:\n  - name: PORT\n    value: {{ .Values.port }}")),
      "port: 80\n",
      "prod.yaml:1",
      "port",
      "{{ .Values.port | quote }}",
    ],
    [
      "a subchart's value",
      {
        "Chart.yaml": chartYaml("web", "dependencies: [{name: db, alias: store, version: 1.x}]"),
        "charts/db/Chart.yaml": chartYaml("db"),
        "charts/db/templates/a.yaml": keyRef("db", "{{ .Values.field }}"),
        "templates/s.yaml": SECRET,
      },
      "store:\n  field: usernam\n",
      "prod.yaml:2",
      "`store.field`",
      "field: username",
    ],
    [
      "an object that an if leaves out",
      one(keyRef("db", "username"), { "templates/s.yaml": `{{- if .Values.create }}\n${SECRET}{{- end }}\n` }),
      "create: false\n",
      "web/templates/a.yaml:13",
      "`if .Values.create` at web/templates/s.yaml:1 is false",
      "create: true",
    ],
    [
      "a key that an if leaves out",
      one(keyRef("db", "host"), {
        "templates/s.yaml": `${SECRET}  {{- if .Values.external }}\n  host: x\n  {{- end }}\n`,
      }),
      "external: false\n",
      "web/templates/a.yaml:14",
      "web/templates/s.yaml:7",
      "external: true",
    ],
    [
      "a subchart that is off",
      one(keyRef("db", "username"), {
        "Chart.yaml": chartYaml("web", "dependencies: [{name: db, version: 1.x, condition: db.enabled}]"),
        "charts/db/Chart.yaml": chartYaml("db"),
        "charts/db/templates/s.yaml": SECRET,
      }),
      "db:\n  enabled: false\n",
      "web/templates/a.yaml:13",
      "db.enabled",
      "enabled: true",
    ],
    [
      "a nil map",
      one(configMapOf('a: "{{ .Values.tls.mode }}"')),
      undefined,
      "web/templates/a.yaml:6",
      ".Values.tls",
      "(.Values.tls).mode",
    ],
    [
      "a nil map that the user misspelt",
      one(configMapOf('a: "{{ .Values.ingress.host }}"')),
      "ingres:\n  host: x\n",
      "web/templates/a.yaml:6",
      "ingres",
      "ingress:",
    ],
    [
      "a dot lost in range",
      one(configMapOf("{{- range .Values.list }}\n{{ .name }}: {{ .Release.Name }}\n{{- end }}")),
      "list: [{name: a}]\n",
      "web/templates/a.yaml:7",
      ".Release.Name",
      "$.Release.Name",
    ],
    [
      "a dot lost on the way into a helper",
      one(configMapOf('{{- range .Values.list }}\n{{ .name }}: {{ include "n" . }}\n{{- end }}'), {
        "templates/_h.tpl": '{{ define "n" }}{{ .Release.Name }}{{ end }}',
      }),
      "list: [{name: a}]\n",
      "web/templates/a.yaml:7",
      "web/templates/_h.tpl:1",
      'include "n" $',
    ],
    [
      "a missing define",
      one(configMapOf('a: {{ include "web.nmae" . }}'), { "templates/_h.tpl": '{{ define "web.name" }}x{{ end }}' }),
      undefined,
      "web/templates/a.yaml:6",
      "web.nmae",
      '"web.name"',
    ],
    [
      "an unknown function",
      one(configMapOf("a: {{ .Chart.Name | qoute }}")),
      undefined,
      "web/templates/a.yaml:6",
      "qoute",
      "| quote",
    ],
    [
      "foreign braces under tpl",
      one(configMapOf("a: {{ tpl .Values.rule . | quote }}")),
      "rule: |\n  {{ .Release.Name }}\n  down on {{ $labels.instance }}\n",
      "prod.yaml:3",
      "`rule`",
      "{{`{{ $labels.instance }}`}}",
    ],
    [
      "a number for a function that takes a string",
      one(configMapOf("a: {{ .Values.tag | trunc 9 | quote }}")),
      "tag: 12\n",
      "prod.yaml:1",
      "web/templates/a.yaml:6",
      'tag: "12"',
    ],
    [
      "a string where the template reads a map",
      one(configMapOf("{{- range .Values.hosts }}\na: {{ .host }}\n{{- end }}")),
      "hosts:\n  - shop\n",
      "prod.yaml:2",
      "hosts[0]",
      "host: shop",
    ],
    [
      "a float compared with an int",
      one(configMapOf('a: "{{ eq .Values.port 80 }}"')),
      "port: 80\n",
      "prod.yaml:1",
      "float",
      "80.0",
    ],
    [
      "indent in place of nindent",
      one(podOf("args:\n  {{- toYaml .Values.args | indent 8 }}")),
      "args: [a, b]\n",
      "web/templates/a.yaml:10",
      "nindent",
      "nindent 8",
    ],
    [
      "toYaml with no nindent",
      one(podOf("resources: {{ toYaml .Values.r }}")),
      "r: {limits: {cpu: 1}}\n",
      "web/templates/a.yaml:9",
      "nindent",
      "| nindent 8",
    ],
    [
      "a wrong indent inside a helper",
      one(podOf('{{- include "env" . | nindent 6 }}'), {
        "templates/_h.tpl":
          '{{- define "env" -}}\nenv:\n  - name: A\n  {{- toYaml .Values.env | nindent 0 }}\n{{- end }}\n',
      }),
      "env: [{name: B}]\n",
      "web/templates/_h.tpl:4",
      "nindent 0",
      "nindent 2",
    ],
    [
      "a value that needs quotes",
      one(configMapOf("a: {{ .Values.motto }}")),
      "motto: 'note: hello'\n",
      "web/templates/a.yaml:6",
      "`motto` (prod.yaml:1)",
      "| quote",
    ],
    [
      "a line that -}} joins to the one before",
      one(configMapOf("a: b\n{{- if true -}}\nc: d\n{{- end }}")),
      undefined,
      "web/templates/a.yaml:7",
      "-}}",
      "if true }}",
    ],
    [
      "an apiVersion that -}} joins to a comment",
      one(`# Settings\n{{- if true -}}\n${configMapOf("a: b")}{{- end }}\n`),
      undefined,
      "web/templates/a.yaml:2",
      "apiVersion",
      "if true }}",
    ],
    [
      "a value in the wrong letter case",
      one(configMapOf('a: "{{ .Values.replicaCount }}"')),
      "replicacount: 2\n",
      "prod.yaml:1",
      "`replicaCount`",
      "replicaCount: 2",
    ],
    [
      "a value one level too high",
      one(configMapOf('a: "{{ .Values.image.tag }}"'), { "values.yaml": "image: {tag: a}" }),
      "tag: b\n",
      "prod.yaml:1",
      "`image.tag`",
      "  tag: b",
    ],
    [
      "a value one level too deep",
      one(configMapOf('a: "{{ .Values.replicas }}"'), { "values.yaml": "replicas: 1\nserver: {port: 1}" }),
      "server:\n  port: 2\n  replicas: 3\n",
      "prod.yaml:3",
      "`replicas`",
      "replicas: 3",
    ],
    [
      "a value nested under the chart's own name",
      one(configMapOf('a: "{{ .Values.replicas }}"'), { "values.yaml": "replicas: 1" }),
      "web:\n  replicas: 3\n  other: 1\n",
      "prod.yaml:2",
      "`replicas`",
      "replicas: 3",
    ],
    [
      "false under default",
      one(configMapOf('a: "{{ default true .Values.cache }}"')),
      "cache: false\n",
      "web/templates/a.yaml:6",
      "`cache` (prod.yaml:1)",
      'ne (.Values.cache | toString) "false"',
    ],
    [
      "a large number",
      one(configMapOf("a: {{ .Values.size | quote }}")),
      "size: 1000000\n",
      "web/templates/a.yaml:6",
      "1e+06",
      ".Values.size | int64 | quote",
    ],
    [
      "a wrong nindent that leaves valid YAML",
      one(podOf("resources:\n  {{- toYaml .Values.resources | nindent 6 }}")),
      "resources:\n  limits: {cpu: 1}\n",
      "web/templates/a.yaml:10",
      "spec.containers[0].limits",
      "nindent 8",
    ],
    [
      "a wrong nindent that puts a list's items into the list above",
      one(podOf("env:\n{{- toYaml .Values.env | nindent 4 }}")),
      "env:\n  - {name: a, value: b}\n",
      "web/templates/a.yaml:10",
      "spec.containers[1].value",
      "nindent 8",
    ],
    [
      "a key with nothing under it, which two templates read",
      one(configMapOf("a: {{ .Values.db.host }}"), {
        "templates/b.yaml": configMapOf("a: {{ .Values.db.host }}", "b"),
        "values.yaml": "db: {host: a}\n",
      }),
      "a: 1\ndb:\n  # host: b\n",
      "prod.yaml:2",
      "deletes the chart's defaults",
      "",
    ],
    [
      "an include with no dot",
      one(`{{ define "n" }}{{ .Chart.Name }}{{ end }}\n${configMapOf('a: {{ include "n" }}')}`),
      undefined,
      "web/templates/a.yaml:7",
      "include",
      'include "n" $',
    ],
    [
      "false in quotes",
      one(configMapOf("a: b\n{{- if and .Values.debug true }}\nlevel: debug\n{{- end }}"), {
        "values.yaml": "debug: true\n",
      }),
      'debug: "false"\n',
      "prod.yaml:1",
      "web/templates/a.yaml:7",
      "debug: false",
    ],
    [
      "a version that loses its zero",
      one(configMapOf("image: web:{{ .Values.image.tag }}")),
      "image:\n  tag: 1.10 # pinned\n",
      "prod.yaml:2",
      "prints 1.1",
      'tag: "1.10"',
    ],
    [
      "a hook before its Secret",
      one(hook("helm.sh/hook: pre-install"), { "templates/s.yaml": SECRET }),
      undefined,
      "web/templates/a.yaml:12",
      "pre-install",
      "helm.sh/hook-weight",
    ],
  ])("%s", async (_, files, values, place, word, fixed) => {
    const diagnose = enterChart(files, values);
    const { roots } = await diagnose();
    expect(
      roots.map(({ location }) => `${location.file}:${location.line}`),
      JSON.stringify(roots),
    ).toEqual([place]);
    expect(roots[0].message).toContain(word);
    expect(applyFix(roots[0])).toContain(fixed);
    expect((await diagnose()).roots).toEqual([]);
  });
});

describe("is silent about", () => {
  it.each([
    [
      "values that are passed on whole",
      one(configMapOf("a: {{ toJson .Values.x | quote }}\nb: {{ .Values.x.port | quote }}")),
      "x: {prot: 1}\n",
    ],
    [
      "a value that a branch reads which did not run",
      one(configMapOf('a: "{{ .Values.host }}{{ if false }}{{ .Values.hosts }}{{ end }}"')),
      "hosts: [a]\n",
    ],
    ["a value that is like no other", one(configMapOf('a: "{{ .Values.host }}"')), "anchors: {a: b}\n"],
    [
      "a large number that YAML reads back",
      one(podOf("securityContext:\n  runAsUser: {{ .Values.user }}")),
      "user: 1000680000\n",
    ],
    [
      "false in quotes that is compared, or printed",
      one(configMapOf('a: "{{ if eq .Values.a "false" }}x{{ end }}{{ if .Values.b }}{{ .Values.b }}{{ end }}"'), {
        "values.yaml": "a: true\nb: true\n",
      }),
      'a: "false"\nb: "false"\n',
    ],
    [
      "a field that is newer than the schema, after a map of any keys",
      one(`${podOf("")}  nodeSelector:\n    a: b\n  {{- toYaml .Values.more | nindent 2 }}\n`),
      "more: {quantumMode: fast}\n",
    ],
    ["a fraction that is no version", one(configMapOf("a: {{ .Values.ratio | quote }}")), "ratio: 0.50\n"],
    ["false as a way to say unset", one(configMapOf('a: {{ .Values.name | default "web" }}')), "name: false\n"],
    [
      "a hook whose Secret is an earlier hook",
      one(hook("helm.sh/hook: pre-install"), {
        "templates/s.yaml": SECRET.replace("db", "db\n  annotations: {helm.sh/hook: pre-install}"),
      }),
      undefined,
    ],
    ["a name that is random", one(keyRef("db-{{ randAlpha 5 | lower }}", "username")), undefined],
  ])("%s", async (_, files, values) => {
    expect((await enterChart(files, values)()).roots).toEqual([]);
  });
});

describe("what cannot be known", () => {
  const unchecked = ({ findings }) =>
    findings
      .filter(({ code }) => code === "unverified")
      .map(({ message }) => message)
      .join("\n");

  it("a required value is unchecked until values are given, and then an error", async () => {
    const diagnose = enterChart(one(configMapOf('a: {{ required "give a host" .Values.host }}')));
    const bare = await diagnose();
    expect([bare.roots, unchecked(bare)]).toEqual([[], expect.stringContaining("give a host")]);
    expect((await diagnose({ set: ["other=1"] })).roots).toMatchObject([
      { code: "template-eval", location: { line: 6 } },
    ]);
    expect((await diagnose({ set: ["host=a"] })).findings).toEqual([]);
  });

  it("a dependency that is not on disk makes only its own part unknown", async () => {
    const result = await enterChart({
      "Chart.yaml": chartYaml("web", "dependencies: [{name: db, version: 1.x}]"),
      "templates/a.yaml": keyRef("web-db", "{{ .Values.db.auth.key }}"),
      "templates/b.yaml": configMapOf('host: {{ include "db.host" . }}\nport: "5432"'),
      "templates/c.yaml": configMapOf('{{- include "db.settings" . | nindent 2 }}', "more"),
    })();
    expect([result.roots, unchecked(result)]).toEqual([[], expect.stringContaining("helm dependency build")]);
    const maps = [...result.diagnosis.objects()].filter(({ kind }) => kind === "ConfigMap");
    expect(maps.map(({ body }) => body.data)).toEqual([{ host: "‹unknown›", port: "5432" }]);
  });

  it("a refusal that rests on a cluster which was not asked is unchecked", async () => {
    const template = '{{ if not (.Capabilities.APIVersions.Has "x.io/v1") }}{{ fail "install x" }}{{ end }}';
    const result = await enterChart(one(template), "a: 1\n")();
    expect([result.roots, unchecked(result)]).toEqual([[], expect.stringContaining("install x")]);
  });

  it("a scan leaves a chart that lacks its values unchecked, and a broken one costs no other", async () => {
    const chart = (name, template) => ({
      [`${name}/Chart.yaml`]: chartYaml(name),
      [`${name}/templates/a.yaml`]: template,
    });
    enterTree({
      ...chart("bare", configMapOf("a: {{ .Values.image.tag }}")),
      ...chart(
        "blank",
        podOf(
          "env:\n  - name: {{ .Values.variable }}\n    valueFrom:\n      secretKeyRef:\n        name: {{ .Values.secret }}\n        key: a",
        ),
      ),
      ...chart("broken", "{{ if }}"),
      ...chart("sound", configMapOf("a: b")),
    });
    const result = await diagnoseFiles();
    expect(result.roots).toMatchObject([{ code: "template-syntax", location: { file: "broken/templates/a.yaml" } }]);
    expect(unchecked(result)).toContain("-f bare --values");
    expect([...result.diagnosis.objects()].map(({ name }) => name)).toContain("settings");
    await expect(diagnoseFiles({ chart: { set: ["a=b"] } })).rejects.toThrow("bare, blank, broken, sound");
  });
});

it("warns of a key that the user's values have twice", async () => {
  const diagnose = enterChart(
    one(configMapOf("a: {{ toJson .Values | quote }}")),
    "a: 1\n---\ndb: {a: 1}\nb: 2\ndb: {c: 3}\n",
  );
  expect((await diagnose()).roots).toMatchObject([{ severity: "warning", location: { file: "prod.yaml", line: 5 } }]);
});

it("refuses a release name that Helm refuses", async () => {
  await expect(enterChart({})({ release: "My_Shop" })).rejects.toThrow("--release");
});

it("refuses values that are given with -f, as Helm takes them", async () => {
  const diagnose = enterChart(one(configMapOf("a: b")), "kind: DaemonSet\n");
  await expect(diagnose({}, { paths: ["web", "prod.yaml"], chart: {} })).rejects.toThrow("--values prod.yaml");
});

it("names the value that a schema refuses, also in a subchart", async () => {
  const schema = { type: "object", additionalProperties: false, properties: { global: {}, port: { type: "string" } } };
  const { roots } = await enterChart(
    { "charts/db/Chart.yaml": chartYaml("db"), "charts/db/values.schema.json": JSON.stringify(schema) },
    "db:\n  port: 5432\n  prot: 1\n",
  )();
  expect(roots.map(({ location, message }) => [location.line, /`(.*?)`/.exec(message)[1]]).sort()).toEqual([
    [2, "db.port"],
    [3, "db.prot"],
  ]);
});

it.each([
  ["calls itself", '{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', "levels"],
  ["runs itself through tpl", '{{ tpl "{{ tpl .t . }}" (dict "t" "{{ tpl .t . }}") }}', "levels"],
  [
    "doubles at each level",
    '{{ define "a" }}{{ $_ := until 999 }}{{ if lt (len .) 60 }}{{ include "a" (print . "x") }}{{ include "a" (print . "x") }}{{ end }}{{ end }}{{ include "a" "" }}',
    "steps",
  ],
])("an include that %s ends at a limit", async (_, template, limit) => {
  const { roots } = await enterChart(one(template))();
  expect(roots).toMatchObject([{ code: "template-eval", message: expect.stringContaining(limit) }]);
});

it("finds a misspelt override of what an earlier file sets", async () => {
  const files = { "values.yaml": "tag: a\n", "templates/a.yaml": configMapOf("tag: {{ .Values.tag }}") };
  const diagnose = enterChart(files, "tag: b\nTag: old\n");
  expect((await diagnose()).diagnosis.findings).toEqual([]);
  const { findings } = (await diagnose({ set: ["TAG=c"] })).diagnosis;
  expect(findings.map(({ title }) => title)).toEqual(["nothing reads TAG"]);
});
