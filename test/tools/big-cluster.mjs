#!/usr/bin/env node
// A large, deterministic, healthy cluster with one planted fault, for speed and false-alarm tests.
//   node big-cluster.mjs --pods N --out FILE.json      writes a kubectl-style List (default: stdout)
//   node big-cluster.mjs --pods N --kubeconfig FILE    loads it into an empty API server on 127.0.0.1
// Per namespace: 20 Deployments (each with a ReplicaSet, 5 pods, a ConfigMap and 2 Secrets) and 5 Helm Secrets.
// Deployments 0, 100, 200... ask for a Secret key that does not exist: their pods show CreateContainerConfigError.
// With --readers N, the first N Deployments stand in one namespace and all read the Secret app-0-db.
import { createHash } from "node:crypto";
import { openSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { connect } from "./admin-client.mjs";

const TIME = "2025-01-01T00:00:00Z",
  REPLICAS = 5,
  APPS_PER_NAMESPACE = 20,
  PODS_PER_NODE = 50;
const die = (message) => {
  console.error(`big-cluster: ${message}`);
  process.exit(2);
};
const range = (n) => [...Array(n).keys()];
const noise = (seed, bytes) => createHash("shake256", { outputLength: bytes }).update(seed).digest();
const hex = (seed, length) => noise(seed, length).toString("hex").slice(0, length);
const base64 = (value) => Buffer.from(value).toString("base64");
const conditions = (status, ...types) => types.map((type) => ({ type, status, lastTransitionTime: TIME }));
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [
  { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true },
];

function object(apiVersion, kind, namespace, name, body = {}, metadata = {}) {
  const uid = hex(`${kind}/${namespace}/${name}`, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return { apiVersion, kind, metadata: { name, namespace, uid, creationTimestamp: TIME, ...metadata }, ...body };
}

function podSpec(app, database, broken) {
  const fromSecret = (name, key) => ({ name, valueFrom: { secretKeyRef: { name: database, key } } });
  const probe = (path) => ({
    httpGet: { path, port: "http", scheme: "HTTP" },
    periodSeconds: 10,
    timeoutSeconds: 1,
    failureThreshold: 3,
  });
  const container = {
    name: "app",
    image: `registry.example.com/${app}:1.4.2`,
    imagePullPolicy: "IfNotPresent",
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    env: [
      fromSecret("DB_USER", "username"),
      fromSecret("DB_PASSWORD", broken ? "db-password" : "password"),
      { name: "LOG_LEVEL", valueFrom: { configMapKeyRef: { name: `${app}-config`, key: "log-level" } } },
      { name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } },
      ...range(6).map((i) => ({ name: `FEATURE_FLAG_${i}`, value: String(i % 2 === 0) })),
    ],
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    livenessProbe: probe("/healthz"),
    readinessProbe: probe("/readyz"),
    volumeMounts: [
      { name: "config", mountPath: "/etc/app", readOnly: true },
      { name: "api-access", mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", readOnly: true },
    ],
  };
  const projected = (name, ...sources) => ({ name, projected: { defaultMode: 420, sources } });
  const item = (name, key) => ({ name, items: [{ key, path: key }] });
  const volumes = [
    projected(
      "config",
      { configMap: item(`${app}-config`, "app.properties") },
      { secret: item(`${app}-api`, "token") },
    ),
    projected(
      "api-access",
      { serviceAccountToken: { path: "token", expirationSeconds: 3607 } },
      { configMap: item("kube-root-ca.crt", "ca.crt") },
    ),
  ];
  return {
    serviceAccountName: "default",
    restartPolicy: "Always",
    securityContext: { runAsNonRoot: true, runAsUser: 1000 },
    containers: [container],
    volumes,
  };
}

function podStatus(index, secret, app, image, broken) {
  const ip = `10.${64 + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;
  const container = broken
    ? {
        imageID: "",
        state: {
          waiting: {
            reason: "CreateContainerConfigError",
            message: `couldn't find key db-password in Secret ${secret}`,
          },
        },
      }
    : {
        imageID: `registry.example.com/${app}@sha256:${hex(app, 64)}`,
        containerID: `containerd://${hex(ip, 64)}`,
        state: { running: { startedAt: TIME } },
      };
  return {
    phase: broken ? "Pending" : "Running",
    qosClass: "Burstable",
    startTime: TIME,
    podIP: ip,
    podIPs: [{ ip }],
    conditions: [
      ...conditions("True", "PodReadyToStartContainers", "Initialized", "PodScheduled"),
      ...conditions(broken ? "False" : "True", "Ready", "ContainersReady"),
    ],
    containerStatuses: [
      { name: "app", image, ready: !broken, started: !broken, restartCount: 0, lastState: {}, ...container },
    ],
  };
}

