import { describe, expect, test } from "vitest";
import {
  appSet,
  cluster,
  configMap,
  diagnose,
  expectFault,
  expectHealthy,
  GO,
  git,
  list,
  matrix,
  STRICT,
  secret,
} from "./objects.ts";

const one = list({ name: "web", auto: "false", off: false, values: { tag: "1" } });
const patching = (templatePatch) => diagnose(appSet(one, { ...STRICT, templatePatch }));
const folders = (path, fields = {}) => git({ directories: [{ path }], ...fields });

describe("Go templates", () => {
  test('the string "false" is true in a condition', () => {
    expectFault(patching("{{ if .auto }}spec: {}{{ end }}"), "template-eval", /string "false"/, /Compare it/);
    expectHealthy(patching("{{ if .off }}spec: {}{{ end }}"));
    expectHealthy(diagnose(appSet(one, { ...STRICT, values: "{{ if .auto }}a: {{ .auto }}{{ end }}" })));
  });

  test("default-mode tags are one fault, whether or not they parse", () => {
    const set = appSet(one, { ...GO, name: "{{name}}", source: { path: "{{values.tag}}" } });
    expectFault(diagnose(set), "template-syntax", /default mode/, /Write the tags/);
  });

  test("a path's segment is read from its segments", () => {
    const result = diagnose(appSet(folders("apps/*"), { ...STRICT, name: "{{.path[1]}}" }));
    expectFault(result, "template-syntax", /index \.path\.segments 1/, /Write the tags/);
  });

  test("a variable does not carry to another field", () => {
    const set = appSet(one, { ...STRICT, name: "{{ $x := .name }}{{ $x }}", source: { path: "{{ $x }}" } });
    expectFault(diagnose(set), "template-syntax", /variable of spec.template.metadata.name/);
  });

  test("escaping is no fix where no other engine reads", () => {
    const { roots } = diagnose(appSet(one, { ...STRICT, source: { path: "{{ $folder }}" } }));
    expect(roots.map(({ fixes }) => fixes)).toEqual([[]]);
  });
});

test.each([
  ["syncPolicy:\n  automated: {}", /sets syncPolicy, but .* dropped/],
  ["spec:\n  helm: {}", /sets spec.helm, but .* dropped/],
  ["spec:\n  project: other", /project back/],
])("the patch %j has no effect", (patch, message) => expectFault(patching(patch), "template-output", message));

test("a patch may repeat the project", () => expectHealthy(patching("kind: Application\nspec:\n  project: default")));

test("two git generators clash on path even without a checkout", () => {
  const both = (second) => diagnose(appSet(matrix(folders("apps/*"), second), { name: "{{path.basename}}" }));
  expectFault(both(folders("envs/*")), "field-invalid", /duplicate key path/);
  expectHealthy(both(folders("envs/*", { pathParamPrefix: "env" })));
  expectHealthy(both(git({ files: [{ path: "{{path}}/config.json" }] })));
  expectHealthy(both(git({ files: [{ path: "apps/web/config.json" }] })));
});

test("a version in a generator's file loses its last zero", () => {
  const run = (text, targetRevision = "{{.chart.version}}") =>
    diagnose(appSet(git({ files: [{ path: "a.yaml" }] }), { ...STRICT, source: { targetRevision } }), {
      files: { "a.yaml": text },
    });
  expectFault(run("chart:\n  version: 1.10"), "value-invalid", /prints 1.1$/);
  expectHealthy(run('chart:\n  version: "1.10"'));
  expectHealthy(run("chart:\n  version: 1.10", "main"));
});

test("a token is sent with its newline", () => {
  const set = appSet(
    { pullRequest: { github: { tokenRef: { secretName: "t", key: "token" } } } },
    { name: "a{{number}}" },
  );
  const result = diagnose([set, secret("t", { token: "abcdefghij\n" })]);
  expectFault(result, "value-invalid", /ends in a newline/);
  expect(JSON.stringify(result.findings)).not.toContain("abcdefghij");
});

describe("a destination that Argo CD does not know", () => {
  const to = (name) => [configMap("argocd-cm", {}), appSet(one, { ...GO, destination: { name } })];
  const changed = (metadata) => ({ ...cluster("eu"), metadata: { ...cluster("eu").metadata, ...metadata } });

  test("has a Secret without the label", () =>
    expectFault(diagnose([to("eu"), changed({ labels: {} })]), "object-missing", /not labelled/, /Label Secret/));
  test("has a Secret in another namespace", () =>
    expectFault(diagnose([to("eu"), changed({ namespace: "x" })]), "object-missing", /not in Argo CD's namespace/));
  test("is named after its Secret", () =>
    expectFault(diagnose([to("cluster-eu"), cluster("eu")]), "object-missing", /calls its cluster eu/, /Use eu/));
});

describe("what is never rendered", () => {
  test("a boolean field", () => {
    const set = appSet(one, { ...GO, source: { directory: { recurse: "{{ .off }}" } } });
    expectFault(diagnose(set), "field-invalid", /takes no string/);
  });

  test("a matrix's first child", () => {
    const both = (...children) => diagnose(appSet(matrix(...children), GO));
    expectFault(both(folders("{{ .name }}/*"), one), "template-eval", /only the second child/);
    expectHealthy(both(one, folders("{{ .name }}/*")));
  });

  test("a child's template", () => {
    const child = (project) => folders("a/*", { template: { metadata: {}, spec: { project, destination: {} } } });
    expectFault(diagnose(appSet(matrix(one, child("{{ nope }}")), GO)), "field-invalid", /is ignored/);
    expectHealthy(diagnose(appSet(matrix(one, child("")), GO)));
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
    expectFault(diagnose([first, second("web")]), "ownership-conflict", /ApplicationSet set gives it too/);
    expectHealthy(diagnose([first, second("web-test")]));
    expectHealthy(diagnose([first, second("web")], { complete: false }));
  });

  test("clash by the status, where the Application is not in view", () => {
    const status = failing("Object argocd/web is already owned by another ApplicationSet controller set");
    expectFault(diagnose(second("web", status), { complete: false }), "ownership-conflict", /belongs to/);
    expectFault(diagnose([first, second("web", status)]), "ownership-conflict", /belongs to/);
  });
});

test("a status proves a token Secret missing from partial files", () => {
  const generator = { pullRequest: { github: { tokenRef: { secretName: "t", key: "token" } } } };
  const status = failing('error fetching secret argocd/t: Secret "t" not found');
  expectFault(diagnose(appSet(generator, { status }), { complete: false }), "object-missing", /argocd\/t/);
});
