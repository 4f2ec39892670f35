import { describe, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { consumer, manifest, secret } from "../../support/manifests.ts";

const issuer = manifest("cert-manager.io/v1", "ClusterIssuer", "main", { spec: { selfSigned: {} } });
const certificate = manifest("cert-manager.io/v1", "Certificate", "app/wildcard", {
  spec: { secretName: "tls", issuerRef: { kind: "ClusterIssuer", name: "main" } },
});
const asking = (more) => ({
  annotations: Object.fromEntries(
    Object.entries({ "cluster-issuer": "main", ...more }).map(([name, value]) => [`cert-manager.io/${name}`, value]),
  ),
});
const entry = (...hosts) => ({ secretName: "tls", hosts });
const ingress = (tls, more = {}) =>
  manifest("networking.k8s.io/v1", "Ingress", "app/web", {
    metadata: asking(more),
    spec: { tls, rules: [{ host: "a.example.com" }] },
  });
const listener = (name, hostname?, mode?) => ({
  name,
  hostname,
  protocol: "HTTPS",
  tls: { mode, certificateRefs: [{ name: "tls" }] },
});
const gateway = (listeners, more = {}) =>
  manifest("gateway.networking.k8s.io/v1", "Gateway", "app/web", { metadata: asking(more), spec: { listeners } });
const reader = consumer("app/tls", "tls.crt");

describe.each([
  ["Ingress", (more) => ingress([entry("a.example.com")], more)],
  ["Gateway", (more) => gateway([listener("a", "a.example.com")], more)],
])("an annotated %s gets no Certificate", (kind, object) => {
  it.each([
    ["issuer", "main", "cert-manager.io~1issuer"],
    ["issuer-kind", "ClusterIssuer", "issuer-kind"],
    ["issuer-group", "example.com", undefined],
    ["secret-template", "annotations: {}", undefined],
    ["secret-template", '{"metadata": {}}', undefined],
    ["secret-template", '{"annotations": {"cert-manager.io/x": "y"}}', undefined],
  ])("with %s: %s", (name, value, fix) => {
    const field = `metadata.annotations["cert-manager.io/${name}"]`;
    expectRootCause([issuer, object({ [name]: value }), reader], {
      code: "field-invalid",
      resource: `${kind}/web`,
      field,
      fix,
    });
    expectHealthy([issuer, object({ [name]: value }), certificate, reader]);
  });
});

it("refuses a Secret that an Ingress names twice, and lets a Gateway's listeners share one", () => {
  expectRootCause([issuer, ingress([entry("a.example.com"), entry("b.example.com"), entry("c.example.com")])], {
    code: "field-invalid",
    field: "spec.tls[1].secretName",
    fix: '["a.example.com","b.example.com","c.example.com"]',
  });
  expectHealthy([issuer, gateway([listener("a", "a.example.com"), listener("b", "b.example.com")]), reader]);
});

describe("an entry with no hosts", () => {
  it("gets no Secret", () => {
    expectRootCause([issuer, ingress([entry()])], {
      severity: "error",
      field: "spec.tls[0].hosts",
      fix: "a.example.com",
    });
    expectRootCause([issuer, ingress([entry()])], { severity: "warning" }, { complete: false });
    expectRootCause([issuer, gateway([listener("a")]), reader], {
      code: "field-invalid",
      field: "spec.listeners[0].hostname",
    });
  });
  it("may use a Secret that comes from elsewhere", () => {
    expectHealthy([issuer, gateway([listener("a")]), certificate, reader]);
    expectHealthy([gateway([listener("a")]), secret("app/tls", { "tls.crt": "c" }), reader]);
    expectHealthy([issuer, gateway([listener("a"), listener("b", "b.example.com")]), reader]);
  });
});

it.each([
  gateway([listener("a", "a.example.com", "Passthrough")]),
  gateway([listener("a", "a.example.com")], { "ignore-tls-listeners": "b, a" }),
])("passes over a listener that needs no certificate: %#", (object) => {
  expectRootCause([issuer, object, reader], { code: "object-missing", resource: "Deployment/reader-of-tls" });
});
