import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { outputsOf, templateOf } from "../../support/templates.ts";
import {
  appSet,
  cluster,
  configMap,
  controller,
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
const files = { "apps/My_App/README.md": "" };
const CLUSTERS = [cluster("eu", { env: "prod" }), cluster("us")];
const withClusters = (objects) => [objects, CLUSTERS];

describe("fasttemplate", () => {
  test.each([
    [
      "a lone unclosed tag",
      { name: "{{name}" },
      { code: "template-syntax", field: "spec.template.metadata.name", fix: "{{name}}" },
    ],
    [
      "a tag that swallows the next",
      { values: "a: '{{env} {{name}}'" },
      {
        code: "template-syntax",
        field: "spec.template.spec.source.helm.values",
        mentions: "{{env}",
        fix: "{{env}} {{name}}",
      },
    ],
    [
      "a missing opening brace",
      { name: "x-{name}}" },
      { code: "template-syntax", field: "spec.template.metadata.name", fix: "x-{{name}}" },
    ],
    [
      "an unknown value",
      { values: "tag: '{{values.tga}}'" },
      {
        code: "template-eval",
        field: "spec.template.spec.source.helm.values",
        mentions: "values.tga",
        fix: "{{values.tag}}",
      },
    ],
    [
      "the wrong case",
      { name: "{{Name}}" },
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "{{Name}}", fix: "{{name}}" },
    ],
    [
      "a function",
      { name: "{{name | lower}}" },
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "goTemplate" },
    ],
    [
      "Go tags everywhere",
      { name: "{{ .name }}", destination: { server: LOCAL, namespace: "{{ .env }}" } },
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "{{ .env }}", fix: '"goTemplate":true' },
    ],
    [
      "a tag in a map key",
      { labels: { "{{evn}}": "x" } },
      { code: "template-eval", field: "spec.template.metadata.labels.{{evn}}", mentions: "evn" },
    ],
    [
      "a value that needs quotes",
      { values: "a: 1\nhost: {{host}}\n" },
      {
        code: "template-output",
        field: "spec.template.spec.source.helm.values",
        mentions: "line 2",
        fix: "host: '\\''",
      },
    ],
    [
      "a foreign tag that is no YAML",
      { values: "a: {{ .Release.Name }}\n" },
      { code: "template-output", field: "spec.template.spec.source.helm.values", fix: "a: '\\''{{ .Release.Name" },
    ],
    [
      "mismatched quotes",
      { values: "a: \"{{env}}'\nb: 1\n" },
      {
        code: "template-output",
        field: "spec.template.spec.source.helm.values",
        mentions: "line 1",
        fix: 'a: \\"{{env}}\\"\\nb:',
      },
    ],
    [
      "values without a tag",
      { values: "a: 1\n b: 2\n" },
      { code: "template-output", field: "spec.template.spec.source.helm.values" },
    ],
    [
      "values that are a list",
      { values: "- {{env}}" },
      { code: "template-output", field: "spec.template.spec.source.helm.values" },
    ],
  ])("%s", (_, options, expected) => expectRootCause(withClusters(appSet(one, options)), expected));

  test("a label that one cluster lacks", () => {
    const objects = withClusters(appSet(fleet(), { name: "{{name}}", values: "env: '{{metadata.labels.env}}'" }));
    expectRootCause(objects, {
      code: "template-eval",
      field: "spec.template.spec.source.helm.values",
      mentions: "cluster us",
    });
  });

  test.each([
    "legend: '{{pod}} {{namespace}} {{instance}} {{service}}'",
    "tag: '{{ .Values.tag }} {{ $labels.name }}'",
    "tag: {{values.tag}}\n# {{values.old}}",
    'json: {"a": {"b": "{{ env }}"}}',
  ])("%j is fine", (values) => expectHealthy(withClusters(appSet(one, { values }))));

  test("values are ignored beside valuesObject, whose strings are rendered", () => {
    const objects = withClusters(
      appSet(one, { source: { helm: { values: "a: '", valuesObject: { deep: { key: "{{env}}" } } } } }),
    );
    expectHealthy(objects);
    expect(outputsOf(examine(objects), "ApplicationSet", "key")).toEqual(["prod"]);
  });
});

