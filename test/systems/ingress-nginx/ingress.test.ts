import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, deployment, manifest, secret } from "../../support/manifests.ts";

/** Self-signed, for *.example.com. Its key was thrown away. */
const PEM = `-----BEGIN CERTIFICATE-----
MIIBjzCCATWgAwIBAgIUOLWs7cyiqnkTYwpg4TZqbCzR06AwCgYIKoZIzj0EAwIw
DzENMAsGA1UEAwwEc2hvcDAgFw0yNjEyMjUxMjM3MjZaGA8yMTI2MTIwMTEyMzcy
NlowDzENMAsGA1UEAwwEc2hvcDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABNCI
3tGrsmIghPSPrZckSzt+fQWpBoEX9q8P+sTU4lJEhhsvdZGrn/lzw2BkaUT8zmmo
Rrb7ECNR9LijkM/fNkCjbTBrMB0GA1UdDgQWBBTBoGmOgaSuHc5GExkh6c+jchsR
IjAfBgNVHSMEGDAWgBTBoGmOgaSuHc5GExkh6c+jchsRIjAPBgNVHRMBAf8EBTAD
AQH/MBgGA1UdEQQRMA+CDSouZXhhbXBsZS5jb20wCgYIKoZIzj0EAwIDSAAwRQIg
L4u1Z73o1HQFCRncZ9YRHLRA0rNdg2N6VSU8cQvdHMUCIQCItS2YDFZxssAfUNEo
9GOfzgLJV3STPRQjfEby7OevLw==
-----END CERTIFICATE-----
`;
const pair = { "tls.crt": PEM, "tls.key": "dummy" };

