import { describe, expect, it } from "vitest";
import { expectHealthy } from "../../support/diagnose.ts";
import {
  annotated,
  condition,
  configMap,
  consumer,
  deployment,
  expectProblem,
  expectSimulated,
  manifest,
  namespace,
  secret,
} from "../../support/manifests.ts";

const of =
  (apiVersion, kind, id) =>
  (spec = {}, rest = {}) =>
    manifest(apiVersion, kind, id, { spec, ...rest });
const postgres = of("postgresql.cnpg.io/v1", "Cluster", "app/pg");
const vault = of("secrets.hashicorp.com/v1beta1", "VaultStaticSecret", "app/v");
const kafkaUser = of("kafka.strimzi.io/v1beta2", "KafkaUser", "app/u");
const kafka = of("kafka.strimzi.io/v1beta2", "Kafka", "app/k");
const bundle = of("trust.cert-manager.io/v1alpha1", "Bundle", "roots");

it.each([
  ["pg-app", "jdbc-uri", postgres()],
  ["pg-superuser", "password", postgres({ enableSuperuserAccess: true })],
  ["pg-ca", "ca.key", postgres()],
  ["pg-server", "tls.crt", postgres()],
  ["pg-replication", "tls.key", postgres()],
  ["u", "user.p12", kafkaUser({ authentication: { type: "tls" } })],
  ["u", "password", kafkaUser({ authentication: { type: "scram-sha-512" } })],
  ["k-cluster-ca-cert", "ca.p12", kafka()],
  ["roots", "ca.jks", bundle({ target: { secret: { key: "ca.pem" }, additionalFormats: { jks: { key: "ca.jks" } } } })],
])("Secret %s gets a closed set of keys, with %s", (name, key, producer) => {
  expectHealthy([producer, consumer(`app/${name}`, key)]);
  expectProblem([producer, consumer(`app/${name}`, "other")], "key-missing", "no key other");
});

it("says why a producer writes nothing", () => {
  expectProblem([postgres(), consumer("app/pg-superuser", "password")], "object-missing", "enableSuperuserAccess");
  const own = [
    postgres({ bootstrap: { initdb: { secret: { name: "own" } } } }),
    secret("app/own", { username: "u", password: "p" }),
  ];
  expectProblem([...own, consumer("app/pg-app", "uri")], "object-missing", "spec.bootstrap");
  expectProblem([own[0]], "object-missing", "Secret app/own");
  expectProblem([kafkaUser(), consumer("app/u", "password")], "object-missing", "spec.authentication");
});

it("trusts what an older operator has written", () => {
  expectProblem(
    [postgres(), secret("app/pg-app", { password: "p" }), consumer("app/pg-app", "fqdn-uri")],
    "key-missing",
    "fqdn-uri",
  );
});

it("trusts the live keys of an unknown operator's Secret", () => {
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Thing", name: "t" }];
  expectHealthy([secret("app/s", { a: "1" }, { metadata: { ownerReferences } }), consumer("app/s", "a")]);
});

it("leaves Kafka's further Secrets unknown", () => expectHealthy([kafka(), consumer("app/k-cluster-ca", "ca.key")]));

it("has Vault create its destination only when told to", () => {
  expectHealthy([vault({ destination: { name: "s", create: true } }), consumer("app/s", "any")]);
  expectHealthy([vault({ destination: { name: "s" } }), secret("app/s", { any: "x" }), consumer("app/s", "any")]);
  expectSimulated(
    expectProblem(
      [vault({ destination: { name: "s" } }), consumer("app/s", "any")],
      "object-missing",
      "defaults to false",
    ),
    "create",
  );
});

it("writes a CSI Secret only once a pod mounts the volume", () => {
  const provider = of(
    "secrets-store.csi.x-k8s.io/v1",
    "SecretProviderClass",
    "app/c",
  )({ secretObjects: [{ secretName: "s", data: [{ key: "k" }] }] });
  const { env } = consumer("app/s", "k").spec.template.spec.containers[0];
  const volumes = [
    { name: "v", csi: { driver: "secrets-store.csi.k8s.io", volumeAttributes: { secretProviderClass: "c" } } },
  ];
  expectHealthy([provider, deployment("app/d", { env, volumeMounts: [{ name: "v", mountPath: "/v" }] }, { volumes })]);
  const mounting = deployment("app/d", { env, volumeMounts: [{ name: "v", mountPath: "/v" }] }, { volumes });
  const renamed = { ...provider, metadata: { name: "other", namespace: "app" } };
  expectProblem([renamed, mounting], "object-missing", "SecretProviderClass app/c does not exist");
  expectProblem([provider, consumer("app/s", "k")], "object-missing", "once a pod mounts it");
  expectProblem([provider, deployment("app/d", { env }, { volumes })], "object-missing", "once a pod mounts it");
});

it("writes a Bundle to the namespaces that match", () => {
  const objects = [
    bundle({ target: { configMap: { key: "ca.pem" }, namespaceSelector: { matchLabels: { trust: "on" } } } }),
    consumer("app/roots", "ca.pem", "configMapKeyRef"),
  ];
  expectHealthy([...objects, namespace("app", { labels: { trust: "on" } })]);
  expectProblem([...objects, namespace("app")], "object-missing", "namespaceSelector");
});

