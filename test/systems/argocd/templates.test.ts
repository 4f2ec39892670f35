import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  appSet,
  cluster,
  configMap,
  controller,
  diagnose,
  expectFault,
  expectHealthy,
  fleet,
  GO,
  git,
  LOCAL,
  list,
  matrix,
  project,
  STRICT,
  secret,
} from "./objects.ts";

const one = list({ name: "web", env: "prod", host: "*.example.com", values: { tag: "1" } });
const typed = list({ name: "web", size: 2000000, hosts: ["a", "b"], nothing: null });
const folders = git({ directories: [{ path: "apps/*" }] });
const files = { "apps/My_App/k.yaml": "" };
const CLUSTERS = [cluster("eu", { env: "prod" }), cluster("us")];
const check = (objects) => diagnose([objects, CLUSTERS], { files });

describe("fasttemplate", () => {
  test.each([
    ["a lone unclosed tag", { name: "{{name}" }, "template-syntax", /reports nothing/, /brace/],
    [
      "a tag that swallows the next",
      { values: "a: '{{env} {{name}}'" },
      "template-syntax",
      /\{\{env\} .*leaves the text/,
      /brace/,
    ],
    ["a missing opening brace", { name: "x-{name}}" }, "template-syntax", /lacks a brace/, /brace/],
    ["an unknown value", { values: "tag: '{{values.tga}}'" }, "template-eval", /values.tga/, /values.tag/],
    ["the wrong case", { name: "{{Name}}" }, "template-eval", /no such parameter/, /\{\{name\}\}/],
    ["a function", { name: "{{name | lower}}" }, "template-eval", /goTemplate/],
    [
      "Go tags everywhere",
      { name: "{{ .name }}", destination: { server: LOCAL, namespace: "{{ .env }}" } },
      "template-eval",
      /So do \{\{ .env/,
      /goTemplate: true/,
    ],
    ["a tag in a map key", { labels: { "{{evn}}": "x" } }, "template-eval", /evn/],
    [
      "a value that needs quotes",
      { values: "a: 1\nhost: {{host}}\n" },
      "template-output",
      /line 2 gives a value/,
      /quotes/,
    ],
    ["a foreign tag that is no YAML", { values: "a: {{ .Release.Name }}\n" }, "template-output", /not YAML/, /quotes/],
    [
      "mismatched quotes",
      { values: "a: \"{{env}}'\nb: 1\n" },
      "template-output",
      /line 1 opens a double quote/,
      /Close/,
    ],
    ["values without a tag", { values: "a: 1\n b: 2\n" }, "template-output", /not YAML/],
    ["values that are a list", { values: "- {{env}}" }, "template-output", /not a YAML map/],
  ])("%s", (_, options, ...expected) => expectFault(check(appSet(one, options)), ...expected));

  test("a label that one cluster lacks", () => {
    const result = check(appSet(fleet(), { name: "{{name}}", values: "env: '{{metadata.labels.env}}'" }));
    expectFault(result, "template-eval", /stays as text for cluster us/);
  });

  test.each([
    "legend: '{{pod}} {{namespace}} {{instance}} {{service}}'",
    "tag: '{{ .Values.tag }} {{ $labels.name }}'",
    "tag: {{values.tag}}\n# {{values.old}}",
    'json: {"a": {"b": "{{ env }}"}}',
  ])("%j is fine", (values) => expectHealthy(check(appSet(one, { values }))));

  test("values are ignored beside valuesObject, whose strings are rendered", () => {
    const result = check(
      appSet(one, { source: { helm: { values: "a: '", valuesObject: { deep: { key: "{{env}}" } } } } }),
    );
    expectHealthy(result);
    expect(result.outputs("key")).toEqual(["prod"]);
  });
});

describe("goTemplate", () => {
  test.each([
    ["old tags", one, { name: "{{name}}-{{values.tag}}" }, "template-syntax", /it is \{\{ .name \}\}/, /Go templates/],
    [
      "values as a function",
      one,
      { name: "x{{values.tag}}" },
      "template-eval",
      /wrong number of args for values/,
      /Go templates/,
    ],
    ["a missing key", one, { name: "{{.nmae}}" }, "template-eval", /<no value>/, /name/],
    ["null", typed, { values: "a: {{.nothing}}" }, "template-eval", /<no value>/],
    ["Helm's data", one, { values: "a: '{{ .Release.Name }}'" }, "template-eval", /another engine/, /through as text/],
    [
      "Prometheus's variables",
      one,
      { values: "a: '{{ $labels.x }} {{ $value }}'" },
      "template-syntax",
      /undefined variable/,
      /through as text/,
    ],
    ["a map", folders, { source: { path: "{{.path}}" } }, "template-output", /map\[…\]/, /\.path\.path/],
    ["a list", typed, { values: "a: {{ .hosts }}" }, "template-output", /\[a b\]/, /JSON/],
    ["a large number", typed, { values: "a: {{ .size }}" }, "template-output", /float64/, /whole number/],
    ["comparing a float", typed, { probe: "{{ eq .size 3 }}" }, "template-eval", /float64 and int/],
    [
      "hasKey on labels",
      fleet(),
      { name: "{{.name}}", probe: '{{ hasKey .metadata.labels "a" }}' },
      "template-eval",
      /map\[string\]string/,
    ],
    [
      "no annotations",
      fleet(),
      { name: "{{.name}}", probe: '{{ index .metadata.annotations "a" }}' },
      "template-eval",
      /untyped nil/,
    ],
    [
      "the local cluster's metadata",
      { clusters: {} },
      { ...STRICT, name: "{{.name}}-{{.metadata.labels.fleet}}" },
      "template-eval",
      /in-cluster \(which has no Secret/,
    ],
    ["env", one, { probe: '{{ env "HOME" }}' }, "template-syntax", /"env" not defined/],
    ["an empty option", one, { goTemplateOptions: [""] }, "field-invalid", /empty option string/, /Remove/],
  ])("%s", (_, generator, options, ...expected) =>
    expectFault(check(appSet(generator, { ...GO, ...options })), ...expected),
  );

  test("a function that is too new", () =>
    expectFault(
      check([appSet(one, { ...GO, name: "{{slugify .name}}" }), controller("2.9.0")]),
      "template-syntax",
      /v2.9.0 does not have/,
    ));

  test.each([
    [{ ...GO, probe: '{{ .no | default "d" }}{{ if .no }}x{{ end }}{{ with .no }}{{ .x }}{{ end }}' }],
    [{ ...STRICT, probe: '{{ dig "no" "d" . }}{{ hasKey . "no" }}' }],
    [{ ...GO, goTemplateOptions: ["missingkey=error", "missingkey=zero"], probe: '{{ .no | default "d" }}' }],
    [{ goTemplateOptions: ["nonsense"] }],
  ])("%j is fine", (options) => expectHealthy(check(appSet(one, options))));
});

describe("overrides and patches", () => {
  const patch = (templatePatch, options = {}) => appSet(one, { ...GO, templatePatch, ...options });
  test("an overridden field is never evaluated, and the override is", () => {
    const overriding = (name) =>
      appSet({ list: { ...one.list, template: { metadata: { name }, spec: { project: "" } } } }, { name: "{{nope}}" });
    expectHealthy(check(overriding("{{name}}")));
    expect(check(overriding("{{nmae}}")).roots).toMatchObject([
      { field: "spec.generators[0].list.template.metadata.name" },
    ]);
  });

  test.each([
    ["fills an empty name", patch("metadata: {name: '{{.name}}'}", { name: "" })],
    ["deletes with null", patch("spec: {destination: {server: null, name: eu}}")],
    ["may be empty", patch("{{ if .no }}spec: {}{{ end }}")],
  ])("a patch %s", (_, object) => expectHealthy(check(object)));

  test.each([
    [patch("spec:\n  a: {{ .host }}"), /not YAML/],
    [patch("metadata:\n  labels:\n    v: {{ .values.tag }}"), /metadata.labels.v a number/],
    [patch("metadata: {name: '{{ .host }}'}"), /spec.templatePatch gives the name/],
    [
      patch("spec: {source: {helm: {valuesObject: {m: {b: 1}}}}}", {
        source: { helm: { valuesObject: { m: { a: 1 } } } },
      }),
      /RawExtension/,
    ],
  ])("a bad patch %#", (object, message) => expectFault(check(object), "template-output", message));
});

describe("the Applications", () => {
  const owned = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: {
      name: "app",
      namespace: "argocd",
      ownerReferences: [{ apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet", name: "other" }],
    },
  };
  const inProject = (spec) => [appSet(one, { project: "p" }), project("p", spec)];
  test.each([
    ["an invalid name", appSet(folders, { name: "{{path.basename}}" }), "template-output", /My_App/, /Normalize/],
    [
      "an invalid name under goTemplate",
      appSet(folders, { ...GO, name: "{{.path.basename}}" }),
      "template-output",
      /My_App/,
      /Normalize/,
    ],
    ["no name", appSet(one, { name: "" }), "template-output", /gives no name/],
    ["an invalid label", appSet(one, { labels: { host: "{{host}}" } }), "template-output", /label value/],
    ["duplicates", appSet(fleet(), GO), "template-output", /duplicate name/, /\.name/],
    ["another set's Application", [appSet(one), owned], "ownership-conflict", /ApplicationSet other/],
    [
      "a missing project",
      [appSet(one, { project: "paymnts" }), project("payments")],
      "object-missing",
      /paymnts/,
      /payments/,
    ],
    [
      "server and name",
      appSet(one, { destination: { server: LOCAL, name: "eu" } }),
      "field-invalid",
      /both/,
      /only the server/,
    ],
    ["no destination", appSet(one, { destination: { namespace: "a" } }), "field-invalid", /neither/],
    [
      "an unknown server",
      appSet(one, { destination: { server: "https://eu.example.con" } }),
      "object-missing",
      /no cluster Secret/,
      /eu.example.com/,
    ],
    [
      "an ambiguous cluster",
      [
        appSet(one, { destination: { name: "eu" } }),
        secret("twin", { name: "eu", server: "s" }, { labels: { "argocd.argoproj.io/secret-type": "cluster" } }),
      ],
      "value-invalid",
      /all have that name/,
    ],
    [
      "a disabled local cluster",
      [appSet(one), configMap("argocd-cm", { "cluster.inClusterEnabled": "false" })],
      "access-denied",
      /inClusterEnabled/,
    ],
    [
      "a repository outside the project",
      inProject({ sourceRepos: ["https://git.example.com/team/*"] }),
      "access-denied",
      /sourceRepos/,
      /Allow/,
    ],
    [
      "a namespace outside the project",
      inProject({ destinations: [{ name: "in-cluster", namespace: "team-*" }] }),
      "access-denied",
      /destinations/,
      /Allow/,
    ],
    [
      "a path that is not there",
      appSet(one, { source: { path: "apps/{{name}}", targetRevision: "HEAD" } }),
      "template-output",
      /no such folder/,
    ],
  ])("%s", (_, objects, ...expected) => expectFault(check(objects), ...expected));

  test.each([
    ["a trailing slash", appSet(one, { destination: { server: "https://eu.example.com/" } })],
    ["in-cluster without a Secret", appSet(one, { destination: { name: "in-cluster" } })],
    ["a project's URL without .git", inProject({ sourceRepos: ["https://git.example.com/r"] })],
    [
      "a repository scoped to the project",
      [
        ...inProject({ sourceRepos: [] }),
        secret("r", { project: "p" }, { labels: { "argocd.argoproj.io/secret-type": "repository" } }),
      ],
    ],
  ])("%s is fine", (_, objects) => expectHealthy(check(objects)));
});

describe("many input sets", () => {
  const many = (count, key) => list(...Array.from({ length: count }, (_, index) => ({ [key]: `${key}${index}` })));
  test.each([
    [{ ...STRICT, name: "{{.a}}-{{.b}}", values: "x: {{.nope}}" }],
    [{ ...GO, name: "{{.a}}-{{.b}}", values: "x: {{.nope}}" }],
    [{ name: "{{a}}-{{b}}", values: "x: '{{a}}\ny: 1" }],
    [{ name: "{{a}}_{{b}}" }],
    [{ name: "{{a}}-{{b}}", project: "{{a}}-{{b}}" }],
    [{ name: "{{a}}-{{b}}", destination: { name: "{{a}}-{{b}}" } }],
  ])("one fault over 500 is one finding: %j", (options) => {
    const result = diagnose(appSet(matrix(many(20, "a"), many(25, "b")), options));
    expect(result.roots).toHaveLength(1);
    expect(result.template("name").inputSets).toHaveLength(500);
  });
});

test("no field of the wrong type throws", () => {
  const key = fc.constantFrom(
    "list",
    "elements",
    "elementsYaml",
    "clusters",
    "git",
    "files",
    "directories",
    "path",
    "matrix",
    "merge",
    "mergeKeys",
    "generators",
    "values",
    "selector",
    "matchExpressions",
    "template",
    "spec",
    "plugin",
    "pullRequest",
    "__proto__",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, true, "", "{{a}}", "{{.a", "[", "*"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(value, value, fc.boolean(), (generator, other, goTemplate) => {
      const { findings } = diagnose(
        appSet([generator, matrix(one, generator)], { goTemplate, templatePatch: other, source: { helm: other } }),
        { files },
      );
      expect(findings.every(({ message }) => !message.includes("undefined"))).toBe(true);
    }),
    { seed: 4, numRuns: 150 },
  );
});
