import { expect, it } from "vitest";
import { consumer, manifest, secret } from "../support/manifests.ts";
import { diagnoseFiles, enterTree } from "../support/tree.ts";

const WEB = JSON.stringify(consumer("shop/db", "password"));
const stored = (key) => JSON.stringify(secret("shop/db", key ? { [key]: "x" } : {}));
const produced = (key) =>
  JSON.stringify(
    manifest("external-secrets.io/v1", "ExternalSecret", "shop/db", {
      spec: { secretStoreRef: { name: "vault" }, data: [{ secretKey: key, remoteRef: { key: "db" } }] },
    }),
  );

async function missingKeys(files) {
  enterTree({ "app/web.yaml": WEB, ...files });
  return (await diagnoseFiles()).findings.filter(({ code }) => code === "key-missing");
}

it.each([
  ["Secret", stored],
  ["ExternalSecret", produced],
])("names the environment whose %s lacks the key", async (kind, copy) => {
  const findings = await missingKeys({ "staging/db.yaml": copy("password"), "prod/db.yaml": copy("pass") });
  expect(findings).toMatchObject([{ severity: "warning", resource: { kind }, location: { file: "prod/db.yaml" } }]);
  expect(findings[0].message).toContain("prod/db.yaml has no key password");
});

it("only notes a namesake in an unrelated folder", async () => {
  const findings = await missingKeys({ "prod/db.yaml": stored("password"), "docs/samples/a.yaml": stored("pass") });
  expect(findings).toMatchObject([{ severity: "info" }]);
});

it.each([
  ["every copy has the key", { "prod/db.yaml": stored("password") }],
  ["the other copy is a stub", { "prod/db.yaml": stored() }],
  ["the other copy's keys are not known yet", { "prod/db.yaml": stored("${KEY}") }],
  ["the reader has a copy beside it", { "prod/db.yaml": stored("pass"), "app/db.yaml": stored("password") }],
])("is silent when %s", async (_, files) => {
  expect(await missingKeys({ "staging/db.yaml": stored("password"), ...files })).toEqual([]);
});
