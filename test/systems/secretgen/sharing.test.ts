import { expect, it } from "vitest";
import { expectHealthy } from "../../support/diagnose.ts";
import { annotated, consumer, expectProblem, expectSimulated, namespace, secret } from "../../support/manifests.ts";
import { sharing } from "./objects.ts";

const source = secret("hub/token", { token: "t" });
const exported = (spec) => sharing("SecretExport", "hub/token", spec);
const imported = sharing("SecretImport", "ci/token", { fromNamespace: "hub" });
const reader = consumer("ci/token", "token");
const ci = namespace("ci", { labels: { team: "blue" } });
const selecting = (operator, values, key = "metadata.labels.team") => ({
  dangerousToNamespacesSelector: [{ key, operator, values }],
});

it.each([
  { toNamespace: "ci" },
  { toNamespace: "other", toNamespaces: ["ci"] },
  { toNamespace: "*" },
  selecting("In", ["blue"]),
  selecting("NotIn", ["red"]),
  selecting("Exists"),
  selecting("DoesNotExist", [], "metadata.annotations.x"),
])("admits by %j", (spec) => expectHealthy([source, exported(spec), imported, reader, ci]));

it.each([{ toNamespaces: ["other"] }, { toNamespace: "c*" }, selecting("In", ["red"]), selecting("DoesNotExist")])(
  "refuses by %j",
  (spec) => {
    expectSimulated(
      expectProblem([source, exported(spec), imported, reader, ci], "access-denied", "does not admit the namespace ci"),
      "ci",
    );
  },
);

it("skips a namespace that opts out of the wildcard, unless it is named", () => {
  const shy = namespace("ci", { annotations: { "secretgen.carvel.dev/excluded-from-wildcard-matching": "" } });
  expectProblem(
    [source, exported({ toNamespace: "*" }), imported, shy],
    "access-denied",
    "excluded-from-wildcard-matching",
  );
  expectHealthy([source, exported({ toNamespaces: ["*", "ci"] }), imported, shy]);
});

it("gives the copy the source's keys", () => {
  expectProblem(
    [source, exported({ toNamespace: "ci" }), imported, consumer("ci/token", "other")],
    "key-missing",
    "it has token",
  );
});

it("blames the missing link, and nothing after it", () => {
  expectProblem([exported({ toNamespace: "ci" }), imported, reader], "object-missing", "Secret hub/token");
  expectSimulated(
    expectProblem([source, imported, reader], "object-missing", "SecretExport hub/token"),
    "SecretExport",
  );
  expectSimulated(
    expectProblem([source, exported({ toNamespace: "ci" }), reader], "object-missing", "export alone creates nothing"),
    "SecretImport",
  );
  expectProblem([source, exported({}), imported, reader], "field-invalid", "needs spec.toNamespace");
});

it("finds the namespace that an import should name", () => {
  for (const [spec, code] of [
    [{}, "field-invalid"],
    [{ fromNamespace: "hib" }, "object-missing"],
  ])
    expectSimulated(
      expectProblem([source, exported({ toNamespace: "ci" }), sharing("SecretImport", "ci/token", spec)], code, ""),
      "hub",
    );
});

it("accepts an export that nobody imports, to a namespace not yet made", () =>
  expectHealthy([source, exported({ toNamespace: "later" })]));

it("checks a placeholder's type and status, and accepts an empty one", () => {
  const placeholder = (type, more = {}) =>
    secret(
      "ci/pull",
      { ".dockerconfigjson": "{}\n" },
      { type, ...annotated({ "secretgen.carvel.dev/image-pull-secret": "", ...more }) },
    );
  const type = "kubernetes.io/dockerconfigjson";
  expectHealthy([placeholder(type)]);
  expect(expectProblem([placeholder("Opaque")], "field-invalid", type).resource.name).toBe("pull");
  const status = JSON.stringify({ conditions: [{ type: "ReconcileFailed", status: "True", message: "bad export" }] });
  expectProblem([placeholder(type, { "secretgen.carvel.dev/status": status })], "not-ready", "bad export");
});

it("blames a misspelt selector once, and not the import that it shuts out", () => {
  const term = { key: "metadata.labels.team", operator: "In", value: "blue" };
  expectProblem([source, ci, exported({ dangerousToNamespacesSelector: [term] }), imported], "field-invalid", "values");
});