function ingress(annotations, spec = {}, prefix = "nginx.ingress.kubernetes.io/") {
  const entries = Object.entries(annotations).map(([name, value]) => [prefix + name, value]);
  return manifest("networking.k8s.io/v1", "Ingress", "shop/web", {
    metadata: { annotations: Object.fromEntries(entries) },
    spec,
  });
}
function controller(version, settings = {}, args = []) {
  const env = [{ name: "POD_NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } }];
  const container = {
    image: `example.com/ingress-nginx/controller:v${version}`,
    args: ["--configmap=$(POD_NAMESPACE)/settings", ...args],
    env,
  };
  return [deployment("edge/nginx", container), configMap("edge/settings", settings)];
}
const basic = (name, more = {}) => ingress({ "auth-type": "basic", "auth-secret": name, ...more });

describe("name forms", () => {
  it.each([
    ["auth-tls-secret", secret("shop/x", { "ca.crt": PEM }), "403"],
    ["proxy-ssl-secret", secret("shop/x", { "ca.crt": PEM }), "503"],
    ["auth-proxy-set-headers", configMap("shop/x", { "X-A": "b" }), "503"],
    ["custom-headers", configMap("shop/x", { "X-A": "b" }), "503"],
  ])("%s needs namespace/name", (name, object, effect) => {
    const naming = (text) => ingress({ [name]: text, "auth-url": "http://gate" });
    expectRootCause([object, naming("x")], {
      code: "field-invalid",
      resource: "Ingress/web",
      mentions: effect,
      fix: "shop/x",
    });
    expectHealthy([object, naming("shop/x")]);
    expectRootCause([naming("shop/x")], { code: "object-missing", resource: "Ingress/web", mentions: name });
  });
  it("auth-secret takes either", () => {
    for (const name of ["users", "shop/users"]) expectHealthy([secret("shop/users", { auth: "a:b" }), basic(name)]);
  });
  it("fastcgi-params-configmap is always read from the Ingress's namespace", () => {
    expectHealthy([configMap("shop/x"), ingress({ "fastcgi-params-configmap": "x" })]);
    expectRootCause([configMap("other/x"), ingress({ "fastcgi-params-configmap": "other/x" })], {
      code: "object-missing",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/fastcgi-params-configmap"]',
    });
  });
  it("default-backend is ignored when wrong", () => {
    const service = manifest("v1", "Service", "shop/errors");
    expectHealthy([service, ingress({ "default-backend": "errors" })]);
    expect(
      expectRootCause([service, ingress({ "default-backend": "shop/errors" })], {
        code: "field-invalid",
        field: 'metadata.annotations["nginx.ingress.kubernetes.io/default-backend"]',
      }).severity,
    ).toBe("warning");
  });
  it("spells a near miss in the annotation's form", () => {
    expectRootCause(
      [secret("shop/client-ca", { "ca.crt": PEM }), ingress({ "auth-tls-secret": "default/client-ca" })],
      {
        code: "object-missing",
        field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]',
        mentions: "shop",
        fix: "shop/client-ca",
      },
    );
  });
});

describe("keys", () => {
  it("auth-secret reads auth, unless it is a map", () => {
    const users = secret("shop/users", { htpasswd: "a:b" });
    expectRootCause([users, basic("users")], {
      code: "key-missing",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-secret"]',
      mentions: "htpasswd",
      fix: "/data/auth",
    });
    expectHealthy([users, basic("users", { "auth-secret-type": "auth-map" })]);
    expectRootCause([secret("shop/users", { auth: "YTpi" }), basic("users")], {
      code: "value-invalid",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-secret"]',
      mentions: "user:hash",
    });
  });
  it("a key pair without ca.crt fails open", () => {
    expectRootCause([secret("shop/x", pair), ingress({ "auth-tls-secret": "shop/x" })], {
      code: "key-missing",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]',
    });
    expectRootCause([secret("shop/x", pair), ingress({ "proxy-ssl-secret": "shop/x" })], {
      code: "key-missing",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/proxy-ssl-secret"]',
    });
  });
  it("ca.crt must be there, and be PEM", () => {
    const asks = ingress({ "auth-tls-secret": "shop/x" });
    expectRootCause([secret("shop/x", { "ca.pem": PEM }), asks], {
      code: "key-missing",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]',
      mentions: "403",
    });
    expectRootCause([secret("shop/x", { "ca.crt": "LS0t" }), asks], {
      code: "value-invalid",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]',
      mentions: "PEM",
    });
  });
  it("custom headers must be allowed, and may cross namespaces", () => {
    const objects = [configMap("other/x", { "X-A": "b" }), ingress({ "custom-headers": "other/x" })];
    expectRootCause([...objects, ...controller("1.12.0")], {
      code: "access-denied",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/custom-headers"]',
      mentions: "X-A",
      fix: "global-allowed-response-headers",
    });
    expectHealthy([...objects, ...controller("1.12.0", { "global-allowed-response-headers": "X-B, X-A" })]);
  });
});

describe("the cross-namespace guard", () => {
  const objects = [secret("other/users", { auth: "a:b" }), basic("other/users")];
  const guard = (value) => ({ "allow-cross-namespace-resources": value });
  it.each([
    ["1.8.4", guard("false")],
    ["1.11.3", {}],
    ["1.12.0", guard("true")],
  ])("lets it through at %s with %j", (version, settings) =>
    expectHealthy([...objects, ...controller(version, settings)]),
  );
  it.each([
    ["1.12.0", {}],
    ["1.9.0", guard("false")],
  ])("refuses at %s with %j", (version, settings) => {
    expectRootCause([...objects, ...controller(version, settings)], {
      code: "access-denied",
      field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-secret"]',
      mentions: "allow-cross-namespace-resources",
    });
  });
  it("cannot be judged without the controller", () =>
    expect(examine(objects).findings).toMatchObject([{ code: "unverified" }]));
  it("drops FastCGI parameters in silence", () => {
    expectRootCause(
      [configMap("shop/x"), ingress({ "fastcgi-params-configmap": "other/x" }), ...controller("1.12.0")],
      {
        code: "access-denied",
        field: 'metadata.annotations["nginx.ingress.kubernetes.io/fastcgi-params-configmap"]',
        mentions: "dropped",
      },
    );
  });
});

