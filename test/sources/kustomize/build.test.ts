import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { parseYamlStream } from "../../../src/languages/yaml/parse.ts";
import { describeWith } from "../../support/programs.ts";
import { configMap, enterTree, load } from "../../support/tree.ts";

const build = (folder = ".") => load({ kustomizations: [folder] });
const byName = (a, b) => `${a.kind} ${a.metadata.name}`.localeCompare(`${b.kind} ${b.metadata.name}`);
const bodiesOf = (objects) => objects.map(({ body }) => body).sort(byName);
const real = (folder) =>
  parseYamlStream(execFileSync("kustomize", ["build", folder], { stdio: "pipe" }).toString())
    .map(({ value }) => value)
    .sort(byName);
const namesOf = ({ origin }) =>
  origin.source.trace.names.map(({ by, namespace = "", name }) => `${by} ${namespace}/${name}`);
const WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {parts: [{name: a}], size: 1}\n";
const POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: a, image: a}]}\n";

afterEach(() => vi.unstubAllEnvs());

it.each([
  [{ "a.yaml": configMap("a") }, "has no kustomization.yaml; use -f"],
  [{ "kustomization.yaml": "resources: [gone.yaml]" }, "kustomization.yaml names gone.yaml, which does not exist"],
  [
    { "kustomization.yaml": "resources: [github.com/x/y]" },
    "needs the network; run kustomize build . | kt doctor -f -",
  ],
  [{ "kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("a") }, "needs kustomize or kubectl"],
])("refuses -k on %j", async (files, message) => {
  vi.stubEnv("PATH", "");
  enterTree(files);
  await expect(build()).rejects.toThrow(message);
});

describeWith(["kustomize", "kubectl"], "builds", () => {
  it("shows no line of a value that an env file spreads over several", async () => {
    enterTree({
      "kustomization.yaml": "secretGenerator: [{name: s, envs: [s.env]}]\n",
      "s.env": "EMPTY=\nPEM=-----BEGIN-----\nprivateOne\nprivate+Two==\n-----END KEY-----\n",
    });
    const [{ body }] = (await build()).objects;
    expect(Object.keys(body.data)).toEqual(["EMPTY", "PEM", expect.stringContaining("not KEY=VALUE")]);
  });

  const TREE = {
    "base/kustomization.yaml":
      "namespace: shop\nresources: [all.yaml]\nconfigMapGenerator: [{name: g, files: [k=g.txt]}]\n",
    "base/all.yaml": [configMap("a"), configMap("b"), WIDGET, POD].join("---\n"),
    "base/g.txt": "text",
    "part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnameSuffix: -v2\n",
    linked: { link: "base" },
    "top/kustomization.yaml": `namePrefix: x-
resources: [../linked]
components: [../part]
configMapGenerator: [{name: g, behavior: merge, literals: [l=m]}]
transformers: [labels.yaml]
patches:
- {target: {name: b}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "other"}]'}
- patch: '{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: b}]}}'
`,
    "top/labels.yaml":
      "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {a: b}, fieldSpecs: [{path: metadata/labels, create: true}]}",
  };

  it("gives kustomize's own output, traced to each source and earlier name, and writes nothing", async () => {
    const root = enterTree(TREE);
    const before = readdirSync(root, { recursive: true });
    const { objects } = await build("top");
    expect(bodiesOf(objects)).toEqual(real("top"));
    const named = (start) => objects.find(({ name }) => name.startsWith(start));
    expect(namesOf(named("x-a"))).toEqual([
      "source /a",
      "namespace shop/a",
      "nameSuffix shop/a-v2",
      "namePrefix shop/x-a-v2",
    ]);
    expect(namesOf(named("x-g")).at(-1)).toBe(`hash shop/${named("x-g").name}`);
    expect(named("x-other").origin.source.document).toMatchObject({
      file: { path: "base/all.yaml" },
      start: configMap("a").length + 4,
    });
    expect(named("x-a").origin.source.trace.kustomizations.map(({ path }) => path.split("/")[0])).toEqual([
      "base",
      "part",
      "top",
    ]);
    expect(readdirSync(root, { recursive: true })).toEqual(before);
  });

  it("falls back to kubectl", async () => {
    const root = enterTree(TREE);
    const expected = real("top");
    mkdirSync("bin");
    symlinkSync(execFileSync("sh", ["-c", "command -v kubectl"]).toString().trim(), "bin/kubectl");
    vi.stubEnv("PATH", `${root}/bin`);
    vi.stubEnv("KUBECONFIG", "/dev/null");
    expect(bodiesOf((await build("top")).objects)).toEqual(expected);
  });

  it.each([
    ["only gathers", "namespace: ns\nresources: [all.yaml, ns.yaml]"],
    [
      "patches a custom resource",
      "resources: [all.yaml]\npatches: [{target: {kind: Widget}, patch: '{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {parts: [{name: b}]}}'}]",
    ],
  ])("takes a short cut to the same output when it %s", async (_, text) => {
    enterTree({
      "kustomization.yaml": text,
      "all.yaml": TREE["base/all.yaml"],
      "ns.yaml": text.includes("ns.yaml") ? "{apiVersion: v1, kind: Namespace, metadata: {name: _}}" : "",
    });
    expect(bodiesOf((await load()).objects)).toEqual(real("."));
  });

  it("builds a copy with changes, under the same ids", async () => {
    enterTree({ "kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": configMap("a") });
    const { objects, ask } = await build();
    const { request, kustomizations } = objects[0].origin.source.trace;
    const changes = [
      { file: kustomizations[0], text: "resources: [a.yaml, new.yaml]\n" },
      { file: { path: "new.yaml", text: "", patchable: true }, text: configMap("b") },
    ];
    const { value } = await ask({ type: "build", request: { ...request, changes } });
    expect(value.objects.map(({ id }) => id)).toEqual([objects[0].id, `ConfigMap//b@${objects[0].bundle}`]);
    expect(readFileSync("kustomization.yaml", "utf8")).toBe("resources: [a.yaml]\n");
  });

  it("lays a controller's fields over a folder, with or without a kustomization", async () => {
    enterTree({
      "apps/a.yaml": configMap("a"),
      "apps/.sops.yaml": "creation_rules: []",
      "apps/k/kustomization.yaml": "namePrefix: own-\nresources: [../../shared.yaml]",
      "shared.yaml": configMap("s"),
      "part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [c.yaml]",
      "part/c.yaml": configMap("c"),
    });
    const { ask } = await load();
    const keys = async (path, overlay) =>
      (await ask({ type: "build", request: { repository: ".", path, overlay } })).value.objects.map(({ key }) => key);
    expect(await keys("./apps", { namespace: "n" })).toEqual(["ConfigMap/n/a", "ConfigMap/n/own-s"]);
    expect(await keys("apps/k", { components: ["../../part"] })).toEqual(["ConfigMap//own-s", "ConfigMap//own-c"]);
    expect(await ask({ type: "build", request: { repository: ".", path: "gone", overlay: {} } })).toEqual({
      state: "absent",
    });
    await expect(build("apps/k")).rejects.toThrow(/is not in or below 'apps\/k'/);
  });

  it("drops the namespace that kustomize stamps on a cluster-scoped kind", async () => {
    enterTree({
      "kustomization.yaml": "namespace: ns\nresources: [a.yaml]",
      "a.yaml": "{apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: s}}",
    });
    expect((await build()).keys).toEqual(["ClusterSecretStore.external-secrets.io//s"]);
  });

  it("reads YAML as kustomize does", async () => {
    const text = configMap("a", "data:\n  a: yes\n  b: 2024-01-02\n  c: own\n  <<: {c: merged}\n");
    enterTree({
      "kustomization.yaml": "resources: [a.yaml, b.yaml]",
      "a.yaml": text,
      "b.yaml": Buffer.from(`\ufeff${configMap("b")}---\n${configMap("c")}`, "utf16le"),
    });
    const { objects, notices } = await load();
    expect(objects.map(({ name, body }) => [name, body.data])).toEqual([
      ["a", { a: "yes", b: "2024-01-02T00:00:00Z", c: "own" }],
      ["b", undefined],
    ]);
    expect(notices).toMatchObject([{ severity: "warning", subject: "UTF-16" }]);
  });

  it.each([
    "secretGenerator: [{name: s, literals: [a=hunter2, hunter2]}]",
    "secretGenerator: [{name: s, literals: [a=hunter2, a=hunter2]}]",
    "secretGenerator: [{name: s, literals: {a: hunter2}}]",
    "secretGenerator: [{name: s, envs: [bad.env]}]",
    "resources: [nameless.yaml]",
    "resources: [a.yaml]\npatches: [{patch: 'stringData: {a: hunter2}'}]",
    "resources: [a.yaml]\npatches: [{patch: 'hunter2'}]",
    "resources: [a.yaml]\npatchesStrategicMerge: ['stringData: hunter2']",
    "resources: [a.yaml]\npatches: [{target: {name: a}, patch: '[{op: test, path: /data/k, value: hunter2}]'}]",
    "resources: [a.yaml]\nreplacements: [{source: {name: a, fieldPath: data.k.x}, targets: [{select: {name: a}}]}]",
  ])("quotes no value when it fails on %j", async (text) => {
    enterTree({
      "kustomization.yaml": text,
      "a.yaml": configMap("a", "data: {k: hunter2x}"),
      "bad.env": Buffer.from("a=hunter2\xff", "latin1"),
      "nameless.yaml": "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}",
    });
    const { message } = await build().then(
      () => ({ message: "built" }),
      (thrown) => thrown,
    );
    expect(message).toMatch(/^kustomize cannot build \.: .+$/);
    expect(message).not.toMatch(/hunter2|kt-build/);
  });
});

const LEVELS = [1, 2, 3, 4, 5].map((level) => `x${level}: &a${level} [${Array(9).fill(`*a${level - 1}`)}]\n`);
const BOMB = configMap("a", `x0: &a0 [${Array(9).fill("a")}]\n${LEVELS.join("")}`);

it.each([
  ["patches: [{path: bomb.yaml}]", BOMB],
  ["patches: [{path: bomb.yaml}]", configMap("a", "data: &a {k: *a}\n")],
  ["transformers: [bomb.yaml]", BOMB],
  ["configurations: [bomb.yaml]", BOMB],
  ["replacements: [{path: bomb.yaml}]", BOMB],
  [`patches: [{patch: ${JSON.stringify(BOMB)}}]`, ""],
])("keeps runaway aliases from kustomize: %#", async (field, bomb) => {
  vi.stubEnv("PATH", "");
  enterTree({ "kustomization.yaml": `resources: [a.yaml]\n${field}\n`, "a.yaml": configMap("a"), "bomb.yaml": bomb });
  await expect(build()).rejects.toThrow("is past a limit");
});
