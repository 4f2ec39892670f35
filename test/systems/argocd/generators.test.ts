import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { outputsOf } from "../../support/templates.ts";
import {
  appSet,
  cluster,
  configMap,
  controller,
  fleet,
  GO,
  git,
  list,
  matrix,
  merge,
  project,
  STRICT,
  secret,
  settings,
} from "./objects.ts";

const CLUSTERS = [cluster("eu", { env: "prod" }), cluster("us", { env: "test" })];
const files = {
  "apps/a/app.yaml": "port: 1000000\non_call: no\ntags: [x, y]",
  "apps/a/deep/app.yaml": "- {port: 1}\n- {port: 2}",
  "apps/B_b/k.txt": "",
  "apps/.hidden/k.txt": "",
  "bad/text.yaml": "just words",
};
const probed = (generator, probe, options = {}, others = []) =>
  outputsOf(
    examine([appSet(generator, { probe, ...options }), CLUSTERS, others], { files }),
    "ApplicationSet",
    "probe",
  );

describe("parameters", () => {
  const folders = (...directories) => git({ directories: directories.map((path) => (path.path ? path : { path })) });
  const found = (path) => git({ files: [{ path }] });
  const envIs = (key) => ({ matchLabels: { [key]: "prod" } });
  test.each([
    ["list values", list({ a: "1", values: { b: "2" } }), "{{a}}{{values.b}}", {}, ["12"]],
    ["elementsYaml", { list: { elements: [{ a: "1" }], elementsYaml: "- a: x" } }, "{{a}}", {}, ["1", "x"]],
    [
      "clusters",
      fleet({ values: { v: "{{name}}!" } }),
      "{{values.v}} {{metadata.labels.env}}",
      {},
      ["eu! prod", "us! test"],
    ],
    ["the local cluster", { clusters: {} }, "{{nameNormalized}}", {}, ["eu", "us", "in-cluster"]],
    ["flatList", fleet({ flatList: true }), "{{range .clusters}}{{.name}},{{end}}", GO, ["eu,us,"]],
    [
      "folders",
      folders("apps/*"),
      "{{path}} {{path[1]}} {{path.basenameNormalized}}",
      {},
      ["apps/B_b B_b b-b", "apps/a a a"],
    ],
    [
      "** stops at a slash",
      folders("apps/**", { path: "apps/B*", exclude: true }),
      "{{.path.segments | last}}",
      GO,
      ["a"],
    ],
    ["a prefix", git({ directories: [{ path: "apps/a" }], pathParamPrefix: "p" }), "{{.p.path.path}}", GO, ["apps/a"]],
    [
      "* crosses slashes",
      found("apps/*.yaml"),
      "{{path}} {{port}}",
      {},
      ["apps/a 1e+06", "apps/a/deep 1", "apps/a/deep 2"],
    ],
    ["a/**/f misses a/f", found("apps/a/**/app.yaml"), "{{path.basename}}", {}, ["deep", "deep"]],
    [
      "flattened YAML 1.1",
      found("apps/a/app.yaml"),
      "{{on_call}} {{tags.1}} {{path.filename}}",
      {},
      ["false true app.yaml"],
    ],
    [
      "a templated second child",
      matrix(list({ e: "test" }), { clusters: { selector: { matchLabels: { env: "{{e}}" } } } }),
      "{{name}}",
      {},
      ["us"],
    ],
    [
      "elementsYaml from the first child",
      matrix(list({ l: [{ n: "a" }, { n: "b" }] }), { list: { elementsYaml: "{{ .l | toJson }}" } }),
      "{{.n}}",
      GO,
      ["a", "b"],
    ],
    [
      "the first child wins",
      matrix(list({ m: { a: "1" } }), list({ m: { a: "2", b: "3" } })),
      "{{.m.a}}{{.m.b}}",
      GO,
      ["13"],
    ],
    [
      "a second child's values",
      matrix(list({ e: "x" }), fleet({ values: { v: "{{.e}}{{.name}}" } })),
      "{{.values.v}}",
      STRICT,
      ["xeu", "xus"],
    ],
    [
      "merge",
      merge(["name"], fleet({ values: { v: "1" } }), list({ name: "us", "values.v": "2" }, { name: "none" })),
      "{{values.v}}",
      {},
      ["1", "2"],
    ],
    ["a selector", { ...fleet(), selector: envIs("metadata.labels.env") }, "{{.name}}", GO, ["eu"]],
    [
      "Argo CD's functions",
      list({ b: "Feature/Long_Name.here" }),
      "{{normalize .b}} {{slugify 14 .b}} {{slugify 10 false .b}}",
      GO,
      ["feature-long-name.here feature-long feature-lo"],
    ],
  ])("%s", (_, generator, probe, options, outputs) => expect(probed(generator, probe, options)).toEqual(outputs));

  test("the new globbing setting keeps * within a folder", () => {
    const others = [settings({ "enable.new.git.file.globbing": "true" })];
    expect(probed(found("apps/*/app.yaml"), "{{path}}", {}, others)).toEqual(["apps/a"]);
  });

  test("a placement decision gives its clusters, and skips unknown ones", () => {
    const others = [
      configMap("duck", {
        apiVersion: "x.io/v1",
        kind: "placementrules",
        matchKey: "clusterName",
        statusListKey: "decisions",
      }),
      {
        apiVersion: "x.io/v1",
        kind: "PlacementRule",
        metadata: { name: "p", namespace: "argocd" },
        status: { decisions: [{ clusterName: "us" }, { clusterName: "gone" }] },
      },
    ];
    const generator = { clusterDecisionResource: { configMapRef: "duck", name: "p" } };
    expect(probed(generator, "{{server}}", {}, others)).toEqual(["https://us.example.com"]);
  });
});

