import { describe, expect, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, consumer, manifest, secret } from "../../support/manifests.ts";

describe("a Secret or ConfigMap that the server would refuse", () => {
  const raw = (rest) => manifest("v1", "Secret", "app/s", rest);
  it.each([
    [raw({ data: { k: "my plain password" } }), "stringData"],
    [configMap("app/c", { port: 8080 }), '"8080"'],
    [configMap("app/c", { "conf/app.yml": "x" }), "conf_app.yml"],
    [secret("app/s", { "cert.pem": "c", "key.pem": "k" }, { type: "kubernetes.io/tls" }), "tls.key"],
  ])("%j", (object, fix) => {
    const finding = expectRootCause([object], { code: "field-invalid", fix });
    expect(JSON.stringify(finding)).not.toContain("my plain password");
  });

  it("notices lost padding, and never quotes a Secret's number", () => {
    expectRootCause([raw({ data: { k: "cGx1bS1oYXJib3Ita2l0ZQ" } })], {
      code: "field-invalid",
      field: "data.k",
      mentions: "padding",
    });
    expect(
      JSON.stringify(
        expectRootCause([raw({ stringData: { pin: 48151623 } })], {
          code: "field-invalid",
          field: "stringData.pin",
          mentions: "number",
        }),
      ),
    ).not.toContain("48151623");
  });

  it.each([
    { data: { k: "cGx1\nbQ==", empty: null } },
    { data: { k: "${ENCODED}", vault: "<path:kv/app#k>" } },
    { data: { k: "ENC[AES256_GCM,data:x]" }, sops: { mac: "ENC[x]" } },
    { type: "kubernetes.io/tls", data: { "tls.crt": "" }, stringData: { "tls.key": "not PEM" } },
    { type: "kubernetes.io/basic-auth", stringData: { password: "p" } },
  ])("accepts %j", (rest) => expectHealthy([raw(rest)]));
});

describe("a field in a file", () => {
  const password = (spec, rest = {}) => manifest("secretgen.k14s.io/v1alpha1", "Password", "app/p", { spec, ...rest });
  it.each([
    [password({ lenght: 20 }), "spec.length"],
    [password({}, { length: 20 }), "spec.length"],
    [password({ secretTemplate: { length: 20 } }), "spec.length"],
    [password({ stringData: { password: "$(value)" } }), "spec.secretTemplate.stringData"],
    [password({}, { labels: { a: "b" } }), "metadata.labels"],
  ])("%j belongs at %s", (object, home) =>
    expectRootCause([object], {
      code: "field-invalid",
      resource: "Password/p",
      mentions: home,
      fix: "move",
    }),
  );

  it("of a kind that gains fields is reported only where its place is evident", () => {
    const external = (spec) => [
      manifest("external-secrets.io/v1", "SecretStore", "app/s", { spec: { provider: { aws: {} } } }),
      manifest("external-secrets.io/v1", "ExternalSecret", "app/db", {
        spec: { secretStoreRef: { name: "s" }, data: [{ secretKey: "user", remoteRef: { key: "u" } }], ...spec },
      }),
      consumer("app/db", "url"),
    ];
    const template = { data: { url: "{{ .user }}" } };
    expectRootCause(external({ template }), {
      code: "field-invalid",
      field: "spec.template",
      mentions: "spec.target.template",
      fix: "move",
    });
    expectHealthy(external({ target: { template }, fromNextRelease: true }));
  });

  it("becomes a list where its home is one", () => {
    const certificate = manifest("secretgen.k14s.io/v1alpha1", "Certificate", "app/c", {
      spec: { isCA: true, alternativeName: "a" },
    });
    expectRootCause([certificate], { code: "field-invalid", field: "spec.alternativeName", fix: '["a"]' });
  });
  it("may be from a newer version", () => {
    expect(
      expectRootCause([password({ rotation: "1d" })], { code: "field-invalid", field: "spec.rotation" }).severity,
    ).toBe("warning");
  });
  it("may be a tool's", () => expectHealthy([password({}, { sops: {}, "x-common": {} })]));
  it("is reported once when it leaves a required field absent", () => {
    const certificate = manifest("cert-manager.io/v1", "Certificate", "app/c", {
      spec: { secretname: "s", issuerRef: { name: "i", group: "example.com" } },
    });
    expectRootCause([certificate], { code: "field-invalid", field: "spec.secretname", mentions: "spec.secretName" });
  });
});

describe("a field that was applied and is gone", () => {
  const apiVersion = "postgresql.cnpg.io/v1";
  const spec = {
    properties: {
      instances: {},
      paused: {},
      storage: { properties: { size: {} } },
      extra: { "x-kubernetes-preserve-unknown-fields": true },
    },
  };
  const crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "clusters.postgresql.cnpg.io", {
    spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: { properties: { spec } } } }] },
  });
  function live(applied, { generation = 1, now = {}, version = apiVersion } = {}) {
    const annotations = {
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(
        manifest(version, "Cluster", "app/pg", applied),
      ),
    };
    return manifest(apiVersion, "Cluster", "app/pg", {
      metadata: { generation, annotations, resourceVersion: "1" },
      spec: now,
    });
  }

  it("is proven by the CRD, and moved without quoting it", () => {
    const finding = expectRootCause([crd, live({ spec: { size: "77Gi" } }, { generation: 4 })], {
      code: "field-invalid",
      field: 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]',
      mentions: "spec.storage.size",
      fix: '"from":"/spec/size"',
    });
    expect(JSON.stringify(finding)).not.toContain("77Gi");
  });
  it("is certain beside spec, with no CRD", () =>
    void expectRootCause([live({ spec: {}, instances: 3 }, { generation: 4 })], {
      code: "field-invalid",
      field: 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]',
    }));
  it("is a suspicion on an object never edited, with no CRD", () =>
    void expectRootCause([live({ spec: { size: "1Gi" } })], {
      code: "field-invalid",
      field: 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]',
    }));

  it.each([
    ["a webhook removed a real field", [crd, live({ spec: { instances: 3 } })]],
    ["it is empty", [live({ spec: { paused: false, storage: {}, list: [], text: "" } })]],
    ["a later edit may have removed it", [live({ spec: { instances: 3 } }, { generation: 2 })]],
    [
      "a conversion may have renamed it",
      [crd, live({ spec: { replicas: 3 } }, { version: "postgresql.cnpg.io/v1beta1" })],
    ],
    [
      "it has been set by hand since",
      [crd, live({ spec: { size: "1Gi" } }, { generation: 2, now: { storage: { size: "1Gi" } } })],
    ],
  ])("is not reported when %s", (_, objects) => expectHealthy(objects));
});
