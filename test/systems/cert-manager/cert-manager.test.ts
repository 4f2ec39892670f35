import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { annotated, condition, consumer, deployment, manifest, secret } from "../../support/manifests.ts";

const object = (kind, id, spec, rest = {}) => manifest("cert-manager.io/v1", kind, id, { spec, ...rest });
const issuer = (spec, rest) => object("Issuer", "app/signer", spec, rest);
const certificate = (spec = {}, rest = {}, name = "web") =>
  object("Certificate", `app/${name}`, { secretName: "tls", issuerRef: { name: "signer" }, ...spec }, rest);
const SELF = { selfSigned: {} };
const ACME = { acme: { privateKeySecretRef: { name: "account" } } };
const pair = { "tls.crt": "c", "tls.key": "k" };

describe("the keys of an issued Secret", () => {
  it("include ca.crt unless the issuer is ACME", () => {
    const reader = consumer("app/tls", ["tls.crt", "tls.key", "ca.crt"]);
    for (const spec of [SELF, { vault: {} }, { venafi: {} }]) expectHealthy([issuer(spec), certificate(), reader]);
    expectHealthy([certificate({ issuerRef: { name: "x", kind: "Other", group: "example.com" } }), reader]);
    expectRootCause([issuer(ACME), certificate(), reader], {
      code: "key-missing",
      field: "spec.template.spec.containers[0].env[2].valueFrom.secretKeyRef.key",
      mentions: "ACME",
    });
  });
  it("include keystores and other formats on request", () => {
    const store = { create: true, passwordSecretRef: { name: "pw", key: "pw" } };
    const all = certificate({
      keystores: { jks: store, pkcs12: store },
      additionalOutputFormats: [{ type: "DER" }, { type: "CombinedPEM" }],
    });
    const keys = ["keystore.jks", "keystore.p12", "truststore.jks", "truststore.p12", "key.der", "tls-combined.pem"];
    expectHealthy([issuer(SELF), all, secret("app/pw", { pw: "x" }), consumer("app/tls", keys)]);
    expectRootCause([issuer(ACME), all, secret("app/pw", { pw: "x" }), consumer("app/tls", "truststore.jks")], {
      code: "key-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
      mentions: "ACME",
    });
    expectRootCause([issuer(SELF), certificate(), consumer("app/tls", "keystore.jks")], {
      code: "key-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
      mentions: "keystores.jks.create",
    });
    expectRootCause([issuer(SELF), certificate(), consumer("app/tls", "key.der")], {
      code: "key-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
      mentions: "DER",
      fix: "DER",
    });
  });
  it("need a keystore password that is not empty", () => {
    const asks = certificate({ keystores: { jks: { create: true, passwordSecretRef: { name: "pw", key: "pw" } } } });
    expectRootCause([issuer(SELF), asks, secret("app/pw", { pw: "" })], {
      code: "value-invalid",
      field: "spec.keystores.jks.passwordSecretRef.key",
    });
  });
});

describe("issuerRef", () => {
  it("defaults to an Issuer", () => {
    for (const complete of [true, false])
      expectRootCause(
        [object("ClusterIssuer", "signer", SELF), certificate()],
        { code: "object-missing", field: "spec.issuerRef.name", fix: "ClusterIssuer" },
        { complete },
      );
  });
  it("takes only two kinds", () => {
    const objects = [
      object("ClusterIssuer", "signer", SELF),
      certificate({ issuerRef: { name: "signer", kind: "clusterIssuer" } }),
    ];
    expectRootCause(objects, {
      code: "field-invalid",
      field: "spec.issuerRef.kind",
      mentions: "clusterIssuer",
      fix: "ClusterIssuer",
    });
  });
  it("only warns while the certificate is valid", () => {
    expect(
      expectRootCause([certificate({}, condition("Ready", "True"))], {
        code: "object-missing",
        field: "spec.issuerRef.name",
        mentions: "renewed",
      }).severity,
    ).toBe("warning");
  });
});

