import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { configMap, enterTree, load, writeTree } from "../../support/tree.ts";

const builtin = (kind, rest) => `{apiVersion: builtin, kind: ${kind}, metadata: {name: p}, ${rest}}`;
const files = (text, more = {}) => ({
  "repo/.git/config": "TOKEN=outside-marker\n",
  "repo/plain.yaml": configMap("plain"),
  "repo/k/kustomization.yaml": `namePrefix: x-\n${text}\n`,
  ...Object.fromEntries(Object.entries(more).map(([path, content]) => [`repo/k/${path}`, content])),
});
/** Every way to name a file, with `%` for the name. */
const SPELLINGS = [
  ["Resources: ['%']"],
  ["reſources: ['%']"],
  ["resources: []\nBASES: ['%']"],
  ["<<: {Crds: ['%']}"],
  ["configMapGenerator: [{name: g, Envs: ['%']}]"],
  ["SecretGenerator: [{name: g, FILES: ['k=%']}]"],
  ["patches: [{Path: '%'}]"],
  ["patchesStrategicMerge: ['%']"],
  ["patchesStrategicMerge: ['%#: x']"],
  ["replacements: [{PATH: '%'}]"],
  ["openAPI: {path: '%'}"],
  ["Transformers: ['%']"],
  ["resources: [inner]", { "inner/kustomization.yml": "Resources: ['%']" }],
  ["generators: [p.yaml]", { "p.yaml": builtin("ConfigMapGenerator", "Files: ['k=%']") }],
  [
    "generators: [p.yaml]",
    { "p.yaml": `{apiVersion: v1, kind: List, items: [${builtin("ConfigMapGenerator", "envs: ['%']")}]}` },
  ],
  [`validators: ["${builtin("PatchTransformer", "PATH: '%'")}"]`],
  [
    "generators: [settings]",
    {
      "settings/kustomization.yaml": `resources: [p.yaml]\npatches: [{target: {name: p}, patch: "[{op: add, path: /files, value: ['k=%']}]"}]`,
      "settings/p.yaml": builtin("ConfigMapGenerator", "literals: [a=b]"),
    },
  ],
];
const naming = (name, text, more) =>
  Object.fromEntries(Object.entries(files(text, more)).map(([path, content]) => [path, content.replace("%", name)]));

afterEach(() => vi.unstubAllEnvs());

describeWith(["kustomize"], "a scan", () => {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(configMap("remote"));
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => server.close());

  it.each(SPELLINGS)("sends no request for %j", async (text, more) => {
    vi.stubEnv("NO_PROXY", "127.0.0.1");
    enterTree(naming(`http://127.0.0.1:${server.address().port}/a.yaml`, text, more));
    const { notices } = await load({ paths: ["repo"] });
    expect(requests).toEqual([]);
    expect(notices).toMatchObject([{ code: "unverified", message: expect.stringContaining("was not built") }]);
  });

  it.each([
    ["by its absolute path", (root) => `${root}/outside.env`],
    ["by climbing", () => "../../outside.env"],
    ["by climbing past the root", (root) => `${"../".repeat(30)}${root}/outside.env`],
    ["through a link", () => "link.env"],
    ["in .git", () => "../.git/config"],
  ])("reads no file that is named %s", async (_, nameIn) => {
    const root = enterTree({ "outside.env": "KEY=outside-marker\n" });
    const name = nameIn(root);
    writeTree(
      files(`configMapGenerator: [{name: g, Envs: ['${name}']}]`, { "link.env": { link: "../../outside.env" } }),
    );
    const { keys, notices } = await load({ paths: ["repo"] });
    expect(keys).toEqual(["ConfigMap//plain"]);
    expect(notices.at(-1).message).toMatch(/not built: it (reads files outside|names a file by its absolute)/);
  });

  it("builds a base outside the checkout only for -k, and never through a link", async () => {
    enterTree({
      ...files("resources: [../../base]"),
      "base/kustomization.yaml": "resources: [a.yaml]",
      "base/a.yaml": configMap("a"),
      "repo/linked/kustomization.yaml": "resources: [base]",
      "repo/linked/base": { link: "../../base" },
    });
    expect((await load({ paths: ["repo"] })).keys).toEqual(["ConfigMap//plain"]);
    expect((await load({ kustomizations: ["repo/k"] })).keys).toEqual(["ConfigMap//x-a"]);
    await expect(load({ kustomizations: ["repo/linked"] })).rejects.toThrow("link that leads out");
  });

  it("builds fields in any letter case as kustomize does", async () => {
    enterTree({
      "kustomization.yaml":
        "NameSpace: n1\nResources: [a.yaml]\nconfigmapgenerator: [{Name: g, ENVS: [e.env]}]\nGenerators: [p.yaml]",
      "a.yaml": configMap("a"),
      "p.yaml": builtin("ConfigMapGenerator", "Files: [e.env]"),
      "e.env": "A=b\n",
    });
    const names = execFileSync("kustomize", ["build"])
      .toString()
      .match(/(?<=^ {2}name: ).*/gm);
    const { keys, notices } = await load();
    expect([keys, notices]).toEqual([names.map((name) => `ConfigMap/n1/${name}`).sort(), []]);
  });

  it.each([
    ["resources: a.yaml", "must have a list at resources"],
    ["resources: [a.yaml, 1]", "must have a string at resources[1]"],
    ["resources: [a.yaml, null]", "must have a string at resources[1]"],
    ["resorces: [a.yaml]", "did you mean resources?"],
    ["resources: [a.yaml]\nnamespace: 7", "must have a string at namespace"],
    ["resources: [a.yaml]\nmetadata: {labels: {a: 1}}", "must have a map of strings"],
    ["apiVersion: v1\nkind: Kustomization\nresources: [a.yaml]", "must have apiVersion"],
    ["kind: kustomization\nresources: [a.yaml]", "must have kind"],
    ["resources:", "is empty"],
    ["resources: [a.yaml]", "may have only one", { "k/kustomization.yml": "resources: []" }],
    ["resources: [c]", "belongs under components", { "k/c/kustomization.yaml": "kind: Component\nresources: []" }],
    ["components: [c]", "is no Component", { "k/c/kustomization.yaml": "resources: []" }],
    ["resources: [..]", "a folder above", { "kustomization.yaml": "resources: [plain.yaml]" }],
    ["resources: [two.yaml]", "already defined", { "k/two.yaml": configMap("b") + configMap("c") }],
  ])("reports %j, which kustomize refuses", async (text, message, more = {}) => {
    enterTree({ "k/kustomization.yaml": text, "k/a.yaml": configMap("a"), "plain.yaml": configMap("plain"), ...more });
    expect(spawnSync("kustomize", ["build", "k"]).status).toBe(1);
    const errors = (await load()).notices.filter(({ severity }) => severity === "error");
    expect(errors).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});
