import { expect, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { annotated, consumer, namespace, secret } from "../../support/manifests.ts";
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
    expectRootCause([source, exported(spec), imported, reader, ci], {
      code: "access-denied",
      field: "spec.fromNamespace",
      fix: "ci",
    });
  },
);

it("skips a namespace that opts out of the wildcard, unless it is named", () => {
  const shy = namespace("ci", { annotations: { "secretgen.carvel.dev/excluded-from-wildcard-matching": "" } });
  expectRootCause([source, exported({ toNamespace: "*" }), imported, shy], {
    code: "access-denied",
    field: "spec.fromNamespace",
    mentions: "excluded-from-wildcard-matching",
  });
  expectHealthy([source, exported({ toNamespaces: ["*", "ci"] }), imported, shy]);
});

it("gives the copy the source's keys", () => {
  expectRootCause([source, exported({ toNamespace: "ci" }), imported, consumer("ci/token", "other")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
});

it("blames the missing link, and nothing after it", () => {
  expectRootCause([exported({ toNamespace: "ci" }), imported, reader], {
    code: "object-missing",
    field: "metadata.name",
    mentions: "hub/token",
  });
  expectRootCause([source, imported, reader], {
    code: "object-missing",
    field: "spec.fromNamespace",
    mentions: ["SecretExport", "hub/token"],
    fix: "SecretExport",
  });
  expectRootCause([source, exported({ toNamespace: "ci" }), reader], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    fix: "SecretImport",
  });
  expectRootCause([source, exported({}), imported, reader], {
    code: "field-invalid",
    field: "spec.toNamespaces",
    mentions: "spec.toNamespace",
  });
});

it("finds the namespace that an import should name", () => {
  for (const [spec, code] of [
    [{}, "field-invalid"],
    [{ fromNamespace: "hib" }, "object-missing"],
  ])
    expectRootCause([source, exported({ toNamespace: "ci" }), sharing("SecretImport", "ci/token", spec)], {
      code,
      field: "spec.fromNamespace",
      fix: "hub",
    });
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
  expect(
    expectRootCause([placeholder("Opaque")], { code: "field-invalid", field: "type", mentions: type }).resource.name,
  ).toBe("pull");
  const status = JSON.stringify({ conditions: [{ type: "ReconcileFailed", status: "True", message: "bad export" }] });
  expectRootCause([placeholder(type, { "secretgen.carvel.dev/status": status })], {
    code: "not-ready",
    resource: "Secret/pull",
  });
});

it("blames a misspelt selector once, and not the import that it shuts out", () => {
  const term = { key: "metadata.labels.team", operator: "In", value: "blue" };
  expectRootCause([source, ci, exported({ dangerousToNamespacesSelector: [term] }), imported], {
    code: "field-invalid",
    field: "spec.dangerousToNamespacesSelector[0].value",
    mentions: "values",
  });
});
