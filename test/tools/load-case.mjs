#!/usr/bin/env node
// Loads a case (format: ../cases/README.md) into a fresh loopback API server (./local-apiserver), then prints `ready`.
//   load-case.mjs --kubeconfig FILE [--serve-logs] CASE_DIR/broken
// --serve-logs stays running as a stand-in kubelet, so that `kubectl logs [--previous]` shows the case's logs.
// Needs kubectl and openssl on PATH. The server drops unknown fields with a warning, and sets every creation time to now.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const LOOPBACK = "127.0.0.1";
const UPSTREAM = fileURLToPath(new URL("../upstream", import.meta.url));
const USAGE = "usage: load-case.mjs --kubeconfig FILE [--serve-logs] CASE_DIR/broken";
const discovery = {};
let kubeconfig;

const kubectl = (args, input) =>
  execFileSync("kubectl", ["--kubeconfig", kubeconfig, ...args], { input, encoding: "utf8", maxBuffer: 1 << 28 });
const read = (file) => readFileSync(file, "utf8");
const yamlFiles = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => /\.ya?ml$/.test(name))
    .map((name) => join(dir, name));
const keyOf = (kind, namespace, name) => `${kind}/${namespace ?? ""}/${name}`;
const keyOfObject = ({ kind, metadata }) => keyOf(kind, metadata.namespace, metadata.name);

