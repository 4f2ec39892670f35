import { afterEach, describe, expect, it, vi } from "vitest";
import { consumer, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { configMap, diagnoseFiles, enterTree, load } from "../../support/tree.ts";

const PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n";
const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}]}
`;
const OVERLAYS = {
  "base/kustomization.yaml": "resources: [web.yaml, plain.yaml]\n",
  "base/web.yaml": DEPLOYMENT,
  "base/plain.yaml": configMap("plain"),
  "dev/kustomization.yaml": "namespace: dev\nresources: [../base]\n",
  "prod/kustomization.yaml": "namespace: prod\nresources: [../base]\npatches: [{path: more.yaml}]\n",
  "prod/more.yaml": PATCH,
  "prod/unused.yaml": PATCH,
};

afterEach(() => vi.unstubAllEnvs());

it("does not blame a generator's templates for failing where they lie", async () => {
  enterTree({
    "app.yaml": configMap("a"),
    "hack/templates/team/kustomization.yaml": "resources: [../base]\n",
    "db-template.yaml": configMap("{{cell}}"),
    "test.yaml": ["1", "2"]
      .map((n) => `{apiVersion: tests.example.com/v1, kind: T, metadata: {name: t}, spec: ${n}}`)
      .join("\n---\n"),
  });
  expect((await load()).notices.map(({ severity }) => severity)).toEqual(["info", "info"]);
});

it.each([
  [{}, false, []],
  [{}, true, ["key-missing"]],
  [{ type: "kubernetes.io/service-account-token" }, true, []],
])("a Secret written without keys, with %j and complete: %s, gives %j", async (rest, complete, codes) => {
  const items = [secret("shop/s", {}, rest), consumer("shop/s", "token")];
  enterTree({ "a.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
  expect((await diagnoseFiles({ complete })).roots.map(({ code }) => code)).toEqual(codes);
});

describeWith(["kustomize"], "a wrong line in a base", () => {
  it("is one problem with one diff, however many overlays build it", async () => {
    const wrong = DEPLOYMENT.replace(
      "envFrom: [{configMapRef: {name: settings}}]",
      "env: [{name: A, valueFrom: {configMapKeyRef: {name: plain, key: colr}}}]",
    );
    enterTree({ ...OVERLAYS, "base/web.yaml": wrong, "base/plain.yaml": configMap("plain", "data: {color: red}\n") });
    expect((await diagnoseFiles()).roots).toMatchObject([
      {
        affected: [{ namespace: "prod" }],
        fixes: [{ status: "simulated", diff: expect.stringContaining("key: color") }, {}],
      },
    ]);
  });
});

it("passes over what is no manifest, in silence", async () => {
  enterTree({
    "app.yaml": configMap("a"),
    ".github/workflows/ci.yml": "on: [push]\njobs: {a: {steps: [{run: '${{ x }}'}]}}\n",
    "skaffold.yaml": "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: app}\n",
    "kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
    "grafana.yaml": "apiVersion: 1\ndatasources: []\n",
    "json-patch.yaml": "- {op: add, path: /a, value: {apiVersion: v1}}\n",
    "playbook.yml": "- name: {{ x }}: y\n",
    "tsconfig.json": "{ // comment\n}",
    "image.yaml": Buffer.from([0, 1, 2]),
    "empty.yaml": "",
    "part/kustomization.yaml": "kind: Component\nresources: [extra.yaml]\n",
    "part/extra.yaml": configMap("extra"),
    "node_modules/x/a.yaml": configMap("module"),
  });
  expect(await load()).toMatchObject({ keys: ["ConfigMap//a"], notices: [] });
});

it("says that it did not read templates", async () => {
  const template = configMap("{{ .Release.Name }}");
  enterTree({
    "a.yaml": configMap("a"),
    "chart/Chart.yaml": "apiVersion: v2\nname: c\n",
    "chart/templates/x/a.yaml": template,
    "loose.yaml": template,
  });
  expect((await load()).notices).toMatchObject([
    { code: "unverified", message: expect.stringContaining("loose.yaml:4 is a template") },
  ]);
});

it("passes over what Git ignores, unless it is asked for", async () => {
  const files = ["k/a.yaml", "k/b.local.yaml", "k/keep.local.yaml", "k/excluded.yaml", "out/c.yaml"];
  enterTree({
    ...Object.fromEntries(files.map((path) => [path, configMap(path.split(/[/.]/)[1])])),
    ".git/info/exclude": "excluded.yaml\n",
    ".gitignore": "*.local.yaml\n/out/\n",
    "k/.gitignore": "!keep.local.yaml\n",
  });
  for (const path of [".", "k"])
    expect((await load({ paths: [path] })).keys).toEqual(["ConfigMap//a", "ConfigMap//keep"]);
  expect((await load({ paths: ["out"] })).keys).toEqual(["ConfigMap//c"]);
});

it("reads each file once through links, loops and repeated paths", async () => {
  enterTree({
    "x/a.yaml": configMap("a"),
    "x/same.yaml": { link: "a.yaml" },
    "x/up": { link: ".." },
    "x/self": { link: "self" },
    "x/y": { link: "../y" },
    "y/x": { link: "../x" },
    "y/b.yaml": configMap("b"),
  });
  expect((await load({ paths: ["x", "x/a.yaml"] })).keys).toEqual(["ConfigMap//a", "ConfigMap//b"]);
});

describe("kustomizations that it must not build", () => {
  it.each([
    ["resources: [a.yaml, https://example.invalid/x.yaml]", "needs the network"],
    ["resources: [a.yaml, 'git@example.invalid:x/y']", "needs the network"],
    ["resources: [a.yaml]\nconfigMapGenerator: [{name: g, files: [k=http://example.invalid/x]}]", "needs the network"],
    ["resources: [a.yaml]\nhelmCharts: [{name: x}]", "needs Helm"],
    ["resources: [a.yaml]\ngenerators: [plugin.yaml]", "needs a plugin"],
    ["resources: [a.yaml]\nsecretGenerator: [{name: s, envs: [.env]}]", "needs a file that Git ignores"],
  ])("%j", async (text, reason) => {
    // With no program in reach, not even a broken guard could fetch anything.
    vi.stubEnv("PATH", "");
    enterTree({
      "kustomization.yaml": text,
      "a.yaml": configMap("a"),
      "plugin.yaml": "apiVersion: viaduct.ai/v1\nkind: ksops\n",
      ".gitignore": ".env",
    });
    const { source, keys, notices } = await load({ complete: true });
    expect(keys).toEqual(["ConfigMap//a"]);
    expect(notices).toMatchObject([
      { code: "unverified", message: expect.stringContaining(`not built: it ${reason}`) },
    ]);
    expect(source.snapshot.coverage.provesAbsence).toBe(false);
  });

  it("stops at bases that multiply", async () => {
    const levels = Array.from({ length: 40 }, (_, n) => [
      `l${n + 1}/kustomization.yaml`,
      `resources: [../l${n}, ../l${n}]`,
    ]);
    enterTree({
      ...Object.fromEntries(levels),
      "l0/kustomization.yaml": "resources: [a.yaml]",
      "l0/a.yaml": configMap("a"),
      "b.yaml": configMap("b"),
    });
    expect((await load()).notices).toMatchObject([{ message: expect.stringContaining("more than") }]);
  });
});

describe("kustomizations that cannot be built", () => {
  it.each([
    ["resources:\n- a.yaml\n- gone.yaml\n", "k/kustomization.yaml", 3, "names gone.yaml, which does not exist"],
    ["resources:\n- a.yaml\n- ../ring\n", "ring/kustomization.yaml", 1, "includes it in turn"],
    ["resources:\n- a.yaml\n- ../broken.yaml\n", "broken.yaml", 7, "does not parse"],
  ])("%j", async (text, file, line, message) => {
    const others = {
      "ring/kustomization.yaml": "resources: [../k]",
      "broken.yaml": `${configMap("b")}---\nkind: X\na: b: c\n`,
    };
    enterTree({
      "k/kustomization.yaml": text,
      "k/a.yaml": configMap("a"),
      ...(others[file] && { [file]: others[file] }),
    });
    const { keys, notices } = await load();
    expect(keys).toContain("ConfigMap//a");
    expect(notices).toMatchObject([
      { severity: "error", location: { file, line }, message: expect.stringContaining(message) },
    ]);
  });
});

it("without kustomize, says so once and judges only what no patch touches", async () => {
  vi.stubEnv("PATH", "");
  enterTree({ ...OVERLAYS, "test/kustomization.yaml": "namespace: test\nnamePrefix: t-\nresources: [../base]\n" });
  const { keys, notices } = await load();
  expect(keys).toEqual([
    "ConfigMap/dev/plain",
    "ConfigMap/prod/plain",
    "ConfigMap/test/plain",
    "Deployment.apps/dev/web",
    "Deployment.apps/test/web",
  ]);
  expect(notices).toMatchObject([
    { code: "unverified", message: expect.stringContaining("2 kustomizations (prod, test)") },
  ]);
});

describeWith(["kustomize"], "with kustomize", () => {
  it("judges the outermost kustomizations alone", async () => {
    enterTree(OVERLAYS);
    const { keys, objects, notices } = await load();
    expect([keys, notices]).toEqual([
      ["ConfigMap/dev/plain", "ConfigMap/prod/plain", "Deployment.apps/dev/web", "Deployment.apps/prod/web"],
      [],
    ]);
    expect(objects.find(({ key }) => key === "Deployment.apps/prod/web").body.spec.replicas).toBe(2);
  });

  it("takes overlays with one identity for alternatives", async () => {
    const overlay = "namespace: shop\nresources: [../base]\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n";
    enterTree({ ...OVERLAYS, "dev/kustomization.yaml": overlay, "prod/kustomization.yaml": overlay });
    expect((await diagnoseFiles({ complete: true })).roots).toEqual([]);
  });

  it("points at the duplicate key that fails a build", async () => {
    enterTree({
      "kustomization.yaml": "resources: [a.yaml, b.yaml]",
      "a.yaml": configMap("a"),
      "b.yaml": `${configMap("b")}---\n${configMap("c", "data:\n  k: a\n  k: b\n")}`,
    });
    expect((await load()).notices).toMatchObject([{ severity: "error", location: { file: "b.yaml", line: 12 } }]);
  });
});
