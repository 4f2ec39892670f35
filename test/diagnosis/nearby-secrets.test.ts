import { describe, expect, it } from "vitest";
import { environmentOf } from "../../src/containers/environment.ts";
import { readPodSpec } from "../../src/containers/pod-spec.ts";
import { present } from "../../src/model/lookup.ts";
import { known, maskedText } from "../../src/model/value.ts";
import { faultyText } from "../../src/reports/source-excerpt.ts";
import { examine } from "../support/diagnose.ts";
import { manifest } from "../support/manifests.ts";
import { diagnoseFiles, enterTree } from "../support/tree.ts";

it("hides a comment beside a secret value", async () => {
  const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  login: plum! # was: marzipan\n";
  enterTree({ "db.yaml": secret });
  const { findings, gate } = (await diagnoseFiles()).diagnosis;
  expect(faultyText(findings[0], gate).text).toMatch(/^ {2}login: •+ # •+$/);
});

it("hides a password from an object's spec where its status quotes it, and keeps names readable", () => {
  const spec = {
    adminPassword: "gooseberry",
    connection: "Server=db;Uid=sa;Pwd=tangerine;Encrypt=no",
    keys: { password: "admin-password" },
    credentials: "warehouse-login",
  };
  const status = { phase: "Failed", message: "tried gooseberry and tangerine, then admin-password of warehouse-login" };
  const { roots } = examine([manifest("example.com/v1", "Widget", "shop/w", { spec, status })]);
  expect(roots[0].message).toContain("tried ‹hidden› and ‹hidden›, then admin-password of warehouse-login");
});

describe("a password in a ConfigMap", () => {
  const data = { DB_PASS: "papayafruit", "app.ini": "[db]\npassword = guavafruit\nhost = warehouse\n" };
  const settings = manifest("v1", "ConfigMap", "shop/settings", { data });

  it("is hidden in a log", () => {
    const { gate } = examine([settings]).diagnosis;
    expect(gate.foreign("papayafruit, guavafruit, warehouse")).toBe("‹hidden›, ‹hidden›, warehouse");
  });

  it("is hidden in a container's environment, however short", () => {
    const env = [{ name: "JOINED", value: "a$(PIN)" }];
    const pod = { spec: { containers: [{ name: "app", envFrom: [{ configMapRef: { name: "settings" } }], env }] } };
    const contents = { keys: new Map([["PIN", known("kiwi")]]) };
    const { variables } = environmentOf(pod, readPodSpec(pod, ["spec"]).containers[0], () => present(contents));
    expect([...variables.values()].map(({ value }) => maskedText(value))).toEqual(["‹hidden›", "a‹hidden›"]);
  });
});