describe("an issuer's inputs", () => {
  const CA = { ca: { secretName: "root" } };
  const controller = (args) =>
    deployment("pki/cert-manager", { image: "example.com/cert-manager-controller:v1.20.0", args });

  it("are the root of the chain down to the pod", () => {
    const stuck = certificate({}, condition("Ready", "False", "Issuing certificate as Secret does not exist"));
    const root = expectRootCause([issuer(CA), stuck, consumer("app/tls", "tls.crt")], {
      code: "object-missing",
      field: "spec.ca.secretName",
      mentions: "app/root",
    });
    expect(root.fixes[0].command).toMatch(/tls.crt.*tls.key/);
    expectRootCause([issuer(CA), secret("app/root", { "tls.crt": "c", x: "" })], {
      code: "key-missing",
      field: "spec.ca.secretName",
      mentions: "tls.key",
    });
  });
  it.each([
    { acme: { solvers: [{ dns01: { cloudflare: { apiTokenSecretRef: { name: "api", key: "api-token" } } } }] } },
    { acme: { externalAccountBinding: { keySecretRef: { name: "api", key: "api-token" } } } },
    { acme: { disableAccountKeyGeneration: true, privateKeySecretRef: { name: "api", key: "api-token" } } },
    { vault: { auth: { appRole: { secretRef: { name: "api", key: "api-token" } } } } },
  ])("include %j", (spec) => {
    expectRootCause([issuer(spec), secret("app/api", { apiToken: "t" })], {
      code: "key-missing",
      resource: "Issuer/signer",
      mentions: "api-token",
      fix: "apiToken",
    });
  });
  it("lie, for a ClusterIssuer, in the controller's resource namespace", () => {
    const cluster = object("ClusterIssuer", "signer", CA);
    expectHealthy([cluster, controller(["--cluster-resource-namespace=pki"]), secret("pki/root", pair)]);
    expectRootCause([cluster, controller([]), secret("pki/root", pair)], {
      code: "object-missing",
      field: "spec.ca.secretName",
      mentions: "kube-system",
    });
    expect(examine([cluster, secret("pki/root", pair)]).findings).toMatchObject([{ code: "unverified" }]);
    expectRootCause([cluster], { code: "object-missing", field: "spec.ca.secretName", mentions: "cert-manager" });
  });
});

it("reports two Certificates with one Secret", () => {
  expectRootCause([issuer(SELF), certificate(), certificate({}, {}, "other")], {
    code: "ownership-conflict",
    field: "spec.secretName",
    mentions: "app/tls",
  });
});

it("says why a Certificate is stuck, and that a renewal fails", () => {
  const challenge = manifest("acme.cert-manager.io/v1", "Challenge", "app/c", {
    spec: { dnsName: "a.example.com" },
    status: { reason: "wrong status code '404'" },
  });
  expectRootCause(
    [issuer(ACME), challenge, certificate({ dnsNames: ["a.example.com"] }, condition("Ready", "False"))],
    { code: "not-ready", resource: "Certificate/web", mentions: "404" },
  );
  const conditions = [
    { type: "Ready", status: "True" },
    { type: "Issuing", status: "False", message: "rate limited" },
  ];
  expectRootCause([issuer(ACME), certificate({}, { status: { conditions } })], {
    code: "not-ready",
    resource: "Certificate/web",
  });
});

describe("what looks wrong but is fine", () => {
  it("a CA that bootstraps itself", () => {
    const root = certificate({ secretName: "root", isCA: true, issuerRef: { name: "self" } }, {}, "root");
    expectHealthy([object("Issuer", "app/self", SELF), root, issuer({ ca: { secretName: "root" } }), certificate()]);
  });
  it("an ACME account key in no manifest", () => expectHealthy([issuer(ACME), consumer("app/account", "tls.key")]));
  it("a renewal", () => {
    expectHealthy([
      issuer(SELF),
      certificate({}, { status: { conditions: ["Ready", "Issuing"].map((type) => ({ type, status: "True" })) } }),
    ]);
  });
  const ingress = (annotations) =>
    manifest("networking.k8s.io/v1", "Ingress", "app/web", {
      ...annotated(annotations),
      spec: { tls: [{ hosts: ["a.example.com"], secretName: "tls" }] },
    });
  it.each([{ "cert-manager.io/issuer": "signer" }, { "kubernetes.io/tls-acme": "true" }])(
    "the Secret of an Ingress with %j",
    (annotations) => expectHealthy([issuer(ACME), ingress(annotations), consumer("app/tls", "tls.crt")]),
  );
  it("the Secret of an annotated Gateway", () => {
    const spec = { listeners: [{ hostname: "a.example.com", tls: { certificateRefs: [{ name: "tls" }] } }] };
    const gateway = manifest("gateway.networking.k8s.io/v1", "Gateway", "app/edge", {
      ...annotated({ "cert-manager.io/issuer": "signer" }),
      spec,
    });
    expectHealthy([issuer(ACME), gateway, consumer("app/tls", "tls.key")]);
  });
  it("but not an annotation for the other kind of issuer", () => {
    expectRootCause([issuer(ACME), ingress({ "cert-manager.io/cluster-issuer": "signer" })], {
      code: "object-missing",
      field: 'metadata.annotations["cert-manager.io/cluster-issuer"]',
      mentions: "app/signer",
      fix: "move",
    });
  });
});

