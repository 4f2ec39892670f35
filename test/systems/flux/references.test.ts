import { describe, test } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, deployment, manifest, namespace, secret } from "../../support/manifests.ts";
import { source } from "./repository.ts";

const BASE = [namespace("flux-system"), source()];
const ref = { name: "s" };
const sourceRef = { kind: "GitRepository", name: "flux-system", namespace: "flux-system" };

describe.each([
  ["kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomize-controller"],
  ["helm.toolkit.fluxcd.io/v2", "HelmRelease", "helm-controller"],
])("%s %s", (apiVersion, kind, controller) => {
  const applier = (name, spec) => manifest(apiVersion, kind, `flux-system/${name}`, { spec });
  const ring = (readyExpr) => [
    BASE,
    applier("a", { dependsOn: [{ name: "b", readyExpr }] }),
    applier("b", { dependsOn: [{ name: "a" }] }),
  ];
  const SAME_LABEL = "dep.metadata.labels.v == self.metadata.labels.v";

  test("readyExpr replaces the wait for Ready", () => expectHealthy(ring(SAME_LABEL)));

  test("readyExpr still waits when it reads Ready, or when the controller adds the two", () => {
    const code = "dependency-cycle";
    expectRootCause(ring("dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"), { code });
    const args = ["--feature-gates=AdditiveCELDependencyCheck=true"];
    const additive = deployment("flux-system/c", { image: `example.com/fluxcd/${controller}:v1.9.0`, args });
    expectRootCause([ring(SAME_LABEL), additive], { code });
  });

  test("readyExpr needs its dependency to exist", () =>
    expectRootCause(ring(SAME_LABEL).slice(0, 2), { code: "object-missing", field: "spec.dependsOn[0].name" }));

  test("a kubeconfig is read from value or value.yaml", () => {
    const holding = (key) => [
      BASE,
      applier("a", { kubeConfig: { secretRef: ref } }),
      secret("flux-system/s", { [key]: "x" }),
    ];
    expectHealthy(holding("value"));
    expectHealthy(holding("value.yaml"));
    expectRootCause(holding("config"), { code: "key-missing", fix: '"config"' });
  });

  test("a kubeConfig's ConfigMap names a provider", () => {
    const remote = [BASE, applier("a", { kubeConfig: { configMapRef: ref } })];
    expectRootCause(remote, { code: "object-missing", field: "spec.kubeConfig.configMapRef.name" });
    expectRootCause([remote, configMap("flux-system/s", { cluster: "c" })], { code: "key-missing" });
    expectHealthy([remote, configMap("flux-system/s", { provider: "aws", cluster: "c" })]);
  });
});

test("a chart's keys are read beside its source", () => {
  const spec = { chart: { spec: { sourceRef, verify: { secretRef: ref } } } };
  const objects = [BASE, namespace("app"), manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app/a", { spec })];
  expectRootCause([objects, secret("app/s")], { code: "object-missing", mentions: "flux-system/s" });
  expectHealthy([objects, secret("flux-system/s", { "a.pub": "x" })]);
});

test.each([
  ["OCIRepository", { verify: { trustedRootSecretRef: ref } }, "trusted_root.json"],
  ["GitRepository", { proxySecretRef: ref }, "address"],
  ["Bucket", { sts: { secretRef: ref } }, undefined],
  ["Bucket", { sts: { certSecretRef: ref } }, undefined],
])("a %s needs the Secret of %j", (kind, spec, key) => {
  const objects = [BASE, manifest("source.toolkit.fluxcd.io/v1", kind, "flux-system/a", { spec })];
  expectRootCause(objects, { code: "object-missing", mentions: "flux-system/s" });
  expectHealthy([objects, secret("flux-system/s", { [key ?? "k"]: "x" })]);
  if (key) expectRootCause([objects, secret("flux-system/s", { k: "x" })], { code: "key-missing", mentions: key });
});

test.each([
  ["source", "OCIRepository", { serviceAccountName: "s" }],
  ["source", "GitRepository", { serviceAccountName: "s", provider: "azure" }],
  ["source", "Bucket", { serviceAccountName: "s", provider: "gcp" }],
  ["kustomize", "Kustomization", { decryption: { provider: "sops", serviceAccountName: "s" } }],
])("a %s %s needs the ServiceAccount of %j", (group, kind, spec) => {
  const objects = [BASE, manifest(`${group}.toolkit.fluxcd.io/v1`, kind, "flux-system/a", { spec })];
  expectRootCause(objects, { code: "object-missing", mentions: "ServiceAccount flux-system/s" });
  expectHealthy([objects, manifest("v1", "ServiceAccount", "flux-system/s")]);
});

test.each(["GitRepository", "Bucket"])("a %s of no cloud ignores its ServiceAccount", (kind) => {
  const spec = { serviceAccountName: "s" };
  expectHealthy([BASE, manifest("source.toolkit.fluxcd.io/v1", kind, "flux-system/a", { spec })]);
});
