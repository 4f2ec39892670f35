#!/usr/bin/env node
// Loads a case (format: ../cases/README.md) into a loopback API server (./local-apiserver), then prints `ready`.
//   load-case.mjs --kubeconfig FILE [--serve-logs] [--crds DIR] CASE_DIR/broken
// --serve-logs stays running as a stand-in kubelet, so that `kubectl logs [--previous]` shows the case's logs.
// --crds names a folder of real CRDs. Any other kind that the server lacks gets a CRD that accepts every field.
// Needs kubectl and openssl on PATH. The server sets every creation time to now.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { connect } from "./admin-client.mjs";

const LOOPBACK = "127.0.0.1";
const USAGE = "usage: load-case.mjs --kubeconfig FILE [--serve-logs] [--crds DIR] CASE_DIR/broken";
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const endpoints = new Map();
let kubeconfig;
let send;

const kubectl = (args, input) =>
  execFileSync("kubectl", ["--kubeconfig", kubeconfig, ...args], { input, encoding: "utf8", maxBuffer: 1 << 28 });
const read = (file) => readFileSync(file, "utf8");
const yamlFiles = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => /\.ya?ml$/.test(name))
    .map((name) => join(dir, name))
    .sort();
const keyOf = (kind, namespace, name) => `${kind}/${namespace ?? ""}/${name}`;
const keyOfObject = ({ kind, metadata }) => keyOf(kind, metadata.namespace, metadata.name);
const unless = (status) => (error) => (error.status === status ? undefined : Promise.reject(error));

/** An empty local patch turns YAML into JSON without asking the server, which may not know the kinds yet. */
const parseYaml = (text) =>
  kubectl(["patch", "--local", "--type=merge", "--patch={}", "-o", "json", "-f", "-"], text)
    .split(/^(?=\{)/m)
    .filter(Boolean)
    .map((json) => JSON.parse(json))
    .flatMap((document) => document.items ?? [document]);

function readCase(dir) {
  const caseFile = join(dir, "..", "case.json");
  if (existsSync(caseFile) && JSON.parse(read(caseFile)).input === "kustomize")
    return parseYaml(kubectl(["kustomize", dir]));
  return parseYaml(yamlFiles(dir).map(read).join("\n---\n"));
}

/** Where a kind is served, and whether it has a status subresource. Undefined when it is not served. */
async function endpointOf({ apiVersion, kind }) {
  const key = `${apiVersion}/${kind}`;
  if (!endpoints.has(key)) {
    const root = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const { resources = [] } = (await send("GET", root).catch(unless(404))) ?? {};
    const resource = resources.find((candidate) => candidate.kind === kind && !candidate.name.includes("/"));
    if (!resource) return undefined;
    const hasStatus = resources.some(({ name }) => name === `${resource.name}/status`);
    endpoints.set(key, { root, plural: resource.name, namespaced: resource.namespaced, hasStatus });
  }
  return endpoints.get(key);
}

function pluralOf(kind) {
  const word = kind.toLowerCase();
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

/** Makes the server accept an object's kind and version, whatever its fields. */
async function installPermissiveCrd({ apiVersion, kind, metadata }) {
  const [group, name] = apiVersion.split("/");
  const plural = pluralOf(kind);
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const version = { name, served: true, storage: true, schema, subresources: { status: {} } };
  const path = `${CRDS}/${plural}.${group}`;
  const installed = await send("GET", path).catch(unless(404));
  if (installed)
    return send("PATCH", path, { spec: { versions: [...installed.spec.versions, { ...version, storage: false }] } });
  const scope = metadata.namespace ? "Namespaced" : "Cluster";
  return send("POST", CRDS, {
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved" } },
    spec: { group, scope, names: { kind, plural }, versions: [version] },
  });
}

async function installCrds(objects, folder) {
  const groups = new Set(objects.map(({ apiVersion }) => apiVersion.split("/")[0]));
  const isUsed = (text) => [...text.matchAll(/^ {2}group: (\S+)$/gm)].some(([, group]) => groups.has(group));
  const texts = folder ? yamlFiles(folder).map(read).filter(isUsed) : [];
  const given = texts.length > 0 ? parseYaml(texts.join("\n---\n")) : [];
  const real = [...given, ...objects].filter(({ kind }) => kind === "CustomResourceDefinition");
  for (const crd of real) await send("POST", CRDS, crd).catch(unless(409));

  const samples = [...new Map(objects.map((object) => [`${object.apiVersion}/${object.kind}`, object])).values()];
  for (const sample of samples) {
    const isReal = real.some(({ spec }) => spec.names.kind === sample.kind && sample.apiVersion.startsWith(spec.group));
    if (!isReal && !(await endpointOf(sample))) await installPermissiveCrd(sample);
  }
  for (const sample of samples)
    for (let tries = 1; !(await endpointOf(sample)); tries++) {
      if (tries === 300) throw new Error(`the server does not serve ${sample.kind} in ${sample.apiVersion}`);
      await sleep(100);
    }
}

async function createNamespaces(objects) {
  const declared = objects.filter(({ kind }) => kind === "Namespace").map(({ metadata }) => metadata);
  const names = [...declared.map(({ name }) => name), ...objects.map(({ metadata }) => metadata.namespace)];
  for (const name of new Set(names.filter(Boolean))) {
    const { labels, annotations } = declared.find((metadata) => metadata.name === name) ?? {};
    const body = { metadata: { name, labels, annotations } };
    const created = await send("POST", "/api/v1/namespaces", body).catch(unless(409));
    if (!created) await send("PATCH", `/api/v1/namespaces/${name}`, body);
  }
}

/** Creates one object, then its status. `generation` restarts at 1, so observedGeneration moves with it: stale stays stale. */
async function create(object) {
  const { root, plural, namespaced, hasStatus } = await endpointOf(object);
  const { uid, resourceVersion, managedFields, generation = 1, ...metadata } = object.metadata;
  const path = `${root}${namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : ""}/${plural}`;
  const stored = await send("POST", path, { ...object, metadata });
  if (!hasStatus || !object.status) return stored;
  const rebase = (key, value) => (key === "observedGeneration" ? Math.max(0, value - generation + 1) : value);
  const status = { ...stored.status, ...JSON.parse(JSON.stringify(object.status), rebase) };
  return send("PUT", `${path}/${metadata.name}/status`, { ...stored, status });
}

/** Creates each object after those that it points at, with the uids that the server gave them. */
async function createOwnersFirst(objects) {
  const byKey = new Map(objects.map((object) => [keyOfObject(object), object]));
  const uids = new Map();
  const visit = async (object) => {
    if (uids.has(object)) return uids.get(object);
    uids.set(object, undefined); // ends a cycle of owners
    for (const ref of [...(object.metadata.ownerReferences ?? []), object.involvedObject].filter(Boolean)) {
      const namespace = ref.namespace ?? object.metadata.namespace;
      const target = byKey.get(keyOf(ref.kind, namespace, ref.name)) ?? byKey.get(keyOf(ref.kind, "", ref.name));
      if (target) ref.uid = (await visit(target)) ?? ref.uid;
    }
    return uids.set(object, (await create(object)).metadata.uid).get(object);
  };
  for (const object of objects) await visit(object);
}

/** Answers GET /containerLogs/NAMESPACE/POD/CONTAINER, refusing in a kubelet's words where a kubelet would. */
function answerLogs(dir, pods, request, response) {
  const { pathname, searchParams: query } = new URL(request.url, `https://${LOOPBACK}`);
  const [, route, namespace, name, container] = pathname.split("/");
  const pod = pods.find((candidate) => keyOfObject(candidate) === keyOf("Pod", namespace, name));
  const statuses = [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])];
  const status = statuses.find((candidate) => candidate.name === container);
  const refuse = (code, message) => response.writeHead(code).end(message);
  const subject = `container "${container}" in pod "${name}"`;
  if (route !== "containerLogs" || !pod) return refuse(404, "not found");
  if (!status) return refuse(400, `${subject} is not available`);
  if (!status.lastState?.terminated) {
    if (query.get("previous") === "true") return refuse(400, `previous terminated ${subject} not found`);
    if (status.state?.waiting) return refuse(400, `${subject} is waiting to start: ${status.state.waiting.reason}`);
  }
  const file = join(dir, "logs", namespace, name, `${container}.log`);
  let lines = existsSync(file) ? (read(file).match(/[^\n]*\n|[^\n]+/g) ?? []) : [];
  if (query.has("tailLines")) lines = lines.slice(Math.max(0, lines.length - Number(query.get("tailLines"))));
  if (query.get("timestamps") === "true") lines = lines.map((line) => `${new Date().toISOString()} ${line}`);
  response.end(Buffer.from(lines.join("")).subarray(0, Number(query.get("limitBytes") ?? Infinity)));
}

