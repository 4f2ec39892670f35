import { describe, expect, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import {
  annotated,
  condition,
  configMap,
  consumer,
  deployment,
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
  expectRootCause([producer, consumer(`app/${name}`, "other")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
});

it("says why a producer writes nothing", () => {
  expectRootCause([postgres(), consumer("app/pg-superuser", "password")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    mentions: "enableSuperuserAccess",
  });
  const own = [
    postgres({ bootstrap: { initdb: { secret: { name: "own" } } } }),
    secret("app/own", { username: "u", password: "p" }),
  ];
  expectRootCause([...own, consumer("app/pg-app", "uri")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    mentions: "spec.bootstrap",
  });
  expectRootCause([own[0]], {
    code: "object-missing",
    field: "spec.bootstrap.initdb.secret.name",
    mentions: "app/own",
  });
  expectRootCause([kafkaUser(), consumer("app/u", "password")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    mentions: "spec.authentication",
  });
});

it("trusts what an older operator has written", () => {
  expectRootCause([postgres(), secret("app/pg-app", { password: "p" }), consumer("app/pg-app", "fqdn-uri")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
    mentions: "fqdn-uri",
  });
});

it("trusts the live keys of an unknown operator's Secret", () => {
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Thing", name: "t" }];
  expectHealthy([secret("app/s", { a: "1" }, { metadata: { ownerReferences } }), consumer("app/s", "a")]);
});

it("leaves Kafka's further Secrets unknown", () => expectHealthy([kafka(), consumer("app/k-cluster-ca", "ca.key")]));

it("has Vault create its destination only when told to", () => {
  expectHealthy([vault({ destination: { name: "s", create: true } }), consumer("app/s", "any")]);
  expectHealthy([vault({ destination: { name: "s" } }), secret("app/s", { any: "x" }), consumer("app/s", "any")]);
  expectRootCause([vault({ destination: { name: "s" } }), consumer("app/s", "any")], {
    code: "object-missing",
    field: "spec.destination.name",
    fix: "create",
  });
});

it("writes a CSI Secret only once a pod mounts the volume", () => {
  const provider = of(
    "secrets-store.csi.x-k8s.io/v1",
    "SecretProviderClass",
    "app/c",
  )({ secretObjects: [{ secretName: "s", type: "Opaque", data: [{ key: "k" }] }] });
  const { env } = consumer("app/s", "k").spec.template.spec.containers[0];
  const volumes = [
    { name: "v", csi: { driver: "secrets-store.csi.k8s.io", volumeAttributes: { secretProviderClass: "c" } } },
  ];
  expectHealthy([provider, deployment("app/d", { env, volumeMounts: [{ name: "v", mountPath: "/v" }] }, { volumes })]);
  const mounting = deployment("app/d", { env, volumeMounts: [{ name: "v", mountPath: "/v" }] }, { volumes });
  const renamed = { ...provider, metadata: { name: "other", namespace: "app" } };
  expectRootCause([renamed, mounting], {
    code: "object-missing",
    field: "spec.template.spec.volumes[0].csi.volumeAttributes.secretProviderClass",
    mentions: ["SecretProviderClass", "app/c"],
  });
  expectRootCause([provider, consumer("app/s", "k")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
  });
  expectRootCause([provider, deployment("app/d", { env }, { volumes })], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
  });
});

it("writes a Bundle to the namespaces that match", () => {
  const objects = [
    bundle({ target: { configMap: { key: "ca.pem" }, namespaceSelector: { matchLabels: { trust: "on" } } } }),
    consumer("app/roots", "ca.pem", "configMapKeyRef"),
  ];
  expectHealthy([...objects, namespace("app", { labels: { trust: "on" } })]);
  expectRootCause([...objects, namespace("app")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.configMapKeyRef.name",
    mentions: "namespaceSelector",
  });
});

it("reads a Bundle's sources in the trust namespace", () => {
  const reads = bundle({ sources: [{ useDefaultCAs: true }, { secret: { name: "root", key: "ca.crt" } }] });
  const manager = deployment("pki/trust", {
    image: "example.com/trust-manager:v0.20.0",
    args: ["--trust-namespace=pki"],
  });
  expectHealthy([reads, manager, secret("pki/root", { "ca.crt": "c" })]);
  expectHealthy([reads, secret("pki/root", { "ca.crt": "c" })]);
  expectRootCause([reads, manager, secret("app/root", { "ca.crt": "c" })], {
    code: "object-missing",
    field: "spec.sources[1].secret.name",
    mentions: "--trust-namespace",
  });
  expectRootCause([reads, secret("cert-manager/root", { "tls.crt": "c" })], {
    code: "key-missing",
    field: "spec.sources[1].secret.key",
    mentions: "ca.crt",
  });
});

it("reports a failing producer, but not a sleeping one", () => {
  const down = condition("Ready", "False", "Cluster Is Not Ready");
  expectRootCause([postgres({}, down), consumer("app/pg-app", "uri")], { code: "not-ready", resource: "Cluster/pg" });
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
    expectRootCause([source(annotations), consumer("app/s", "other"), reader[1]], {
      code: "key-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
    });
  });

  it.each([
    reflector({ ...AUTO, "reflection-auto-namespaces": "ap" }),
    replicator({ "replicate-to": "other" }),
    replicator({ "replicate-to-matching": "tier!=web" }),
  ])("leave a namespace out by %j", (annotations) =>
    expectRootCause([source(annotations), ...reader], {
      code: "object-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
      fix: "app",
    }),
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
    expect(
      expectRootCause([source({}), stub, ...reader], { code: "access-denied", resource: "Secret/s" }).resource
        .namespace,
    ).toBe("app");
    expectRootCause([stub, ...reader], { code: "object-missing", resource: "Secret/s", mentions: "hub/s" });
  });
});