describe("faults", () => {
  const one = list({ a: "x" });
  const named = { name: "{{name}}" };
  const goNamed = { ...GO, name: "{{.name}}" };
  const pulls = (github) => ({ pullRequest: { github: { owner: "o", repo: "r", ...github } } });
  const plugin = appSet({ plugin: { configMapRef: { name: "plug" } } });
  const token = pulls({ tokenRef: { secretName: "git", key: "token" } });
  test.each([
    [
      "a number in a list",
      appSet(list({ a: "x", n: 3 })),
      {
        code: "field-invalid",
        field: "spec.generators[0].list.elements[0].n",
        mentions: "elements[0].n",
        fix: '"value":"3"',
      },
    ],
    [
      "values that are no map",
      appSet(list({ values: "x" })),
      {
        code: "field-invalid",
        field: "spec.generators[0].list.elements[0].values",
        mentions: "error parsing values map",
      },
    ],
    [
      "broken elementsYaml",
      appSet({ list: { elementsYaml: "a: b" } }),
      { code: "template-output", field: "spec.generators[0].list.elementsYaml", mentions: "elementsYaml" },
    ],
    [
      "a misspelt generator",
      appSet({ cluster: { selector: { matchLabels: { env: "prod" } } } }),
      { code: "field-invalid", field: "spec.generators[0].cluster", fix: "/generators/0/clusters" },
    ],
    [
      "three in a matrix",
      appSet(matrix(one, one, one)),
      { code: "field-invalid", field: "spec.generators[0].matrix.generators" },
    ],
    [
      "deep nesting",
      appSet(matrix(one, matrix(one, matrix(one, one)))),
      { code: "field-invalid", field: "spec.generators[0].matrix.generators[1].matrix.generators[1].matrix" },
    ],
    [
      "a shared key",
      appSet(matrix(one, list({ a: "y" }))),
      { code: "field-invalid", field: "spec.generators[0].matrix", mentions: "found duplicate key a" },
    ],
    [
      "a dotted merge key",
      appSet(merge(["metadata.labels.env"], fleet(), one), goNamed),
      { code: "field-invalid", field: "spec.generators[0].merge.mergeKeys", mentions: "metadata.labels.env" },
    ],
    [
      "a merge that panics",
      appSet(merge(["name"], fleet({ values: { v: "1" } }), list({ name: "eu", values: { v: "2" } })), goNamed),
      { code: "field-invalid", field: "spec.generators[0].merge.generators[1]", mentions: "SetMapIndex" },
    ],
    [
      "values that use values",
      appSet(fleet({ values: { a: "1", b: "{{values.a}}" } }), named),
      { code: "template-eval", field: "spec.generators[0].clusters.values.b", mentions: "values.a" },
    ],
    [
      "values rendered too early",
      [appSet(matrix(one, fleet({ values: { v: "{{.name}}" } })), { ...goNamed, ...STRICT }), controller("3.3.0")],
      { code: "controller-bug", field: "spec.generators[0].matrix.generators[1].clusters.values.v" },
    ],
    [
      "a blind selector",
      [
        appSet({ ...fleet(), selector: { matchLabels: { "metadata.labels.env": "prod" } } }, goNamed),
        controller("3.3.0"),
      ],
      { code: "controller-bug", severity: "warning", field: "spec.generators[0].selector" },
    ],
    [
      "a bad selector",
      appSet({ ...one, selector: { matchLabels: { "path[0]": "x" } } }),
      { code: "field-invalid", field: "spec.generators[0].selector" },
    ],
    [
      "a nested selector",
      [appSet(matrix(one, matrix({ ...one, selector: { matchLabels: { a: "x" } } }, one))), controller("2.12.0")],
      {
        code: "field-invalid",
        severity: "warning",
        field: "spec.generators[0].matrix.generators[1].matrix.generators[0].selector",
        mentions: "applyNestedSelectors",
        fix: '"applyNestedSelectors":true',
      },
    ],
    [
      "a leading ./",
      appSet(git({ directories: [{ path: "./apps/a" }] })),
      {
        code: "field-invalid",
        severity: "warning",
        field: "spec.generators[0].git.directories[0].path",
        fix: "apps/a",
      },
    ],
    [
      "a file that is no map",
      appSet(git({ files: [{ path: "bad/*" }] })),
      { code: "value-invalid", field: "spec.generators[0].git.files", mentions: "bad/text.yaml" },
    ],
    [
      "no revision",
      appSet({ git: { repoURL: "u", directories: [{ path: "*" }] } }),
      { code: "field-invalid", field: "spec.generators[0].git.revision", fix: "HEAD" },
    ],
    [
      "no such provider parameter",
      appSet(pulls({}), { name: "pr-{{numbr}}" }),
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "numbr", fix: "pr-{{number}}" },
    ],
    [
      "labels outside Go mode",
      appSet(pulls({}), { name: "{{labels}}" }),
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "labels" },
    ],
    [
      "a parameter that is too new",
      [appSet(pulls({}), { ...STRICT, name: "{{.author}}" }), controller("2.12.0")],
      { code: "template-eval", field: "spec.template.metadata.name", mentions: "author" },
    ],
    [
      "a token's key",
      [appSet(token), secret("git", { tokn: "abcdefghij" })],
      {
        code: "key-missing",
        field: "spec.generators[0].pullRequest.github.tokenRef.key",
        mentions: "token",
        fix: '"value":"tokn"',
      },
    ],
    [
      "strict tokens",
      [appSet(token), secret("git", { token: "abcdefghij" }), settings({ "enable.tokenref.strict.mode": "true" })],
      {
        code: "access-denied",
        field: "spec.generators[0].pullRequest.github.tokenRef.secretName",
        mentions: "scm-creds",
        fix: '"argocd.argoproj.io/secret-type":"scm-creds"',
      },
    ],
    [
      "a GitHub app's key",
      [
        appSet(pulls({ appSecretName: "gh", tokenRef: { secretName: "unused", key: "k" } })),
        secret("gh", { githubAppID: "1", githubAppInstallationID: "2" }),
      ],
      {
        code: "key-missing",
        field: "spec.generators[0].pullRequest.github.appSecretName",
        mentions: "githubAppPrivateKey",
      },
    ],
    [
      "a CA",
      appSet({ scmProvider: { gitlab: { caRef: { configMapName: "ca", key: "crt" } } } }),
      {
        code: "object-missing",
        field: "spec.generators[0].scmProvider.gitlab.caRef.configMapName",
        mentions: "ConfigMap argocd/ca",
      },
    ],
    [
      "a literal plugin token",
      [plugin, configMap("plug", { baseUrl: "u", token: "literal" })],
      { code: "value-invalid", resource: "ConfigMap/plug", field: "data.token", mentions: "token" },
    ],
    [
      "a plugin token's key",
      [plugin, configMap("plug", { baseUrl: "u", token: "$plug:tokn" }), secret("plug", { token: "abcdefghij" })],
      { code: "key-missing", resource: "ConfigMap/plug", field: "data.token", mentions: "tokn", fix: '"token"' },
    ],
    [
      "a decision without a name",
      [
        appSet({ clusterDecisionResource: { configMapRef: "d" } }),
        configMap("d", { apiVersion: "a/v1", kind: "ducks", matchKey: "k" }),
      ],
      { code: "field-invalid", field: "spec.generators[0].clusterDecisionResource" },
    ],
  ])("%s", (_, objects, expected) => expectRootCause([objects, CLUSTERS], expected, { files }));
});