/** kubectl prints one indented JSON document for each object, or a List of them. */
const parseObjects = (text) =>
  text
    .split(/^(?=\{)/m)
    .filter(Boolean)
    .map((json) => JSON.parse(json))
    .flatMap((o) => o.items ?? [o]);

/** An empty local patch turns YAML into JSON without asking the server, which may not know the kinds yet. */
const parseYaml = (text) =>
  parseObjects(kubectl(["patch", "--local", "--type=merge", "--patch={}", "-o", "json", "-f", "-"], text));

/** Raw, because a plain `kubectl create` or `replace` rewrites the last-applied annotation, which some cases need as evidence. */
const send = (verb, path, object) => JSON.parse(kubectl([verb, "--raw", path, "-f", "-"], JSON.stringify(object)));

/** The path of an object's collection, and whether its kind has a status subresource. */
function endpointOf({ apiVersion, kind, metadata }) {
  const root = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  discovery[root] ??= JSON.parse(kubectl(["get", "--raw", root])).resources;
  const resources = discovery[root];
  const resource = resources.find((candidate) => candidate.kind === kind && !candidate.name.includes("/"));
  if (!resource) throw new Error(`the server has no kind ${kind} in ${apiVersion}`);
  const scope = resource.namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : "";
  return {
    path: `${root}${scope}/${resource.name}`,
    hasStatus: resources.some(({ name }) => name === `${resource.name}/status`),
  };
}

function requireLoopback() {
  const { server, "proxy-url": proxy } = JSON.parse(kubectl(["config", "view", "--minify", "-o", "json"])).clusters[0]
    .cluster;
  if (proxy || new URL(server).hostname !== LOOPBACK)
    throw new Error(`refusing ${server}: the server must be ${LOOPBACK}, with no proxy`);
}

function readCase(dir) {
  const caseFile = join(dir, "..", "case.json");
  if (existsSync(caseFile) && JSON.parse(read(caseFile)).input === "kustomize")
    return parseYaml(kubectl(["kustomize", dir]));
  return parseYaml(yamlFiles(dir).sort().map(read).join("\n---\n"));
}

/** Installs every CRD of each system that the case uses, as that system's own installer would. */
function installCrds(objects) {
  const groups = new Set(objects.map((object) => object.apiVersion.split("/")[0]));
  const isUsed = (file) => [...read(file).matchAll(/^ {2}group: (\S+)$/gm)].some(([, group]) => groups.has(group));
  const systems = readdirSync(UPSTREAM)
    .map((system) => join(UPSTREAM, system, "crds"))
    .filter(existsSync)
    .map(yamlFiles);
  const files = systems
    .filter((crds) => crds.some(isUsed))
    .flat()
    .flatMap((file) => ["-f", file]);
  if (files.length === 0) return;
  kubectl(["apply", "--server-side", ...files]);
  // Polled, because `kubectl wait` fails on a CRD that has no conditions yet.
  const isEstablished = (crd) =>
    crd.status.conditions?.some(({ type, status }) => type === "Established" && status === "True");
  for (let tries = 1; !parseObjects(kubectl(["get", "crd", "-o", "json"])).every(isEstablished); tries++) {
    if (tries === 100) throw new Error("the CRDs were not established");
  }
  kubectl(["api-resources"]); // refreshes the discovery cache, which k9s shares and would otherwise find without the new kinds
}

function createNamespaces(objects) {
  const declared = objects.filter((object) => object.kind === "Namespace");
  const names = new Set([
    ...declared.map((o) => o.metadata.name),
    ...objects.map((o) => o.metadata.namespace).filter(Boolean),
  ]);
  const describe = (name) => {
    const { labels, annotations } = declared.find((object) => object.metadata.name === name)?.metadata ?? {};
    return { apiVersion: "v1", kind: "Namespace", metadata: { name, labels, annotations } };
  };
  if (names.size > 0)
    kubectl(["apply", "--server-side", "-f", "-"], [...names].map((name) => JSON.stringify(describe(name))).join("\n"));
}

/** Creates one object, then its status. `generation` restarts at 1, so observedGeneration moves with it: stale stays stale. */
function create(object) {
  const { path, hasStatus } = endpointOf(object);
  const { uid, resourceVersion, managedFields, generation = 1, ...metadata } = object.metadata;
  const stored = send("create", path, { ...object, metadata });
  if (!hasStatus || !object.status) return stored;
  const rebase = (key, value) => (key === "observedGeneration" ? Math.max(0, value - generation + 1) : value);
  const status = { ...stored.status, ...JSON.parse(JSON.stringify(object.status), rebase) };
  return send("replace", `${path}/${metadata.name}/status`, { ...stored, status });
}

/** Creates each object after those that it points at, with the uids that the server gave them. */
function createOwnersFirst(objects) {
  const byKey = new Map(objects.map((object) => [keyOfObject(object), object]));
  const uids = new Map();
  const visit = (object) => {
    if (uids.has(object)) return uids.get(object);
    uids.set(object, undefined); // ends a cycle of owners
    for (const ref of [...(object.metadata.ownerReferences ?? []), object.involvedObject].filter(Boolean)) {
      const namespace = ref.namespace ?? object.metadata.namespace;
      const target = byKey.get(keyOf(ref.kind, namespace, ref.name)) ?? byKey.get(keyOf(ref.kind, "", ref.name));
      if (target) ref.uid = visit(target) ?? ref.uid;
    }
    return uids.set(object, create(object).metadata.uid).get(object);
  };
  objects.forEach(visit);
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
  const newCertificate = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stand-in-kubelet -keyout - -out -".split(
    " ",
  );
  const pem = execFileSync("openssl", newCertificate, { stdio: "pipe" });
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
  const options = { kubeconfig: { type: "string" }, "serve-logs": { type: "boolean" } };
  const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
  if (!flags.kubeconfig || positionals.length !== 1) throw new Error(USAGE);
  kubeconfig = flags.kubeconfig;
  requireLoopback();
  const dir = resolve(positionals[0]);
  const objects = readCase(dir);
  installCrds(objects);
  createNamespaces(objects);
  const nodes = flags["serve-logs"]
    ? await startKubelet(
        dir,
        objects.filter((object) => object.kind === "Pod"),
      )
    : [];
  createOwnersFirst([...nodes, ...objects.filter((object) => object.kind !== "Namespace")]);
  console.log("ready");
} catch (error) {
  console.error(`load-case: ${error.message.split("\n")[0]}`); // kubectl has already printed its own reason
  process.exit(1);
}
