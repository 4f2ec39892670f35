import { expect, it } from "vitest";
import { examine, snapshotOf } from "../support/diagnose.ts";
import { manifest } from "../support/manifests.ts";

const definition = (group, kind, names, scope = "Namespaced") =>
  manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${names.plural}.${group}`, {
    spec: { group, scope, names: { kind, ...names } },
  });

const OBJECTS = [
  manifest("example.com/v1", "Mouse", "jerry"),
  definition("example.com", "Mouse", { plural: "mice", shortNames: ["ms"] }, "Cluster"),
  definition("serving.example.com", "Service", { plural: "services", shortNames: ["ksvc"] }),
  manifest("v1", "PersistentVolumeClaim", "shop/data"),
  manifest("example.com/v1", "Policy", "shop/strict"),
];

it.each([
  ["mice", ["Mouse.example.com"]],
  ["ms", ["Mouse.example.com"]],
  ["pvc", ["PersistentVolumeClaim."]],
  ["policies", ["Policy.example.com"]],
  ["service", ["Service."]],
  ["service.serving", ["Service.serving.example.com"]],
  ["hpa", []],
])("takes %s for %j", (typed, expected) => {
  const kinds = snapshotOf(OBJECTS).kinds.named(typed);
  expect(kinds.map(({ kind, group }) => `${kind}.${group}`)).toEqual(expected);
});

it("takes a kind's scope from its CRD", () => {
  expect(snapshotOf(OBJECTS).kinds.infoOf({ group: "example.com", kind: "Mouse" }).clusterScoped).toBe(true);
});

it("does not call a named object healthy when no check reads its kind", () => {
  const { diagnosis, findings } = examine(OBJECTS, { scope: { focus: { kind: "ms", name: "jerry" } } });
  expect(diagnosis.focused).toMatchObject([{ name: "jerry" }]);
  expect(findings).toMatchObject([{ code: "unverified", resource: { kind: "Mouse" } }]);
});
