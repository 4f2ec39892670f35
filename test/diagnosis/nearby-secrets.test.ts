import { expect, it } from "vitest";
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
