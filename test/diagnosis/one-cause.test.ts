import { describe, expect, it } from "vitest";
import { examine, expectRootCause } from "../support/diagnose.ts";
import { deployment, secret } from "../support/manifests.ts";

const reader = (id, key, name = "shared") =>
  deployment(id, { env: [{ name: "A", valueFrom: { secretKeyRef: { name, key } } }] });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("the readers of one Secret", () => {
  it("are one root cause when it is missing, with one command for all their keys", () => {
    const readers = many(300, (index) => reader(`a/w${index}`, index % 2 ? "user" : "password"));
    const { affected, fixes } = expectRootCause(readers, { code: "object-missing" });
    expect(affected).toHaveLength(299);
    expect(fixes).toHaveLength(1);
    expect(fixes[0].command.match(/--from-literal='\w+/g).sort()).toEqual([
      "--from-literal='password",
      "--from-literal='user",
    ]);
  });

  it("are one root cause when it lacks their key, with one fix that mends them all", () => {
    const objects = [secret("a/shared", { password: "x" }), many(30, (index) => reader(`a/w${index}`, "pasword"))];
    const { fixes } = expectRootCause(objects, { code: "key-missing", fix: "deployment/w29" });
    expect(fixes[0].command.split("\n")).toHaveLength(30);
  });

  it("stay apart for another key, and in another namespace", () => {
    const secrets = ["a", "b"].map((namespace) => secret(`${namespace}/shared`, { password: "x" }));
    const { roots } = examine([secrets, reader("a/x", "one"), reader("a/y", "two"), reader("b/z", "one")]);
    expect(roots.map(({ affected }) => affected)).toEqual([[], [], []]);
  });

  it("leave the finding to the one that the user named", () => {
    const scope = { focus: { kind: "deploy", name: "w3" } };
    const readers = many(5, (index) => reader(`a/w${index}`, "password"));
    expectRootCause(readers, { resource: "Deployment/w3", affected: [] }, { scope });
  });
});

describe("among many objects, a missing Secret", () => {
  it("names a few of the namespaces that have it", () => {
    const objects = [many(60, (index) => secret(`t${index}/shared`, { k: "x" })), reader("a/web", "k")];
    expectRootCause(objects, { code: "object-missing", mentions: "t0, t1, t2 and many more" });
  });

  it.each(["xayments-token", "payments-tokn", "paymnts-token"])("is still taken for a typo: %s", (name) => {
    const others = many(600, (index) => secret(`a/${index.toString(36)}-other-${(index * 7).toString(36)}`));
    const objects = [others, secret("a/payments-token", { k: "x" }), reader("a/web", "k", name)];
    expectRootCause(objects, { code: "object-missing", fix: "payments-token" });
  });
});

it("stops trying fixes when many faults lie in one large object, and offers the rest as advice", () => {
  const keys = many(30, (index) => `password-${index}-of-${index}`);
  const env = keys.map((key, index) => ({
    name: `A${index}`,
    valueFrom: { secretKeyRef: { name: "shared", key: key.replace("ss", "s") } },
  }));
  const shared = secret("a/shared", Object.fromEntries(keys.map((key) => [key, "x"])));
  const web = deployment("a/web", { env, args: many(3000, String) });
  const fixes = examine([shared, web]).roots.map(({ fixes }) => fixes[0]);
  expect(fixes).toHaveLength(30);
  expect(fixes[0].status).toBe("simulated");
  expect(fixes.at(-1)).toMatchObject({ status: "advice", caveat: expect.stringContaining("too many fixes") });
});
