import { describe, expect, it } from "vitest";
import { examine, expectHealthy } from "../../support/diagnose.ts";
import {
  annotated,
  condition,
  consumer,
  deployment,
  expectProblem,
  expectSimulated,
  manifest,
  secret,
} from "../../support/manifests.ts";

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
    expectProblem([issuer(ACME), certificate(), reader], "key-missing", "ACME issuer");
  });
  it("include keystores and other formats on request", () => {
    const store = { create: true, passwordSecretRef: { name: "pw", key: "pw" } };
    const all = certificate({
      keystores: { jks: store, pkcs12: store },
      additionalOutputFormats: [{ type: "DER" }, { type: "CombinedPEM" }],
    });
    const keys = ["keystore.jks", "keystore.p12", "truststore.jks", "truststore.p12", "key.der", "tls-combined.pem"];
    expectHealthy([issuer(SELF), all, secret("app/pw", { pw: "x" }), consumer("app/tls", keys)]);
    expectProblem(
      [issuer(ACME), all, secret("app/pw", { pw: "x" }), consumer("app/tls", "truststore.jks")],
      "key-missing",
      "ACME",
    );
    expectProblem(
      [issuer(SELF), certificate(), consumer("app/tls", "keystore.jks")],
      "key-missing",
      "keystores.jks.create",
    );
    expectSimulated(
      expectProblem([issuer(SELF), certificate(), consumer("app/tls", "key.der")], "key-missing", "DER"),
      "DER",
    );
  });
  it("need a keystore password that is not empty", () => {
    const asks = certificate({ keystores: { jks: { create: true, passwordSecretRef: { name: "pw", key: "pw" } } } });
    expectProblem([issuer(SELF), asks, secret("app/pw", { pw: "" })], "value-invalid", "is empty");
  });
});

describe("issuerRef", () => {
  it("defaults to an Issuer", () => {
    for (const complete of [true, false])
      expectSimulated(
        expectProblem(
          [object("ClusterIssuer", "signer", SELF), certificate()],
          "object-missing",
          "defaults to Issuer",
          { complete },
        ),
        "ClusterIssuer",
      );
  });
  it("takes only two kinds", () => {
    const objects = [
      object("ClusterIssuer", "signer", SELF),
      certificate({ issuerRef: { name: "signer", kind: "clusterIssuer" } }),
    ];
    expectSimulated(expectProblem(objects, "field-invalid", "clusterIssuer"), "ClusterIssuer");
  });
  it("only warns while the certificate is valid", () => {
    expect(expectProblem([certificate({}, condition("Ready", "True"))], "object-missing", "renewed").severity).toBe(
      "warning",
    );
  });
});

describe("an issuer's inputs", () => {
  const CA = { ca: { secretName: "root" } };
  const controller = (args) =>
    deployment("pki/cert-manager", { image: "example.com/cert-manager-controller:v1.20.0", args });

  it("are the root of the chain down to the pod", () => {
    const stuck = certificate({}, condition("Ready", "False", "Issuing certificate as Secret does not exist"));
    const root = expectProblem(
      [issuer(CA), stuck, consumer("app/tls", "tls.crt")],
      "object-missing",
      "Secret app/root",
    );
    expect(root.fixes[0].command).toMatch(/tls.crt.*tls.key/);
    expectProblem([issuer(CA), secret("app/root", { "tls.crt": "c", x: "" })], "key-missing", "tls.key");
  });
  it.each([
    { acme: { solvers: [{ dns01: { cloudflare: { apiTokenSecretRef: { name: "api", key: "api-token" } } } }] } },
    { acme: { externalAccountBinding: { keySecretRef: { name: "api", key: "api-token" } } } },
    { acme: { disableAccountKeyGeneration: true, privateKeySecretRef: { name: "api", key: "api-token" } } },
    { vault: { auth: { appRole: { secretRef: { name: "api", key: "api-token" } } } } },
  ])("include %j", (spec) => {
    expectSimulated(
      expectProblem([issuer(spec), secret("app/api", { apiToken: "t" })], "key-missing", "api-token"),
      "apiToken",
    );
  });
  it("lie, for a ClusterIssuer, in the controller's resource namespace", () => {
    const cluster = object("ClusterIssuer", "signer", CA);
    expectHealthy([cluster, controller(["--cluster-resource-namespace=pki"]), secret("pki/root", pair)]);
    expectProblem([cluster, controller([]), secret("pki/root", pair)], "object-missing", "kube-system");
    expect(examine([cluster, secret("pki/root", pair)]).findings).toMatchObject([{ code: "unverified" }]);
    expectProblem([cluster], "object-missing", "usually cert-manager");
  });
});

it("reports two Certificates with one Secret", () => {
  expectProblem([issuer(SELF), certificate(), certificate({}, {}, "other")], "ownership-conflict", "Secret app/tls");
});

it("says why a Certificate is stuck, and that a renewal fails", () => {
  const challenge = manifest("acme.cert-manager.io/v1", "Challenge", "app/c", {
    spec: { dnsName: "a.example.com" },
    status: { reason: "wrong status code '404'" },
  });
  expectProblem(
    [issuer(ACME), challenge, certificate({ dnsNames: ["a.example.com"] }, condition("Ready", "False"))],
    "not-ready",
    "404",
  );
  const conditions = [
    { type: "Ready", status: "True" },
    { type: "Issuing", status: "False", message: "rate limited" },
  ];
  expectProblem([issuer(ACME), certificate({}, { status: { conditions } })], "not-ready", "rate limited");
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
      spec: { tls: [{ secretName: "tls" }] },
    });
  it.each([{ "cert-manager.io/issuer": "signer" }, { "kubernetes.io/tls-acme": "true" }])(
    "the Secret of an Ingress with %j",
    (annotations) => expectHealthy([issuer(ACME), ingress(annotations), consumer("app/tls", "tls.crt")]),
  );
  it("the Secret of an annotated Gateway", () => {
    const spec = { listeners: [{ tls: { certificateRefs: [{ name: "tls" }] } }] };
    const gateway = manifest("gateway.networking.k8s.io/v1", "Gateway", "app/edge", {
      ...annotated({ "cert-manager.io/issuer": "signer" }),
      spec,
    });
    expectHealthy([issuer(ACME), gateway, consumer("app/tls", "tls.key")]);
  });
  it("but not an annotation for the other kind of issuer", () => {
    expectSimulated(
      expectProblem(
        [issuer(ACME), ingress({ "cert-manager.io/cluster-issuer": "signer" })],
        "object-missing",
        "Issuer app/signer",
      ),
      "move",
    );
  });
});

it("tells a Certificate's name from its Secret's", () => {
  const objects = [issuer(SELF), certificate(), consumer("app/web", "tls.crt")];
  expectSimulated(expectProblem(objects, "object-missing", "writes the Secret tls"), "tls");
});

it("makes one problem of a CA whose key pair has other names", () => {
  const root = secret("app/root", { "ca.crt": "c", "ca.key": "k" });
  expectProblem([issuer({ ca: { secretName: "root" } }), root], "key-missing", "lacks tls.key too");
});
