import { describe, test } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { chart, cluster, content, profile, report, secret, source, TYPE, trigger } from "./objects.ts";

const FLEET = [cluster(), source(), report()];
const ref = { name: "s" };
const remote = (secretRef = ref) => ({ remoteURL: { url: "https://example.com/a.yaml", secretRef } });
const cosign = { signatureVerification: { provider: "PublicKey", secretRef: ref } };
const provenance = { provenanceVerification: { keyringSecretRef: ref } };
const job = [{ name: "c", jobCheck: { jobRef: { kind: "Secret", name: "s" } } }];
const resource = (identifier, fields = {}) => ({
  identifier,
  resource: { apiVersion: "v1", kind: "ConfigMap", name: "content" },
  ...fields,
});

describe.each([
  ["a ClusterProfile", profile],
  ["a Profile", (spec) => profile(spec, { namespace: "fleet" })],
  ["an EventTrigger", trigger],
])("%s", (_, build) => {
  test.each([
    ["policyRefs[0].remoteURL.secretRef", { policyRefs: [remote()] }, TYPE],
    ["kustomizationRefs[0].remoteURL.secretRef", { kustomizationRefs: [remote()] }, TYPE],
    ["helmCharts[0].signatureVerification.secretRef", chart("", { repositoryURL: "oci://r", ...cosign }), "cosign.pub"],
    [
      "helmCharts[0].provenanceVerification.keyringSecretRef",
      chart("", { repositoryURL: "https://r", ...provenance }),
      "keyring.gpg",
    ],
    ["validateHealths[0].jobCheck.jobRef", { validateHealths: job }, undefined],
    ["preDeleteChecks[0].jobCheck.jobRef", { preDeleteChecks: job }, undefined],
  ])("needs the Secret of %s", (field, spec, wanted) => {
    const objects = [FLEET, build(spec)];
    expectRootCause(objects, { code: "object-missing", field: `spec.${field}.name`, mentions: "fleet/s" });
    expectHealthy([
      objects,
      wanted === TYPE ? secret("s", { token: "t" }, TYPE) : secret("s", { [wanted ?? "k"]: "t" }),
    ]);
    const code = wanted === TYPE ? "field-invalid" : "key-missing";
    if (wanted) expectRootCause([objects, secret("s", { other: "t" })], { code, mentions: wanted });
  });

  test.each([
    ["an optional URL", { policyRefs: [{ ...remote(), optional: true }] }],
    ["a signature outside a registry", chart("", { repositoryURL: "https://r", ...cosign })],
    ["provenance in a registry", chart("", { repositoryURL: "oci://r", ...provenance })],
    ["the managed cluster's metrics", { validateHealths: [{ metricSource: { secretRef: ref } }] }],
  ])("needs no Secret for %s", (_, spec) => expectHealthy([FLEET, build(spec)]));

  test("may use an identifier once", () =>
    expectRootCause([FLEET, content("x"), build({ templateResourceRefs: [resource("a"), resource("a")] })], {
      code: "field-invalid",
      field: "spec.templateResourceRefs[1].identifier",
    }));
});

test("patchesFrom needs the Sveltos type", () => {
  const patched = [FLEET, profile({ patchesFrom: [{ kind: "Secret", name: "s" }] })];
  expectRootCause([patched, secret("s", { k: "patch: x" })], { code: "field-invalid", field: "type", fix: TYPE });
  expectHealthy([patched, secret("s", { k: "patch: x" }, TYPE)]);
});

test("a Profile's namespace replaces that of some references only", () => {
  const elsewhere = { name: "s", namespace: "other" };
  const stored = { ...secret("s", { k: "a: 1" }, TYPE), metadata: elsewhere };
  const own = (spec) => [FLEET, stored, profile(spec, { namespace: "fleet" })];
  expectRootCause(own({ policyRefs: [remote(elsewhere)] }), { code: "object-missing", mentions: "fleet/s" });
  expectHealthy(own({ kustomizationRefs: [remote(elsewhere)] }));
  expectHealthy(own(chart("", { valuesFrom: [{ kind: "Secret", ...elsewhere }] })));
});

describe("watchFields", () => {
  const reading = (expression, watchFields = ["data"]) => [
    FLEET,
    content("x"),
    profile({ ...chart(`a: "{{ ${expression} }}"`), templateResourceRefs: [resource("it", { watchFields })] }),
  ];
  test.each(["kind", "apiVersion", "metadata.name", "metadata.namespace"])("drops %s unless it lists it", (path) => {
    const read = `(getResource "it").${path}`;
    expectRootCause(reading(read), {
      code: "template-eval",
      field: "spec.templateResourceRefs[0].watchFields",
      fix: `"${path}"`,
    });
    expectRootCause(reading(`getField "it" "${path}"`), { severity: "warning", mentions: "watchFields" });
    expectHealthy(reading(read, ["data", path]));
  });
});

test("a cluster with a workload identity needs its CA", () => {
  const federated = { ...cluster(), spec: { workloadIdentity: { caSecretRef: ref } } };
  expectRootCause([federated, secret("s", { ca: "x" })], { code: "key-missing", mentions: "ca.crt" });
  expectHealthy([federated, secret("s", { "ca.crt": "x" })]);
});
