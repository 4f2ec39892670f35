import fc from "fast-check";
import { expect, it } from "vitest";
import { formatPath, parsePath } from "../../src/model/field-path.ts";
import { answersTo, DEPLOYMENT } from "../../src/model/kinds.ts";
import { didYouMean } from "../../src/model/suggest.ts";

it("a field path reads back as it was written", () => {
  expect(formatPath(["data", "a.b", 0, "host-key"])).toBe('data["a.b"][0].host-key');
  const path = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.nat()), { minLength: 1 });
  fc.assert(
    fc.property(path, (steps) => {
      expect(parsePath(formatPath(steps))).toEqual(steps);
    }),
    { seed: 1 },
  );
  expect(["", "a..b", "a[", 'a["\\x"]'].map(parsePath)).toEqual([undefined, undefined, undefined, undefined]);
});

it("a kind answers to what kubectl takes", () => {
  const typed = ["Deployment", "deployments", "DEPLOY", "deploy.apps", "deployments.v1.apps", "deploy.batch", "dep"];
  expect(typed.map((word) => answersTo(DEPLOYMENT, word))).toEqual([true, true, true, true, true, false, false]);
});

it.each([
  ["bindPassword", ["bind_userid", "bind_password"], "bind_password"],
  ["postgresql-password", ["postgres-password", "password"], "postgres-password"],
  ["db-password", ["username", "password"], "password"],
  ["tokne", ["token"], "token"],
  ["ca.crt", ["tls.crt", "tls.key"], undefined],
  ["password", ["username"], undefined],
])("for %s among %j, did-you-mean says %s", (wanted, candidates, meant) => {
  expect(didYouMean(wanted, candidates)).toBe(meant);
});
