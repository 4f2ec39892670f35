import { it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { deployment, manifest } from "../../support/manifests.ts";

const reading = (ref, key) =>
  deployment("shop/web", { env: [{ name: "A", valueFrom: { [ref]: { name: "x", key } } }] });
const service = (stage, metadata = {}) =>
  manifest("v1", "Service", "shop/web", {
    metadata: { annotations: { [`service.${stage}.openshift.io/serving-cert-secret-name`]: "x" }, ...metadata },
  });

it.each(["alpha", "beta"])("a Service's %s annotation has a key pair written", (stage) => {
  expectHealthy([service(stage), reading("secretKeyRef", "tls.key")]);
  expectRootCause([service(stage), reading("secretKeyRef", "ca.crt")], { code: "key-missing" });
});

it("nothing writes it for a served Service that the operator has not marked", () => {
  const served = service("beta", { uid: "1", resourceVersion: "1" });
  expectRootCause([served, reading("secretKeyRef", "tls.key")], { code: "object-missing" });
});

it.each([
  ["service-ca.crt", { annotations: { "service.beta.openshift.io/inject-cabundle": "true" } }],
  ["ca-bundle.crt", { labels: { "config.openshift.io/inject-trusted-cabundle": "true" } }],
])("a ConfigMap is given %s", (key, metadata) => {
  const configMap = manifest("v1", "ConfigMap", "shop/x", { metadata });
  expectHealthy([configMap, reading("configMapKeyRef", key)]);
  expectRootCause([configMap, reading("configMapKeyRef", "other")], { code: "key-missing" });
});

it("the ConfigMap that OpenShift puts into every namespace stands in no manifest", () => {
  const container = { volumeMounts: [{ name: "ca", mountPath: "/ca" }], args: ["--ca-file=/ca/service-ca.crt"] };
  const volumes = [{ name: "ca", configMap: { name: "openshift-service-ca.crt" } }];
  expectHealthy([deployment("shop/web", container, { volumes })]);
});