/** Starts the stand-in kubelet, assigns the pods to it, and returns the Nodes that lead the API server there. */
async function startKubelet(dir, pods) {
  const newCertificate =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=kubelet -keyout - -out -";
  const pem = execFileSync("openssl", newCertificate.split(" "), { stdio: "pipe" });
  const server = createServer({ key: pem, cert: pem }, (request, response) => answerLogs(dir, pods, request, response));
  await once(server.listen(0, LOOPBACK), "listening");
  const isUnschedulable = (pod) =>
    pod.status?.conditions?.some(({ type, status }) => type === "PodScheduled" && status === "False");
  const names = new Set(pods.filter((pod) => !isUnschedulable(pod)).map((pod) => (pod.spec.nodeName ??= "node-1")));
  const status = {
    addresses: [{ type: "InternalIP", address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: server.address().port } },
    conditions: [{ type: "Ready", status: "True" }],
  };
  return [...names].map((name) => ({ apiVersion: "v1", kind: "Node", metadata: { name }, status }));
}

try {
  const options = { kubeconfig: { type: "string" }, "serve-logs": { type: "boolean" }, crds: { type: "string" } };
  const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
  if (!flags.kubeconfig || positionals.length !== 1) throw new Error(USAGE);
  kubeconfig = flags.kubeconfig;
  send = connect(kubeconfig);
  const dir = resolve(positionals[0]);
  const objects = readCase(dir);
  await installCrds(objects, flags.crds);
  await createNamespaces(objects);
  const pods = objects.filter(({ kind }) => kind === "Pod");
  const nodes = flags["serve-logs"] && pods.length > 0 ? await startKubelet(dir, pods) : [];
  const rest = objects.filter(({ kind }) => kind !== "Namespace" && kind !== "CustomResourceDefinition");
  await createOwnersFirst([...nodes, ...rest]);
  console.log("ready");
} catch (error) {
  console.error(`load-case: ${error.message.split("\n")[0]}`);
  process.exit(1);
}
