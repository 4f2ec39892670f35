import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, consumer, manifest, namespace, secret } from "../../support/manifests.ts";
import { controller, external, store } from "./objects.ts";

const viaCluster = external({ secretStoreRef: { kind: "ClusterSecretStore", name: "store" } });
const account = manifest("v1", "ServiceAccount", "app/login");
const selector = { name: "login", key: "token" };

describe("a ClusterSecretStore's reference with no namespace", () => {
  it.each([
    [{ akeyless: { authSecretRef: { serviceAccountRef: { name: "login" } } } }, false],
    [{ akeyless: { authSecretRef: { kubernetesAuth: { secretRef: selector } } } }, true],
    [{ doppler: { auth: { oidcConfig: { serviceAccountRef: { name: "login" } } } } }, true],
    [{ nebiusmysterybox: { auth: { tokenSecretRef: selector } } }, true],
    [{ passworddepot: { auth: { secretRef: { credentials: { name: "login" } } } } }, true],
    [{ webhook: { caProvider: { type: "Secret", ...selector } } }, true],
    [{ vault: { caBundle: "eA==", caProvider: { type: "Secret", ...selector } } }, false],
    [{ yandexlockbox: { caProvider: { certSecretRef: selector } } }, false],
  ])("in %j is refused: %s", (provider, isRefused) => {
    const objects = [store(provider, "ClusterSecretStore"), viaCluster, account, secret("app/login", { token: "x" })];
    if (isRefused)
      expectRootCause(objects, { code: "field-invalid", resource: "ClusterSecretStore/store", fix: '"app"' });
    else expectHealthy(objects);
  });
});

it("keeps a SecretStore's CA in its namespace", () => {
  const trusting = store({ vault: { caProvider: { type: "ConfigMap", namespace: "other", ...selector } } });
  expectRootCause([trusting, configMap("other/login", { token: "x" })], {
    field: "spec.provider.vault.caProvider.namespace",
  });
});

it("tells a selector's kind by its field", () => {
  const federated = store({ gcpsm: { auth: { workloadIdentityFederation: { credConfig: selector } } } });
  expectRootCause([federated, secret("app/login", { token: "x" })], {
    code: "object-missing",
    mentions: "ConfigMap app/login",
  });
  expectHealthy([store({ ngrok: { vault: { name: "main" } } })]);
  expectHealthy([
    store({ webhook: { headers: selector, secrets: [{ name: "auth", secretRef: selector }] } }),
    secret("app/login", { other: "x" }),
  ]);
});

it("knows the one key of kube-root-ca.crt", () => {
  const trusting = (key) => store({ vault: { caProvider: { type: "ConfigMap", name: "kube-root-ca.crt", key } } });
  expectHealthy([trusting("ca.crt")]);
  expectRootCause([trusting("ca.cert")], { code: "key-missing", fix: "ca.crt" });
});

describe("a generator", () => {
  const generator = (kind, id, spec) => manifest("generators.external-secrets.io/v1alpha1", kind, id, { spec });
  const using = (kind) => external({ dataFrom: [{ sourceRef: { generatorRef: { kind, name: "gen" } } }] });
  const github = { auth: { privateKey: { secretRef: { ...selector, namespace: "ignored" } } } };

  it.each([
    generator("GithubAccessToken", "app/gen", github),
    generator("ClusterGenerator", "gen", { kind: "GithubAccessToken", generator: { githubAccessTokenSpec: github } }),
    generator("MFA", "app/gen", { secret: selector }),
    generator("Grafana", "app/gen", {
      auth: { token: selector },
      serviceAccount: { name: "in-grafana", role: "Viewer" },
    }),
  ])("of kind $kind reads its credentials where it is used", (object) => {
    const objects = [object, using(object.kind), consumer("app/db", "token")];
    expectRootCause(objects, { code: "object-missing", resource: `${object.kind}/gen`, mentions: "Secret app/login" });
    expectHealthy([...objects, secret("app/login", { token: "x" })]);
  });

  it("of kind Fake gives the keys of its data", () => {
    const objects = [generator("Fake", "app/gen", { data: selector }), using("Fake")];
    expectHealthy([...objects, consumer("app/db", ["name", "key"])]);
    expectRootCause([...objects, consumer("app/db", "token")], { code: "key-missing" });
  });

  it.each([
    [{ extract: { key: "a" }, find: { path: "b" } }, "spec.dataFrom[0].find", "/spec/dataFrom/-"],
    [
      { extract: { key: "a" }, sourceRef: { generatorRef: { kind: "UUID", name: "gen" } } },
      "spec.dataFrom[0].sourceRef",
      "generatorRef",
    ],
    [{ extract: { key: "a" }, sourceRef: {} }, "spec.dataFrom[0].sourceRef", undefined],
    [{ rewrite: [] }, "spec.dataFrom[0]", undefined],
  ])("or other source stands alone in its entry: %j", (entry, field, fix) => {
    expectRootCause([store(), generator("UUID", "app/gen", {}), external({ dataFrom: [entry] })], {
      code: "field-invalid",
      field,
      fix,
    });
  });
});