describe("what looks wrong but is fine", () => {
  const unread = { git: { repoURL: "https://git.example.com/other", revision: "HEAD", files: [{ path: "*.json" }] } };
  test.each([
    [
      "a selector that matches nothing",
      appSet({ clusters: { selector: { matchLabels: { no: "ne" } } } }, { name: "{{name}}-{{metadata.labels.x}}" }),
    ],
    [
      "anonymous access and invented names",
      appSet({ scmProvider: { github: {} } }, { name: "{{repository}}", destination: { name: "{{branch}}" } }),
    ],
    ["any key of an unread file", appSet(unread, { ...STRICT, name: "{{.a.b}}", project: "{{.p}}" })],
    [
      "an unread file's part of a shared map",
      appSet(matrix(unread, list({ m: { a: "1" } })), { ...STRICT, name: "{{.m.b}}" }),
    ],
    [
      "an override that may or may not apply",
      appSet(merge(["name"], fleet(), unread), { ...STRICT, name: "{{.name}}-{{.extra}}" }),
    ],
    ["numbers under goTemplate", [appSet(list({ n: 3, p: "x" }), { ...GO, project: "{{.p}}" }), project("x")]],
  ])("%s", (_, objects) => expectHealthy([objects, CLUSTERS]));

  test("clusters that are not in partial files are unverified", () => {
    const result = examine(
      appSet({ clusters: {} }, { ...STRICT, name: "{{.metadata.labels.x}}", destination: { name: "far" } }),
      { complete: false },
    );
    expect(result.findings).toMatchObject([{ code: "unverified", message: expect.stringContaining("clusters") }]);
  });
});