it("tells a Certificate's name from its Secret's", () => {
  const objects = [issuer(SELF), certificate(), consumer("app/web", "tls.crt")];
  expectRootCause(objects, {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    fix: "tls",
  });
});

it("makes one problem of a CA whose key pair has other names", () => {
  const root = secret("app/root", { "ca.crt": "c", "ca.key": "k" });
  expectRootCause([issuer({ ca: { secretName: "root" } }), root], {
    code: "key-missing",
    field: "spec.ca.secretName",
    mentions: "tls.key",
  });
});

it.each([
  { vault: { auth: { kubernetes: { serviceAccountRef: { name: "login" } } } } },
  {
    acme: {
      ...ACME.acme,
      solvers: [{ dns01: { route53: { auth: { kubernetes: { serviceAccountRef: { name: "login" } } } } } }],
    },
  },
])("follows an issuer to its ServiceAccount: %#", (spec) => {
  expectRootCause([issuer(spec)], { code: "object-missing", mentions: "ServiceAccount app/login" });
  expectHealthy([issuer(spec), manifest("v1", "ServiceAccount", "app/login")]);
});

it("knows the key that a CA bundle's selector means by default", () => {
  const trusting = issuer({ vault: { caBundleSecretRef: { name: "ca" } } });
  expectRootCause([trusting, secret("app/ca", { bundle: "x" })], { code: "key-missing", mentions: "ca.crt" });
  expectHealthy([trusting, secret("app/ca", { "ca.crt": "x" })]);
});

it("holds an ACME issuer to its keys in a part of the files too", () => {
  expectRootCause(
    [issuer(ACME), certificate(), consumer("app/tls", "ca.crt")],
    { code: "key-missing" },
    { complete: false },
  );
});

describe("an ACME issuer's solvers", () => {
  const solving = (...solvers) => ({ acme: { ...ACME.acme, solvers } });

  it("need the key of a webhook's Secret, which may also be elsewhere", () => {
    const signer = issuer(
      solving({ dns01: { webhook: { config: { apiKeySecretRef: { name: "dns", key: "token" } } } } }),
    );
    expectRootCause([signer, secret("app/dns", { "api-token": "x" })], { code: "key-missing", fix: "api-token" });
    expectHealthy([signer, secret("app/dns", { token: "x" })]);
    expectHealthy([signer, secret("webhook/dns", { token: "x" })]);
  });

  it.each([
    [{ serviceAccountName: "solver" }, manifest("v1", "ServiceAccount", "app/solver")],
    [{ imagePullSecrets: [{ name: "solver" }] }, secret("app/solver")],
  ])("run a pod with %j beside the Certificate", (spec, wanted) => {
    const solver = { http01: { ingress: { podTemplate: { spec } } } };
    const web = certificate({ issuerRef: { kind: "ClusterIssuer", name: "signer" } });
    const signer = (...solvers) => object("ClusterIssuer", "signer", solving(...solvers));
    expectRootCause([signer(solver), web], { code: "object-missing", severity: "warning", mentions: "app/solver" });
    expectHealthy([signer(solver), web, wanted]);
    expectHealthy([signer(solver, { dns01: {} }), web]);
  });
});