it.each([
  [{ type: "bootstrap.kubernetes.io/token" }, "type"],
  [
    {
      type: "kubernetes.io/service-account-token",
      metadata: { annotations: { "kubernetes.io/service-account.name": "a" } },
    },
    "type",
  ],
  [{ templateFrom: [{ literal: "a: b", target: "spec.x" }] }, "templateFrom[0].target"],
])("rejects the template %j", (template, field) => {
  const objects = [store(), external({ target: { template } })];
  const running = (version) => [...objects, controller(`example.com/external-secrets:${version}`)];
  expectRootCause(running("v2.9.0"), {
    code: "field-invalid",
    severity: "error",
    field: `spec.target.template.${field}`,
  });
  expectRootCause(objects, { severity: "warning" });
  expectHealthy(running("v2.3.0"));
});

describe("a PushSecret", () => {
  const pushSpec = (remoteRef, more = {}) => ({
    secretStoreRefs: [{ name: "store" }],
    selector: { secret: { name: "login" } },
    data: [{ match: { remoteRef: { remoteKey: "copy", ...remoteRef } } }],
    ...more,
  });
  const push = (...parts) =>
    manifest("external-secrets.io/v1alpha1", "PushSecret", "app/push", { spec: pushSpec(...parts) });
  const source = secret("app/login", { user: "u" });
  const local = [store({ kubernetes: { remoteNamespace: "edge" } }), source];

  it("writes a property, or the whole Secret, through a store of this cluster", () => {
    expectHealthy([...local, push({ property: "all" }), consumer("edge/copy", "all")]);
    expectHealthy([...local, push({}), consumer("edge/copy", "user")]);
    expectHealthy([...local, push({}, { secretStoreRefs: [{ labelSelector: {} }] }), consumer("edge/copy", "user")]);
    expectRootCause([...local, push({ property: "all" }), consumer("edge/copy", "user")], { code: "key-missing" });
    expectRootCause([...local, push({}), consumer("other/copy", "user")], { code: "object-missing" });
  });

  it.each([{ aws: {} }, { kubernetes: { remoteNamespace: "edge", server: { url: "https://other.example.com" } } }])(
    "writes nothing here through %j",
    (provider) =>
      void expectRootCause([store(provider), source, push({}), consumer("edge/copy", "user")], {
        code: "object-missing",
      }),
  );

  it("may write anywhere through a store that is not in the files", () => {
    const objects = [source, consumer("edge/login", "user")];
    const roots = (remoteKey) => examine([...objects, push({ remoteKey })], { complete: false }).roots;
    expect(roots("login")).toEqual([]);
    expect(roots("copy")).toMatchObject([{ code: "object-missing", severity: "warning" }]);
  });

  it("may be made by a ClusterPushSecret", () => {
    const spec = { namespaceSelectors: [{}], pushSecretSpec: pushSpec({}) };
    const parent = [namespace("app"), manifest("external-secrets.io/v1alpha1", "ClusterPushSecret", "push", { spec })];
    expectHealthy([...local, ...parent, consumer("edge/copy", "user")]);
    expectRootCause([local[0], ...parent], {
      code: "object-missing",
      field: "spec.pushSecretSpec.selector.secret.name",
    });
  });

  it.each([
    [{ selector: { generatorRef: { kind: "Password", name: "gone" } } }, "spec.selector.generatorRef.name"],
    [
      { template: { templateFrom: [{ configMap: { name: "gone", items: [{ key: "a" }] } }] } },
      "spec.template.templateFrom[0].configMap.name",
    ],
  ])(
    "needs what %j names",
    (more, field) => void expectRootCause([...local, push({}, more)], { code: "object-missing", field }),
  );
});
