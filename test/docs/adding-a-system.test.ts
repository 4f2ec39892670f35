import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { SYSTEMS } from "../../src/systems/index.ts";
import { expectHealthy, expectRootCause } from "../support/diagnose.ts";
import { condition, consumer, manifest, secret } from "../support/manifests.ts";

const FOLDER = resolve(".cache/docs-example");

beforeAll(() => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync("docs/adding-a-system.md", "utf8"));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/index.ts`, example.replaceAll('from "../', 'from "../../src/systems/'));
  writeFileSync(`${FOLDER}/tsconfig.json`, JSON.stringify({ extends: "../../tsconfig.json", include: ["index.ts"] }));
});

it("the example of docs/adding-a-system.md compiles", () => {
  const compiler = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", FOLDER], { encoding: "utf8" });
  expect(compiler).toMatchObject({ status: 0, stdout: "" });
});

it("and folds a failing Signer and its reader under one wrong key", async () => {
  const systems = [...SYSTEMS, (await import(`${FOLDER}/index.ts`)).signer];
  const objects = (key, status) => [
    secret("a/ca", { "tls.key": "not a real key" }),
    manifest("example.com/v1", "Signer", "a/login", { spec: { keyRef: { name: "ca", key } }, ...status }),
    consumer("a/login", "token"),
  ];
  const broken = objects("tls-key", condition("Ready", "False", "cannot sign"));
  expectRootCause(broken, { code: "key-missing", resource: "Signer/login", fix: "tls.key" }, { systems });
  expectHealthy(objects("tls.key"), { systems });
});