describe("goTemplate", () => {
  test.each([
    [
      "old tags",
      one,
      { name: "{{name}}-{{values.tag}}" },
      {
        code: "template-syntax",
        field: "spec.template.metadata.name",
        mentions: "{{ .name }}",
        fix: "{{ .name }}-{{ .values.tag }}",
      },
    ],
    [
      "values as a function",
      one,
      { name: "x{{values.tag}}" },
      {
        code: "template-eval",
        field: "spec.template.metadata.name",
        mentions: "wrong number of args for values",
        fix: "x{{ .values.tag }}",
      },
    ],
    [
      "a missing key",
      one,
      { name: "{{.nmae}}" },
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "<no value>", fix: "{{.name}}" },
    ],
    [
      "null",
      typed,
      { values: "a: {{.nothing}}" },
      { code: "template-eval", field: "spec.template.spec.source.helm.values", mentions: "<no value>" },
    ],
    [
      "Helm's data",
      one,
      { values: "a: '{{ .Release.Name }}'" },
      { code: "template-eval", field: "spec.template.spec.source.helm.values", fix: "{{`{{ .Release.Name }}`}}" },
    ],
    [
      "Prometheus's variables",
      one,
      { values: "a: '{{ $labels.x }} {{ $value }}'" },
      {
        code: "template-syntax",
        field: "spec.template.spec.source.helm.values",
        mentions: "undefined variable",
        fix: "{{`{{ $labels.x }}`}} {{`{{ $value }}`}}",
      },
    ],
    [
      "a map",
      folders,
      { source: { path: "{{.path}}" } },
      { code: "template-output", field: "spec.template.spec.source.path", mentions: "map[…]", fix: "{{.path.path}}" },
    ],
    [
      "a list",
      typed,
      { values: "a: {{ .hosts }}" },
      {
        code: "template-output",
        field: "spec.template.spec.source.helm.values",
        mentions: "[a b]",
        fix: "a: {{ .hosts | toJson }}",
      },
    ],
    [
      "a large number",
      typed,
      { values: "a: {{ .size }}" },
      {
        code: "template-output",
        field: "spec.template.spec.source.helm.values",
        mentions: "float64",
        fix: "a: {{ .size | int64 }}",
      },
    ],
    [
      "comparing a float",
      typed,
      { probe: "{{ eq .size 3 }}" },
      { code: "template-eval", field: "spec.template.metadata.annotations.probe", mentions: "float64 and int" },
    ],
    [
      "hasKey on labels",
      fleet(),
      { name: "{{.name}}", probe: '{{ hasKey .metadata.labels "a" }}' },
      { code: "template-eval", field: "spec.template.metadata.annotations.probe", mentions: "map[string]string" },
    ],
    [
      "no annotations",
      fleet(),
      { name: "{{.name}}", probe: '{{ index .metadata.annotations "a" }}' },
      { code: "template-eval", field: "spec.template.metadata.annotations.probe", mentions: "untyped nil" },
    ],
    [
      "the local cluster's metadata",
      { clusters: {} },
      { ...STRICT, name: "{{.name}}-{{.metadata.labels.fleet}}" },
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "in-cluster" },
    ],
    [
      "env",
      one,
      { probe: '{{ env "HOME" }}' },
      { code: "template-syntax", field: "spec.template.metadata.annotations.probe", mentions: '"env" not defined' },
    ],
    [
      "an empty option",
      one,
      { goTemplateOptions: [""] },
      {
        code: "field-invalid",
        field: "spec.goTemplateOptions[0]",
        fix: '"op":"remove","path":"/spec/goTemplateOptions/0"',
      },
    ],
  ])("%s", (_, generator, options, expected) =>
    expectRootCause(withClusters(appSet(generator, { ...GO, ...options })), expected, { files }),
  );

  test("a function that is too new", () =>
    expectRootCause(withClusters([appSet(one, { ...GO, name: "{{slugify .name}}" }), controller("2.9.0")]), {
      code: "template-syntax",
      field: "spec.template.metadata.name",
      mentions: "v2.9.0",
    }));

  test.each([
    [{ ...GO, probe: '{{ .no | default "d" }}{{ if .no }}x{{ end }}{{ with .no }}{{ .x }}{{ end }}' }],
    [{ ...STRICT, probe: '{{ dig "no" "d" . }}{{ hasKey . "no" }}' }],
    [{ ...GO, goTemplateOptions: ["missingkey=error", "missingkey=zero"], probe: '{{ .no | default "d" }}' }],
    [{ goTemplateOptions: ["nonsense"] }],
  ])("%j is fine", (options) => expectHealthy(withClusters(appSet(one, options))));
});