describe("annotations that are not read", () => {
  it("lack their companion", () =>
    expectHealthy([
      ingress({ "auth-secret": "gone", "auth-proxy-set-headers": "gone", "secure-verify-ca-secret": "gone" }),
    ]));
  it("are another product's", () => expectHealthy([ingress({ "auth-tls-secret": "gone" }, {}, "nginx.org/")]));
  it("are on another controller's Ingress", () => {
    const ingressClass = manifest("networking.k8s.io/v1", "IngressClass", "nginx", {
      spec: { controller: "nginx.org/ingress-controller" },
    });
    expectHealthy([ingressClass, ingress({ "auth-tls-secret": "gone" }, { ingressClassName: "nginx" })]);
  });
  it("have another prefix than the controller's", () => {
    const installed = controller("1.12.0", {}, ["--annotations-prefix=example.com"]);
    expectHealthy([...installed, ingress({ "auth-tls-secret": "gone" })]);
    expectRootCause([...installed, ingress({ "auth-tls-secret": "gone" }, {}, "example.com/")], {
      code: "field-invalid",
      field: 'metadata.annotations["example.com/auth-tls-secret"]',
      mentions: "namespace/name",
    });
  });
});

describe("spec.tls", () => {
  const serving = (host, secretName = "cert") => ingress({}, { tls: [{ hosts: [host], secretName }] });
  it("needs a key pair for the host", () => {
    for (const host of ["a.example.com", "*.example.com"]) expectHealthy([secret("shop/cert", pair), serving(host)]);
    expectRootCause([serving("a.example.com")], { code: "object-missing", field: "spec.tls[0].secretName" });
    expectRootCause([secret("shop/cert", { "tls.crt": PEM, other: "x" }), serving("a.example.com")], {
      code: "key-missing",
      field: "spec.tls[0].secretName",
      mentions: "tls.key",
    });
    expectRootCause([secret("shop/cert", pair), serving("a.example.org")], {
      code: "value-invalid",
      field: "spec.tls[0].secretName",
      mentions: "a.example.org",
    });
  });
  it("may name no Secret", () => expectHealthy([ingress({}, { tls: [{ hosts: ["a.example.com"] }] })]));
});

describe("backends", () => {
  const service = manifest("v1", "Service", "shop/store", { spec: { ports: [{ name: "http", port: 80 }] } });
  const routing = (name, port) =>
    ingress({}, { rules: [{ http: { paths: [{ backend: { service: { name, port } } }] } }] });
  it("need the Service and its port", () => {
    for (const port of [{ number: 80 }, { name: "http" }]) expectHealthy([service, routing("store", port)]);
    expectRootCause([service, routing("stoer", { number: 80 })], {
      code: "object-missing",
      field: "spec.rules[0].http.paths[0].backend.service.name",
      mentions: "shop/stoer",
      fix: "store",
    });
    expectRootCause([service, routing("store", { number: 8080 })], {
      code: "field-invalid",
      field: "spec.rules[0].http.paths[0].backend.service.port.number",
      mentions: "80",
      fix: "80",
    });
    expectRootCause([service, routing("store", { name: "web" })], {
      code: "field-invalid",
      field: "spec.rules[0].http.paths[0].backend.service.port.name",
      fix: "http",
    });
  });
  it("may be an external name or a load balancer's action", () => {
    expectHealthy([
      manifest("v1", "Service", "shop/far", { spec: { type: "ExternalName" } }),
      routing("far", { number: 443 }),
    ]);
    expectHealthy([routing("ssl-redirect", { name: "use-annotation" })]);
  });
});

