import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { stringifyYaml } from "../../../src/languages/yaml/stringify.ts";
import { configMap as configMapObject, consumer, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { configMap, diagnoseFiles, enterTree, load, writeTree } from "../../support/tree.ts";

const DB = secret("shop/db", { password: "x" });
const WEB = consumer("shop/db", "pasword");
const served = (object) => ({ ...object, metadata: { ...object.metadata, uid: "u", resourceVersion: "1" } });
const list = (...items) => ({ apiVersion: "v1", items, kind: "List", metadata: { resourceVersion: "" } });
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const yaml = stringifyYaml;
const FILLER = served(configMapObject("shop/big", { a: "x".repeat(300_000) }));

describe.each([
  ["two Lists appended", "warning", (a, b) => yaml(list(a)) + yaml(list(b))],
  ["a large List and another", "warning", (a, b) => yaml(list(a, FILLER)) + yaml(list(b))],
  ["two objects appended", "warning", (a, b) => yaml(a) + yaml(b)],
  ["... as the separator", "warning", (a, b) => `${yaml(a)}...\n${yaml(b)}`],
  ["prompts around YAML", "error", (a, b) => `$ kubectl get deploy\n${yaml(a)}me@host:~$ k get secret\n${yaml(b)}$ `],
  ["a Markdown fence", "error", (a, b) => `\`\`\`yaml\n${yaml(list(a, b))}\`\`\`\n`],
  ["a prompt above JSON", "error", (a, b) => `$ kubectl get all -o json\n${JSON.stringify(list(a, b))}\n`],
  ["warnings between JSON", "error", (a, b) => `Warning: v1 is old\n${json(list(a))}Warning: again\n${json(list(b))}`],
  ["jq .items", "info", (a, b) => json([a, b])],
])("%s", (_, severity, save) => {
  it("is read as a dump, with nothing to remark", async () => {
    enterTree({ "a.yaml": save(served(WEB), served(DB)) });
    const { keys, notices } = await load();
    expect([keys.filter((key) => !key.endsWith("/big")).length, notices]).toEqual([2, []]);
  });

  it("is read as manifests, with what kubectl would make of it", async () => {
    enterTree({ "a.yaml": save(WEB, DB) });
    const { findings } = await diagnoseFiles();
    expect(findings.filter(({ resource }) => resource.kind === "File")).toMatchObject([{ severity }]);
    expect(findings.find(({ code }) => code === "key-missing").fixes[0].status).toBe("simulated");
  });
});

it.each([
  ["coloured JSON", json(WEB).replace(/"[^"]*"|[{}]/g, "\u001b[1;39m$&\u001b[0m"), "colour codes"],
  ["an indented paste", `${yaml(DB)}---\n${yaml(WEB)}`.replace(/^(?=.)/gm, "    "), "It is indented"],
  ["a quoted paste", yaml(WEB).replace(/^(?=.)/gm, "> "), "does not parse"],
  ["a dump whose start is cut off", json(list(DB, WEB)).slice(40), "ignores the rest"],
  ["no-break spaces", yaml(DB).replaceAll("  ", "\u00a0\u00a0"), "no-break spaces"],
  ["capitalised keys", yaml(DB).replace("apiVersion", "ApiVersion").replace("kind", "Kind"), "has no apiVersion"],
  ["items written twice", `${yaml(list(WEB))}items: []\n`, "was not read"],
  ["a kind in lower case", yaml({ ...WEB, kind: "deployment" }), "Did you mean Deployment"],
  ["a typo in a kind", yaml({ ...WEB, kind: "Deploymnet" }), "Did you mean Deployment"],
  ["a plural kind", yaml(manifest("external-secrets.io/v1", "ExternalSecrets", "a/b")), "mean ExternalSecret"],
  ["no group", yaml({ ...WEB, apiVersion: "v1" }), "group apps"],
  ["a removed group", yaml({ ...WEB, apiVersion: "extensions/v1beta1" }), "group apps"],
  ["a typo in a group", yaml(manifest("certmanager.io/v1", "Certificate", "a/b")), "group cert-manager.io"],
])("a scan reports %s", async (_, text, cause) => {
  enterTree({ "a.yaml": text, "b.yaml": configMap("b") });
  expect((await load()).notices).toMatchObject([
    { code: "field-invalid", location: { file: "a.yaml" }, message: expect.stringContaining(cause) },
  ]);
});

it("takes no other real kind for a slip", async () => {
  const types = [
    "v1 Node",
    "v1 Endpoints",
    "v1 PodTemplate",
    "events.k8s.io/v1 Event",
    "serving.knative.dev/v1 Service",
  ];
  enterTree({ "a.json": json(list(...types.map((type) => manifest(...type.split(" "), "a/b")))) });
  expect((await load()).notices).toEqual([]);
});

it.each([
  ["secretKeyRef", "secretkeyref"],
  ["valueFrom", "valuefrom"],
  ["env", "envs"],
])("renames a pod's %s that is written %s", async (right, wrong) => {
  enterTree({ "a.yaml": yaml(WEB).replace(`${right}:`, `${wrong}:`) });
  expect((await diagnoseFiles()).roots).toMatchObject([
    { code: "field-invalid", fixes: [{ diff: expect.stringMatching(new RegExp(`^\\+.* ${right}:`, "m")) }] },
  ]);
});

it("takes a folder called dispatcher for no folder of patches", async () => {
  enterTree({ "dispatcher/a.yaml": yaml({ ...WEB, spec: {} }), "patches/a.yaml": yaml({ ...WEB, spec: {} }) });
  expect((await load()).objects).toMatchObject([{ bundle: "dispatcher/a.yaml" }]);
});

it("lists the links that lead out of the checkout, and follows none", async () => {
  enterTree({
    "outside/a.yaml": configMap("outside"),
    "outside/patterns": "*.yaml",
    "repo/.git/HEAD": "",
    "repo/b.yaml": configMap("b"),
    "repo/a.yaml": { link: "../outside/a.yaml" },
    "repo/more": { link: "../outside" },
    "repo/.gitignore": { link: "../outside/patterns" },
  });
  expect(await load({ paths: ["repo"] })).toMatchObject({
    keys: ["ConfigMap//b"],
    notices: [{ code: "unverified", message: expect.stringContaining("2 links") }],
  });
});

it("lists the ignored files where Git cannot say what it tracks", async () => {
  enterTree({ ".gitignore": "*secrets*", "a.yaml": configMap("a"), "secrets.yaml": configMap("s") });
  expect((await load()).notices).toMatchObject([
    { code: "unverified", message: expect.stringContaining("secrets.yaml") },
  ]);
});

describeWith(["git"], "in a Git checkout", () => {
  it("reads what is tracked whatever .gitignore says, and runs no program that the repository names", async () => {
    enterTree({ "secrets.yaml": configMap("a"), "secrets/deep/b.yaml": configMap("b") });
    for (const command of ["init -q", "add ."]) execFileSync("git", command.split(" "));
    execFileSync("git", ["config", "core.fsmonitor", "touch ran #"]);
    writeTree({ ".gitignore": "*secrets*", "secrets/local.yaml": configMap("local") });
    expect(await load()).toMatchObject({ keys: ["ConfigMap//a", "ConfigMap//b"], notices: [] });
    expect(existsSync("ran")).toBe(false);
  });
});

it("refuses too many documents before it reads any", async () => {
  enterTree({ "a.yaml": `${configMap("a")}${"---\na: b\n".repeat(300_000)}`, "b.yaml": configMap("b") });
  expect(await load({ paths: ["a.yaml", "b.yaml"] })).toMatchObject({
    keys: ["ConfigMap//b"],
    notices: [{ severity: "error", message: expect.stringContaining("more than 300000 documents") }],
  });
});