describe("overrides and patches", () => {
  const patch = (templatePatch, options = {}) => appSet(one, { ...GO, templatePatch, ...options });
  test("an overridden field is never evaluated, and the override is", () => {
    const overriding = (name) =>
      appSet({ list: { ...one.list, template: { metadata: { name }, spec: { project: "" } } } }, { name: "{{nope}}" });
    expectHealthy(withClusters(overriding("{{name}}")));
    expect(examine(overriding("{{nmae}}")).roots).toMatchObject([
      { field: "spec.generators[0].list.template.metadata.name" },
    ]);
  });

  test.each([
    ["fills an empty name", patch("metadata: {name: '{{.name}}'}", { name: "" })],
    ["deletes with null", patch("spec: {destination: {server: null, name: eu}}")],
    ["may be empty", patch("{{ if .no }}spec: {}{{ end }}")],
  ])("a patch %s", (_, object) => expectHealthy(withClusters(object)));

  test.each([
    [patch("spec:\n  a: {{ .host }}"), { field: "spec.templatePatch" }],
    [
      patch("metadata:\n  labels:\n    v: {{ .values.tag }}"),
      { field: "spec.templatePatch", mentions: "metadata.labels.v" },
    ],
    [patch("metadata: {name: '{{ .host }}'}"), { field: "spec.templatePatch", mentions: "*.example.com" }],
    [
      patch("spec: {source: {helm: {valuesObject: {m: {b: 1}}}}}", {
        source: { helm: { valuesObject: { m: { a: 1 } } } },
      }),
      { severity: "warning", field: "spec.templatePatch", mentions: "RawExtension" },
    ],
  ])("a bad patch %#", (object, expected) =>
    expectRootCause(withClusters(object), { code: "template-output", ...expected }),
  );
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
    [
      "an invalid name",
      appSet(folders, { name: "{{path.basename}}" }),
      {
        code: "template-output",
        field: "spec.template.metadata.name",
        mentions: "My_App",
        fix: "{{path.basenameNormalized}}",
      },
    ],
    [
      "an invalid name under goTemplate",
      appSet(folders, { ...GO, name: "{{.path.basename}}" }),
      {
        code: "template-output",
        field: "spec.template.metadata.name",
        mentions: "My_App",
        fix: "{{ .path.basename | normalize }}",
      },
    ],
    ["no name", appSet(one, { name: "" }), { code: "template-output", field: "spec.template.metadata.name" }],
    [
      "an invalid label",
      appSet(one, { labels: { host: "{{host}}" } }),
      { code: "template-output", field: "spec.template.metadata.labels.host" },
    ],
    [
      "duplicates",
      appSet(fleet(), GO),
      {
        code: "template-output",
        field: "spec.template.metadata.name",
        mentions: "duplicate name",
        fix: "app-{{ .name }}",
      },
    ],
    [
      "another set's Application",
      [appSet(one), owned],
      { code: "ownership-conflict", field: "spec.template.metadata.name", mentions: "ApplicationSet other" },
    ],
    [
      "a missing project",
      [appSet(one, { project: "paymnts" }), project("payments")],
      { code: "object-missing", field: "spec.template.spec.project", mentions: "paymnts", fix: '"project":"payments"' },
    ],
    [
      "server and name",
      appSet(one, { destination: { server: LOCAL, name: "eu" } }),
      {
        code: "field-invalid",
        field: "spec.template.spec.destination.name",
        fix: '"op":"remove","path":"/spec/template/spec/destination/name"',
      },
    ],
    [
      "no destination",
      appSet(one, { destination: { namespace: "a" } }),
      { code: "field-invalid", field: "spec.template.spec.destination" },
    ],
    [
      "an unknown server",
      appSet(one, { destination: { server: "https://eu.example.con" } }),
      {
        code: "object-missing",
        field: "spec.template.spec.destination.server",
        fix: '"server":"https://eu.example.com"',
      },
    ],
    [
      "an ambiguous cluster",
      [
        appSet(one, { destination: { name: "eu" } }),
        secret("twin", { name: "eu", server: "s" }, { labels: { "argocd.argoproj.io/secret-type": "cluster" } }),
      ],
      { code: "value-invalid", field: "spec.template.spec.destination.name", mentions: "twin" },
    ],
    [
      "a disabled local cluster",
      [appSet(one), configMap("argocd-cm", { "cluster.inClusterEnabled": "false" })],
      { code: "access-denied", field: "spec.template.spec.destination.server", mentions: "inClusterEnabled" },
    ],
    [
      "a repository outside the project",
      inProject({ sourceRepos: ["https://git.example.com/team/*"] }),
      {
        code: "access-denied",
        field: "spec.template.spec.source.repoURL",
        mentions: "sourceRepos",
        fix: "https://git.example.com/r.git",
      },
    ],
    [
      "a namespace outside the project",
      inProject({ destinations: [{ name: "in-cluster", namespace: "team-*" }] }),
      {
        code: "access-denied",
        field: "spec.template.spec.destination.namespace",
        mentions: "destinations",
        fix: '"namespace":"apps"',
      },
    ],
    [
      "a path that is not there",
      appSet(one, { source: { path: "apps/{{name}}", targetRevision: "HEAD" } }),
      { code: "template-output", severity: "warning", field: "spec.template.spec.source.path" },
    ],
  ])("%s", (_, objects, expected) => expectRootCause(withClusters(objects), expected, { files }));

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
  ])("%s is fine", (_, objects) => expectHealthy(withClusters(objects)));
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
    const result = examine(appSet(matrix(many(20, "a"), many(25, "b")), options));
    expect(result.roots).toHaveLength(1);
    expect(templateOf(result, "ApplicationSet", "name").inputSets).toHaveLength(500);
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
      const { findings } = examine(
        appSet([generator, matrix(one, generator)], { goTemplate, templatePatch: other, source: { helm: other } }),
        { files },
      );
      expect(findings.every(({ message }) => !message.includes("undefined"))).toBe(true);
    }),
    { seed: 4, numRuns: 150 },
  );
});