// Each generator yields owners first and reads their uid afterwards, so the loader can put in the server's own uid.
function* application(index, namespace, readers) {
  const app = `app-${index}`,
    database = `app-${index < readers ? 0 : index}-db`,
    broken = index % 100 === 0,
    hash = hex(app, 10),
    spec = podSpec(app, database, broken),
    ready = broken ? 0 : REPLICAS;
  const labels = { "app.kubernetes.io/name": app, "app.kubernetes.io/part-of": namespace },
    podLabels = { ...labels, "pod-template-hash": hash };
  const workload = (matchLabels, status) => ({
    spec: { replicas: REPLICAS, selector: { matchLabels }, template: { metadata: { labels: matchLabels }, spec } },
    status: { observedGeneration: 1, replicas: REPLICAS, readyReplicas: ready, availableReplicas: ready, ...status },
  });
  const properties = range(20)
    .map((i) => `setting.${i}=${hex(`${app}/${i}`, 32)}\n`)
    .join("");
  yield object(
    "v1",
    "ConfigMap",
    namespace,
    `${app}-config`,
    { data: { "log-level": "info", "app.properties": properties } },
    { labels },
  );
  yield object(
    "v1",
    "Secret",
    namespace,
    `${app}-db`,
    { type: "Opaque", data: { username: base64(app), password: base64(hex(`${app}/db`, 24)) } },
    { labels },
  );
  yield object(
    "v1",
    "Secret",
    namespace,
    `${app}-api`,
    { type: "Opaque", data: { token: base64(hex(`${app}/api`, 64)) } },
    { labels },
  );
  const status = {
    updatedReplicas: REPLICAS,
    unavailableReplicas: REPLICAS - ready,
    conditions: conditions(broken ? "False" : "True", "Available", "Progressing"),
  };
  const deployment = object("apps/v1", "Deployment", namespace, app, workload(labels, status), {
    labels,
    generation: 1,
  });
  yield deployment;
  const replicaSet = object("apps/v1", "ReplicaSet", namespace, `${app}-${hash}`, workload(podLabels), {
    labels: podLabels,
    generation: 1,
    ownerReferences: ownedBy(deployment),
  });
  yield replicaSet;
  for (const pod of range(REPLICAS).map((i) => index * REPLICAS + i)) {
    const body = {
      spec: { ...spec, nodeName: `node-${Math.floor(pod / PODS_PER_NODE)}` },
      status: podStatus(pod, `${namespace}/${database}`, app, spec.containers[0].image, broken),
    };
    yield object("v1", "Pod", namespace, `${app}-${hash}-${hex(app, 4)}${pod % REPLICAS}`, body, {
      labels: podLabels,
      ownerReferences: ownedBy(replicaSet),
    });
  }
}

function* team(index, apps, readers) {
  const namespace = `team-${index}`,
    first = index * APPS_PER_NAMESPACE,
    count = Math.min(APPS_PER_NAMESPACE, apps - first);
  yield object("v1", "Namespace", undefined, namespace, { status: { phase: "Active" } });
  yield object("v1", "ServiceAccount", namespace, "default");
  yield object("v1", "ConfigMap", namespace, "kube-root-ca.crt", { data: { "ca.crt": base64(noise("ca", 800)) } });
  for (const i of range(Math.ceil((count * REPLICAS) / PODS_PER_NODE))) {
    yield object("v1", "Node", undefined, `node-${(first * REPLICAS) / PODS_PER_NODE + i}`, {
      status: { conditions: conditions("True", "Ready") },
    });
  }
  for (const version of [1, 2, 3, 4, 5]) {
    // Helm stores base64(gzip(JSON)): 100 kB each here
    const status = version === 5 ? "deployed" : "superseded",
      files = [{ name: "blob", data: base64(noise(`${namespace}/${version}`, 74_400)) }];
    const release = base64(
      gzipSync(
        JSON.stringify({ name: "platform", namespace, version, info: { status }, chart: { files }, manifest: "" }),
      ),
    );
    yield object(
      "v1",
      "Secret",
      namespace,
      `sh.helm.release.v1.platform.v${version}`,
      { type: "helm.sh/release.v1", data: { release: base64(release) } },
      { labels: { owner: "helm", name: "platform", status, version: String(version) } },
    );
  }
  for (const i of range(count)) yield* application(first + i, first + i < readers ? "team-0" : namespace, readers);
}

async function create(send, item) {
  const { apiVersion, kind, metadata, status } = item;
  const path = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ""}/${kind.toLowerCase()}s`;
  const created = await send("POST", path, item);
  metadata.uid = created.metadata.uid;
  if (["Pod", "ReplicaSet", "Deployment"].includes(kind))
    await send("PUT", `${path}/${metadata.name}/status`, { ...created, status });
}

async function main() {
  const { values } = parseArgs({
    options: {
      pods: { type: "string" },
      readers: { type: "string", default: "0" },
      out: { type: "string" },
      kubeconfig: { type: "string" },
    },
  });
  const apps = Number(values.pods) / REPLICAS;
  if (!Number.isInteger(apps) || apps < 1 || (values.out && values.kubeconfig))
    die("usage: --pods N [[--readers N] --out FILE.json | --kubeconfig FILE]; N is a multiple of 5");
  const teams = range(Math.ceil(apps / APPS_PER_NAMESPACE)).map((i) => team(i, apps, Number(values.readers)));
  let objects = 0;
  if (values.kubeconfig) {
    // eight namespaces at a time, each in order
    const send = connect(values.kubeconfig);
    await Promise.all(
      range(8).map(async () => {
        while (teams.length)
          for (const item of teams.shift()) {
            await create(send, item);
            objects++;
          }
      }),
    );
  } else {
    const out = values.out ? openSync(values.out, "w") : undefined;
    const write = (text) => (out === undefined ? process.stdout.write(text) : writeFileSync(out, text));
    write('{"apiVersion":"v1","kind":"List","metadata":{"resourceVersion":""},"items":[');
    for (const items of teams) for (const item of items) write(`${objects++ ? "," : ""}\n${JSON.stringify(item)}`);
    write("\n]}\n");
  }
  const faults = Math.ceil(apps / 100),
    log = values.out || values.kubeconfig ? console.log : console.error;
  log(`${objects} objects, ${faults} planted faults (${faults * REPLICAS} failing pods)`);
}

main().catch((error) => die(error.message));
