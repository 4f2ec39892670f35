import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { appSet, cluster, configMap, GO, git, list, matrix, STRICT, secret } from "./objects.ts";

const one = list({ name: "web", auto: "false", off: false, values: { tag: "1" } });
const patching = (templatePatch) => appSet(one, { ...STRICT, templatePatch });
const folders = (path, fields = {}) => git({ directories: [{ path }], ...fields });

describe("Go templates", () => {
  test('the string "false" is true in a condition', () => {
    expectRootCause(patching("{{ if .auto }}spec: {}{{ end }}"), {
      code: "template-eval",
      severity: "warning",
      field: "spec.templatePatch",
      mentions: '"false"',
      fix: "eq (toString .auto)",
    });
    expectHealthy(patching("{{ if .off }}spec: {}{{ end }}"));
    expectHealthy(appSet(one, { ...STRICT, values: "{{ if .auto }}a: {{ .auto }}{{ end }}" }));
  });

  test("default-mode tags are one fault, whether or not they parse", () => {
    const set = appSet(one, { ...GO, name: "{{name}}", source: { path: "{{values.tag}}" } });
    expectRootCause(set, { code: "template-syntax", field: "spec.template.metadata.name", fix: "{{ .values.tag }}" });
  });

  test("a path's segment is read from its segments", () => {
    const set = appSet(folders("apps/*"), { ...STRICT, name: "{{.path[1]}}" });
    expectRootCause(set, {
      code: "template-syntax",
      field: "spec.template.metadata.name",
      mentions: "index .path.segments 1",
      fix: "{{ index .path.segments 1 }}",
    });
  });

  test("a variable does not carry to another field", () => {
    const set = appSet(one, { ...STRICT, name: "{{ $x := .name }}{{ $x }}", source: { path: "{{ $x }}" } });
    expectRootCause(set, {
      code: "template-syntax",
      field: "spec.template.spec.source.path",
      mentions: "spec.template.metadata.name",
    });
  });

  test("escaping is no fix where no other engine reads", () => {
    const { roots } = examine(appSet(one, { ...STRICT, source: { path: "{{ $folder }}" } }));
    expect(roots.map(({ fixes }) => fixes)).toEqual([[]]);
  });
});

test.each([
  ["syncPolicy:\n  automated: {}", { severity: "warning", field: "spec.templatePatch", mentions: "syncPolicy" }],
  ["spec:\n  helm: {}", { severity: "warning", field: "spec.templatePatch", mentions: "spec.helm" }],
  ["spec:\n  project: other", { severity: "warning", field: "spec.templatePatch", mentions: "spec.project" }],
])("the patch %j has no effect", (patch, expected) =>
  expectRootCause(patching(patch), { code: "template-output", ...expected }),
);

test("a patch may repeat the project", () => expectHealthy(patching("kind: Application\nspec:\n  project: default")));

test("two git generators clash on path even without a checkout", () => {
  const both = (second) => appSet(matrix(folders("apps/*"), second), { name: "{{path.basename}}" });
  expectRootCause(both(folders("envs/*")), {
    code: "field-invalid",
    field: "spec.generators[0].matrix",
    mentions: "duplicate key path",
  });
  expectHealthy(both(folders("envs/*", { pathParamPrefix: "env" })));
  expectHealthy(both(git({ files: [{ path: "{{path}}/config.json" }] })));
  expectHealthy(both(git({ files: [{ path: "apps/web/config.json" }] })));
});

test("a version in a generator's file loses its last zero", () => {
  const set = (targetRevision) =>
    appSet(git({ files: [{ path: "a.yaml" }] }), { ...STRICT, source: { targetRevision } });
  const holding = (version) => ({ files: { "a.yaml": `chart:\n  version: ${version}` } });
  const expected = {
    code: "value-invalid",
    severity: "warning",
    field: "spec.generators[0].git.files",
    mentions: "1.10",
  };
  expectRootCause(set("{{.chart.version}}"), expected, holding("1.10"));
  expectHealthy(set("{{.chart.version}}"), holding('"1.10"'));
  expectHealthy(set("main"), holding("1.10"));
});