it("offers to switch an output on", () => {
  expectRootCause([postgres(), consumer("app/pg-superuser", "password")], {
    code: "object-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
    mentions: "pg-superuser",
    fix: "enableSuperuserAccess",
  });
});

describe("a copier's annotations on the producer itself", () => {
  const pushed = annotated({ "replicator.v1.mittwald.de/replicate-to": "other" });

  it("do not reach a Certificate's Secret", () => {
    const spec = { secretName: "tls", issuerRef: { name: "x", group: "example.com" } };
    const objects = [of("cert-manager.io/v1", "Certificate", "app/c")(spec, pushed), consumer("other/tls", "tls.crt")];
    expectRootCause(objects, {
      code: "object-missing",
      field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name",
      mentions: "spec.secretTemplate.annotations",
      fix: "secretTemplate",
    });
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

describe("a copier's annotations reach the Secret", () => {
  const pushing = (to) => ({ annotations: { "replicator.v1.mittwald.de/replicate-to": to } });
  const shim = (metadata) =>
    annotated({ "kubernetes.io/tls-acme": "true", "cert-manager.io/secret-template": JSON.stringify(metadata) });
  const password = of("secretgen.k14s.io/v1alpha1", "Password", "app/s");
  const listeners = [{ hostname: "a.example.com", tls: { certificateRefs: [{ name: "s" }] } }];
  it.each([
    ["pg-ca", "ca.crt", (metadata) => postgres({ inheritedMetadata: metadata })],
    [
      "u",
      "password",
      (metadata) => kafkaUser({ authentication: { type: "scram-sha-512" }, template: { secret: { metadata } } }),
    ],
    ["k-cluster-ca-cert", "ca.crt", (metadata) => kafka({ kafka: { template: { clusterCaCert: { metadata } } } })],
    [
      "s",
      "a",
      (metadata) =>
        vault({ destination: { name: "s", create: true, transformation: { templates: { a: {} } }, ...metadata } }),
    ],
    ["s", "password", (metadata) => password({ secretTemplate: { metadata } })],
    ["s", "password", (metadata) => password({}, { metadata })],
    [
      "s",
      "tls.crt",
      (metadata) => of("gateway.networking.k8s.io/v1", "Gateway", "app/g")({ listeners }, shim(metadata)),
    ],
  ])("%s with its key %s (%#)", (name, key, producer) => {
    const reader = consumer(`edge/${name}`, key);
    expectHealthy([producer(pushing("edge")), reader]);
    expectRootCause([producer(pushing("other")), reader], { code: "object-missing", fix: "other,edge" });
  });

  it("only if it is written", () => {
    expectRootCause([postgres({ inheritedMetadata: pushing("edge") }), consumer("edge/pg-superuser", "password")], {
      code: "object-missing",
    });
  });
});

it("lets Replicator pull any source only under -allow-all", () => {
  const objects = (flag) => [
    deployment("system/replicator", { image: "example.com/kubernetes-replicator:v2", args: [flag] }),
    secret("app/s", { a: "b" }),
    secret("edge/s", {}, annotated({ "replicator.v1.mittwald.de/replicate-from": "app/s" })),
  ];
  expectHealthy(objects("--allow-all=true"));
  expectRootCause(objects("-allow-all=false"), { code: "access-denied" });
});

it("puts a Kafka's secretPrefix before its users' Secrets", () => {
  const objects = [
    kafka({ entityOperator: { userOperator: { secretPrefix: "kafka-" } } }),
    kafkaUser(
      {
        authentication: { type: "tls" },
        template: { secret: annotated({ "replicator.v1.mittwald.de/replicate-to": "edge" }) },
      },
      { metadata: { labels: { "strimzi.io/cluster": "k" } } },
    ),
  ];
  expectHealthy([...objects, consumer("app/kafka-u", "user.crt"), consumer("edge/kafka-u", "user.key")]);
  expectRootCause([...objects, consumer("other/kafka-u", "user.crt")], { code: "object-missing" });
  expectRootCause([...objects, consumer("app/kafka-u", "password")], { code: "key-missing" });
  expectRootCause([...objects, consumer("app/kafka-other", "user.crt")], { code: "object-missing" });
  expectRootCause([...objects, consumer("app/u", "user.crt")], {
    code: "object-missing",
    mentions: "secretPrefix",
    fix: "kafka-u",
  });
});

it("puts a standalone User Operator's prefix before the Secrets of the users that it selects", () => {
  const env = Object.entries({ STRIMZI_SECRET_PREFIX: "kafka-", STRIMZI_LABELS: "strimzi.io/cluster=k" });
  const operator = deployment("app/user-operator", {
    image: "example.com/strimzi/operator:1.2.0",
    args: ["/opt/strimzi/bin/user_operator_run.sh"],
    env: env.map(([name, value]) => ({ name, value })),
  });
  const userOf = (cluster) =>
    kafkaUser({ authentication: { type: "tls" } }, { metadata: { labels: { "strimzi.io/cluster": cluster } } });
  expectHealthy([operator, userOf("k"), consumer("app/kafka-u", "user.crt")]);
  expectHealthy([operator, userOf("other"), consumer("app/u", "user.crt")]);
  expectRootCause([operator, userOf("k"), consumer("app/u", "user.crt")], {
    code: "object-missing",
    mentions: ["STRIMZI_SECRET_PREFIX", "kafka-u"],
  });
});

it.each([
  ["secret", "secretKeyRef"],
  ["configMap", "configMapKeyRef"],
])("hands a copier's annotations to a Bundle's %s", (target, ref) => {
  const roots = bundle({
    target: {
      [target]: { key: "ca.pem", ...annotated({ "replicator.v1.mittwald.de/replicate-to": "edge" }) },
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "app" } },
    },
  });
  const objects = [roots, ["app", "edge", "other"].map((name) => namespace(name))];
  expectHealthy([objects, consumer("edge/roots", "ca.pem", ref)]);
  expectRootCause([objects, consumer("edge/roots", "ca.crt", ref)], { code: "key-missing" });
  expectRootCause([objects, consumer("other/roots", "ca.pem", ref)], { code: "object-missing" });
});
