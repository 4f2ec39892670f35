import { expect, it } from "vitest";
import { diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { contentsOf } from "../../src/model/contents.ts";
import { toResource } from "../../src/model/resource.ts";
import { knownStringAt } from "../../src/model/unknowns.ts";
import { expectHealthy, expectRootCause, snapshotOf } from "../support/diagnose.ts";
import { configMap, consumer, secret } from "../support/manifests.ts";

const served = (body) => ({ ...body, metadata: { ...body.metadata, uid: "1" } });
const resourceOf = (body) => toResource(body, { type: "cluster" });
const statesOf = (body) => [...contentsOf(resourceOf(body)).keys.values()].map(({ state }) => state);

it("leaves a name with a variable unknown until a server has accepted it", () => {
  const objects = [consumer("shop/db", "${KEY}"), secret("shop/db", { password: "x" })];
  expectHealthy(objects);
  expectRootCause(objects.map(served), { code: "key-missing" });
});

it("does not know a written Secret's variables or ciphertext, and leaves a script its own variables", () => {
  const values = { a: "${A}", b: "ENC[AES256_GCM,data:abc]", c: "plain" };
  expect(statesOf(secret("shop/db", values))).toEqual(["unknown", "unknown", "hidden"]);
  expect(statesOf(served(secret("shop/db", values)))).toEqual(["hidden", "hidden", "hidden"]);
  expect(statesOf(configMap("shop/db", values))).toEqual(["known", "unknown", "known"]);
});

it("honours the marks that a renderer adds", () => {
  const standIns = [{ pattern: /random-\d/, reason: "it is drawn at random" }];
  const reader = { ...resourceOf(consumer("shop/db-random-1", "password")), standIns };
  const snapshot = snapshotOf([]);
  snapshot.put(reader);
  expect(diagnoseSnapshot(snapshot).findings).toMatchObject([
    { code: "unverified", message: expect.stringContaining("drawn at random") },
  ]);
  expect(knownStringAt(reader, "metadata", "name")).toBeUndefined();
  expect(knownStringAt(reader, "metadata", "namespace")).toBe("shop");
});