test("a token is sent with its newline", () => {
  const set = appSet(
    { pullRequest: { github: { tokenRef: { secretName: "t", key: "token" } } } },
    { name: "a{{number}}" },
  );
  const objects = [set, secret("t", { token: "abcdefghij\n" })];
  expectRootCause(objects, { code: "value-invalid", field: "stringData.token", mentions: "token" });
  expect(JSON.stringify(examine(objects).findings)).not.toContain("abcdefghij");
});

describe("a destination that Argo CD does not know", () => {
  const to = (name) => [configMap("argocd-cm", {}), appSet(one, { ...GO, destination: { name } })];
  const changed = (metadata) => ({ ...cluster("eu"), metadata: { ...cluster("eu").metadata, ...metadata } });

  test("has a Secret without the label", () =>
    expectRootCause([to("eu"), changed({ labels: {} })], {
      code: "object-missing",
      field: "spec.template.spec.destination.name",
      mentions: "argocd.argoproj.io/secret-type",
      fix: '"argocd.argoproj.io/secret-type":"cluster"',
    }));
  test("has a Secret in another namespace", () =>
    expectRootCause([to("eu"), changed({ namespace: "x" })], {
      code: "object-missing",
      field: "spec.template.spec.destination.name",
      mentions: "x/cluster-eu",
    }));
  test("is named after its Secret", () =>
    expectRootCause([to("cluster-eu"), cluster("eu")], {
      code: "object-missing",
      field: "spec.template.spec.destination.name",
      fix: '"name":"eu"',
    }));
});

describe("what is never rendered", () => {
  test("a boolean field", () => {
    const set = appSet(one, { ...GO, source: { directory: { recurse: "{{ .off }}" } } });
    expectRootCause(set, { code: "field-invalid", field: "spec.template.spec.source.directory.recurse" });
  });

  test("a matrix's first child", () => {
    const both = (...children) => appSet(matrix(...children), GO);
    expectRootCause(both(folders("{{ .name }}/*"), one), {
      code: "template-eval",
      field: "spec.generators[0].matrix.generators[0].git.directories[0].path",
    });
    expectHealthy(both(one, folders("{{ .name }}/*")));
  });

  test("a child's template", () => {
    const child = (project) => folders("a/*", { template: { metadata: {}, spec: { project, destination: {} } } });
    expectRootCause(appSet(matrix(one, child("{{ nope }}")), GO), {
      code: "field-invalid",
      severity: "warning",
      field: "spec.generators[0].matrix.generators[1].git.template",
    });
    expectHealthy(appSet(matrix(one, child("")), GO));
  });
});

const failing = (message) => ({ conditions: [{ type: "ErrorOccurred", status: "True", reason: "Error", message }] });

describe("two sets that give one name", () => {
  const first = appSet(one, { ...GO, name: "{{ .name }}" });
  const second = (name, status = undefined) => ({
    ...appSet(one, { ...GO, name, status }),
    metadata: { name: "test", namespace: "argocd" },
  });

  test("clash before either has run", () => {
    expectRootCause([first, second("web")], {
      code: "ownership-conflict",
      field: "spec.template.metadata.name",
      mentions: "ApplicationSet set",
    });
    expectHealthy([first, second("web-test")]);
    expectHealthy([first, second("web")], { complete: false });
  });

  test("clash by the status, where the Application is not in view", () => {
    const status = failing("Object argocd/web is already owned by another ApplicationSet controller set");
    expectRootCause(
      second("web", status),
      { code: "ownership-conflict", field: "spec.template.metadata.name", mentions: "ApplicationSet set" },
      { complete: false },
    );
    expectRootCause([first, second("web", status)], {
      code: "ownership-conflict",
      field: "spec.template.metadata.name",
      mentions: "ApplicationSet set",
    });
  });
});

test("a status proves a token Secret missing from partial files", () => {
  const generator = { pullRequest: { github: { tokenRef: { secretName: "t", key: "token" } } } };
  const status = failing('error fetching secret argocd/t: Secret "t" not found');
  expectRootCause(
    appSet(generator, { status }),
    {
      code: "object-missing",
      field: "spec.generators[0].pullRequest.github.tokenRef.secretName",
      mentions: "argocd/t",
    },
    { complete: false },
  );
});