test("a generator written empty is left for an operator to fill, unless the input is everything", () => {
  expectHealthy([appSet([{}])], { complete: false });
  expect(examine([appSet([{}])]).roots.map(({ code }) => code)).toContain("field-invalid");
});

describe("a generator's shape", () => {
  const one = list({ name: "eu" });
  const two = { ...one, ...fleet() };
  const named = { ...GO, name: "{{.name}}" };
  test.each([
    [merge(["name"], one, two), { field: "spec.generators[0].merge.generators[1]", fix: "/merge/generators/" }],
    [matrix(two), { field: "spec.generators[0].matrix.generators[0]", fix: "/matrix/generators/" }],
    [matrix(one, two), { field: "spec.generators[0].matrix.generators[1]", fixes: [{ status: "advice" }] }],
    [matrix(one, merge(["name"], one, two)), { field: "spec.generators[0].matrix.generators[1].merge.generators[1]" }],
    [git({}), { field: "spec.generators[0].git", mentions: ["directories", "files"] }],
    [git({ directories: [], files: [] }), { field: "spec.generators[0].git" }],
    [git({ file: [{ path: "apps/a/app.yaml" }] }), { field: "spec.generators[0].git", fix: "/git/files" }],
    [matrix(one, git({ paths: [{ path: "apps/a" }] })), { fix: "/git/directories" }],
    [{ pullRequest: { requeueAfterSeconds: 60 } }, { field: "spec.generators[0].pullRequest" }],
    [{ scmProvider: { values: { a: "b" } } }, { field: "spec.generators[0].scmProvider" }],
  ])("%j is refused", (generator, expected) =>
    expectRootCause([appSet(generator), CLUSTERS], { code: "field-invalid", ...expected }, { files }),
  );

  test("an entry at the top may hold two", () =>
    expectHealthy([appSet({ ...list({ name: "own" }), ...fleet() }, named), CLUSTERS]));
});

test.each(["pullRequest", "scmProvider"])("a GitHub App of %s needs an installation id only before v3.3", (name) => {
  const app = secret("gh", { githubAppID: "1", githubAppPrivateKey: "abcdefghij" });
  const objects = [appSet({ [name]: { github: { appSecretName: "gh" } } }), app];
  expectHealthy(objects);
  expectHealthy([objects, controller("3.3.0")]);
  expectRootCause([objects, controller("3.2.9")], { code: "key-missing", mentions: "githubAppInstallationID" });
});