it("checks the controller's own references", () => {
  expectRootCause(controller("1.12.0", {}, ["--default-ssl-certificate=edge/gone"]), {
    code: "object-missing",
    field: "spec.template.spec.containers[0].args[1]",
    mentions: "default-ssl-certificate",
  });
  expectRootCause([configMap("edge/extra"), ...controller("1.12.0", { "add-headers": "extra" })], {
    code: "field-invalid",
    field: "data.add-headers",
    mentions: "add-headers",
    fix: "edge/extra",
  });
  expectRootCause([secret("edge/dh", { dh: "x" }), ...controller("1.12.0", { "ssl-dh-param": "edge/dh" })], {
    code: "key-missing",
    field: "data.ssl-dh-param",
    mentions: "dhparam.pem",
  });
  expectHealthy(controller("1.12.0", {}, ["--tcp-services-configmap=edge/tcp"]));
});

it("makes one problem of a key pair under other names", () => {
  const objects = [ingress({}, { tls: [{ secretName: "x" }] }), secret("shop/x", { cert: PEM, key: "dummy" })];
  expectRootCause(objects, { code: "key-missing", field: "spec.tls[0].secretName", mentions: "tls.key" });
});

it("may verify clients by the CA of the certificate that it orders", () => {
  const web = ingress({ "auth-tls-secret": "shop/x" }, { tls: [{ hosts: ["a.example.com"], secretName: "x" }] });
  web.metadata.annotations["cert-manager.io/issuer"] = "signer";
  const issuer = (spec) => manifest("cert-manager.io/v1", "Issuer", "shop/signer", { spec });
  expectHealthy([web, issuer({ selfSigned: {} })]);
  expectRootCause([web, issuer({ acme: {} })], {
    code: "key-missing",
    field: 'metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]',
    mentions: "ACME",
  });
});

describe("auth-type", () => {
  const users = secret("shop/users", { auth: "a:b" });
  it.each(["auth-secret-name", "auth-secrets", "auth_secret"])("has %s renamed", (name) => {
    const objects = [users, ingress({ "auth-type": "digest", [name]: "users" })];
    expectRootCause(objects, { code: "field-invalid", mentions: name, fix: "auth-secret" });
  });
  it("does not take auth-secret-type for a misspelling", () => {
    const objects = [ingress({ "auth-type": "basic", "auth-secret-type": "auth-map" })];
    expectRootCause(objects, { code: "field-invalid", fixes: [{ status: "needs-value" }] });
  });
  it("is in lower case", () => {
    expectRootCause([users, basic("users", { "auth-type": "Basic" })], { code: "field-invalid", fix: "basic" });
  });
  it("means nothing under another prefix", () => expectHealthy([ingress({ "auth-type": "basic" }, {}, "other.io/")]));
});

describe("a custom header's value", () => {
  const sending = (value) => [configMap("shop/x", { "X-A": value }), ingress({ "custom-headers": "shop/x" })];
  it.each(["a b\n", "a\nb", "a\tb"])("%j is made one line", (value) => {
    expectRootCause(sending(value), { code: "value-invalid", resource: "ConfigMap/x", fix: '"a b"' });
  });
  it.each(["", "é"])("%j is refused", (value) => void expectRootCause(sending(value), { code: "value-invalid" }));
  it("may hold any printable character", () => expectHealthy(sending("a=\"b\"; 'c' $d *~`|\\")));
});

describe("ssl-passthrough", () => {
  const spec = { tls: [{ secretName: "no" }] };
  const passing = ingress({ "ssl-passthrough": "true" }, spec);
  it("needs no Secret", () => {
    expectHealthy([passing]);
    expectHealthy([passing, controller("1.15.1", {}, ["--enable-ssl-passthrough"])]);
    expectHealthy([ingress({ "ssl-passthrough": "true" }, { ...spec, ingressClassName: "haproxy" }, "haproxy.org/")]);
  });
  it.each([[[]], [["--enable-ssl-passthrough=false"]]])("does need it from a controller with the flags %j", (args) => {
    const objects = [passing, controller("1.15.1", {}, args)];
    expectRootCause(objects, { code: "object-missing", mentions: "--enable-ssl-passthrough" });
  });
});