it("reads a Bundle's sources in the trust namespace", () => {
  const reads = bundle({ sources: [{ useDefaultCAs: true }, { secret: { name: "root", key: "ca.crt" } }] });
  const manager = deployment("pki/trust", {
    image: "example.com/trust-manager:v0.20.0",
    args: ["--trust-namespace=pki"],
  });
  expectHealthy([reads, manager, secret("pki/root", { "ca.crt": "c" })]);
  expectHealthy([reads, secret("pki/root", { "ca.crt": "c" })]);
  expectProblem([reads, manager, secret("app/root", { "ca.crt": "c" })], "object-missing", "--trust-namespace");
  expectProblem([reads, secret("cert-manager/root", { "tls.crt": "c" })], "key-missing", "ca.crt");
});

it("reports a failing producer, but not a sleeping one", () => {
  const down = condition("Ready", "False", "Cluster Is Not Ready");
  expectProblem([postgres({}, down), consumer("app/pg-app", "uri")], "not-ready", "Cluster Is Not Ready");
  expectHealthy([postgres({}, { ...down, ...annotated({ "cnpg.io/hibernation": "on" }) })]);
});

describe("copiers", () => {
  const prefixed = (prefix) => (entries) =>
    Object.fromEntries(Object.entries(entries).map(([name, value]) => [prefix + name, value]));
  const reflector = prefixed("reflector.v1.k8s.emberstack.com/");
  const replicator = prefixed("replicator.v1.mittwald.de/");
  const AUTO = { "reflection-allowed": "true", "reflection-auto-enabled": "true" };
  const source = (annotations) => secret("hub/s", { k: "v" }, annotated(annotations));
  const reader = [consumer("app/s", "k"), namespace("app", { labels: { tier: "web" } })];

  it.each([
    reflector(AUTO),
    reflector({
      ...AUTO,
      "reflection-allowed-namespaces": "x, a.*",
      "reflection-auto-namespaces-selector": "tier in (web,db)",
    }),
    replicator({ "replicate-to": "app" }),
    replicator({ "replicate-to-matching": "tier=web,!off" }),
  ])("push by %j", (annotations) => {
    expectHealthy([source(annotations), ...reader]);
    expectProblem([source(annotations), consumer("app/s", "other"), reader[1]], "key-missing", "it has k");
  });

  it.each([
    reflector({ ...AUTO, "reflection-auto-namespaces": "ap" }),
    replicator({ "replicate-to": "other" }),
    replicator({ "replicate-to-matching": "tier!=web" }),
  ])("leave a namespace out by %j", (annotations) =>
    expectSimulated(expectProblem([source(annotations), ...reader], "object-missing", "leaves out app"), "app"),
  );

  it("push what a producer will write, and ConfigMaps", () => {
    const issuer = of("cert-manager.io/v1", "Issuer", "hub/i")({ selfSigned: {} });
    const certificate = of(
      "cert-manager.io/v1",
      "Certificate",
      "hub/c",
    )({ secretName: "s", issuerRef: { name: "i" }, secretTemplate: { annotations: reflector(AUTO) } });
    expectHealthy([issuer, certificate, consumer("app/s", "tls.crt")]);
    expectHealthy([
      configMap("hub/s", { k: "v" }, annotated(reflector(AUTO))),
      consumer("app/s", "k", "configMapKeyRef"),
    ]);
  });

  it.each([
    [reflector({ reflects: "hub/s" }), reflector({ "reflection-allowed": "true" })],
    [
      replicator({ "replicate-from": "hub/s" }),
      replicator({ "replication-allowed": "true", "replication-allowed-namespaces": "app" }),
    ],
  ])("fill a stub with %j, if the source allows it", (pull, allow) => {
    const stub = secret("app/s", {}, { type: "kubernetes.io/tls", ...annotated(pull) });
    expectHealthy([source(allow), stub, ...reader]);
    expect(expectProblem([source({}), stub, ...reader], "access-denied", "does not admit app").resource.namespace).toBe(
      "app",
    );
    expectProblem([stub, ...reader], "object-missing", "Secret hub/s");
  });
});

it("offers to switch an output on", () => {
  const root = expectProblem([postgres(), consumer("app/pg-superuser", "password")], "object-missing", "pg-superuser");
  expectSimulated(root, "enableSuperuserAccess");
});

describe("a copier's annotations on the producer itself", () => {
  const pushed = annotated({ "replicator.v1.mittwald.de/replicate-to": "other" });

  it("do not reach a Certificate's Secret", () => {
    const spec = { secretName: "tls", issuerRef: { name: "x", group: "example.com" } };
    const objects = [of("cert-manager.io/v1", "Certificate", "app/c")(spec, pushed), consumer("other/tls", "tls.crt")];
    expectSimulated(expectProblem(objects, "object-missing", "spec.secretTemplate.annotations"), "secretTemplate");
  });

  it("reach that of an ExternalSecret with no template", () => {
    const store = of("external-secrets.io/v1", "SecretStore", "app/s")({ provider: { aws: {} } });
    const spec = { secretStoreRef: { name: "s" }, data: [{ secretKey: "k", remoteRef: { key: "r" } }] };
    expectHealthy([
      store,
      of("external-secrets.io/v1", "ExternalSecret", "app/db")(spec, pushed),
      consumer("other/db", "k"),
    ]);
  });
});
