import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll } from "vitest";
import { connect } from "../tools/admin-client.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LOCAL_APISERVER = join(ROOT, "test/tools/local-apiserver");
/** What the server keeps for itself. CRDs stay too, since installing them is the slow part of loading a case. */
const KEPT_KEYS = /^(?!\/registry\/)|^\/registry\/(apiextensions\.|apiregistration\.|leases\/kube-system|ranges\/)/;

export const KT = join(ROOT, "dist/kt.js");
/** For `describeWith`. */
export const SERVER_PROGRAMS = ["etcd", "kube-apiserver", "kubectl", "openssl"];

/** Starts a program. `done` resolves to `{ code, signal, stdout, stderr }`, whatever the exit code. */
export function launch(program, args, { input = "", ...options } = {}) {
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  return { child, done };
}

async function outputOf({ done }) {
  const { code, stdout, stderr } = await done;
  if (code !== 0) throw new Error(stderr || `exit code ${code}`);
  return stdout;
}

/** A real kube-apiserver and etcd on loopback. Starting one takes seconds; loading a case into it, a fraction of one. */
class ApiServer {
  /** A scratch folder, removed at the end. It is also HOME for the programs that run here. */
  dir;
  /** An administrator's kubeconfig, with the context `local`. */
  kubeconfig;
  /** The environment that points kubectl and kt at this server and at nothing else. */
  env;
  /** `send(method, path, body?)`: one request as the administrator, much quicker than kubectl. */
  send;
  #loaders = [];
  #emptyRevision;
  #auditStart = 0;

  async start() {
    this.dir = mkdtempSync(join(tmpdir(), "kt-cluster-"));
    this.kubeconfig = join(this.dir, "kubeconfig");
    this.env = { PATH: process.env.PATH, HOME: this.dir, KUBECONFIG: this.kubeconfig };
    process.once("exit", this.stop);
    await outputOf(launch(LOCAL_APISERVER, ["start", this.dir]));
    this.send = connect(this.kubeconfig);
    this.#emptyRevision = Number((await this.#etcd("range", { key: "AA==" })).header.revision);
  }

  stop = () => {
    process.off("exit", this.stop);
    this.#stopLoaders();
    spawnSync(LOCAL_APISERVER, ["stop", this.dir]);
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  };

  /** Kills the API server, and resolves once it is back at the same address. */
  async restart() {
    await outputOf(launch(LOCAL_APISERVER, ["restart", this.dir]));
  }

  /** Replaces all objects by those of a case, with their statuses and logs. `crds` is a folder of real CRDs. */
  async loadCase(name, variant = "broken", { crds } = {}) {
    await this.reset();
    await this.#load(resolve(ROOT, "test/cases", name, variant), ["--serve-logs", ...(crds ? ["--crds", crds] : [])]);
  }

  /** Adds YAML text or a list of objects, with their statuses. `logs` is keyed by `namespace/pod/container`. */
  async add(manifests, { logs } = {}) {
    const folder = mkdtempSync(join(this.dir, "objects-"));
    const text = typeof manifests === "string" ? manifests : manifests.map((o) => JSON.stringify(o)).join("\n---\n");
    writeFileSync(join(folder, "objects.yaml"), `# objects\n${text}`);
    for (const [key, log] of Object.entries(logs ?? {})) {
      const file = join(folder, "logs", `${key}.log`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, log);
    }
    await this.#load(folder, logs ? ["--serve-logs"] : []);
  }

  /** Removes every object made since the start. It deletes in etcd, since no controller runs to finish a deletion. */
  async reset() {
    this.#stopLoaders();
    const everything = { key: "AA==", range_end: "AA==", keys_only: true };
    const { kvs = [] } = await this.#etcd("range", { ...everything, min_create_revision: this.#emptyRevision + 1 });
    for (const { key } of kvs) if (!KEPT_KEYS.test(atob(key))) await this.#etcd("deleterange", { key });
    this.clearAudit();
  }

  /** Resolves to kubectl's output, and rejects when it fails. */
  kubectl(args, { input } = {}) {
    return outputOf(launch("kubectl", args, { env: this.env, input }));
  }

  /** Runs pasted commands, such as a fix, in a POSIX shell. It rejects when one fails. */
  shell(script) {
    return outputOf(launch("sh", ["-ec", script], { env: this.env, cwd: this.dir }));
  }

  /** Runs the built program. It resolves to `{ code, stdout, stderr }`. */
  kt(args, { env } = {}) {
    return launch(process.execPath, [KT, ...args], { env: { ...this.env, ...env }, cwd: this.dir }).done;
  }

  /** `kt doctor -o json`. `roots` holds the errors and warnings that nothing explains. */
  async doctor(args = [], options = {}) {
    const result = await this.kt(["doctor", "-o", "json", ...args], options);
    if (result.code !== 0 && result.code !== 1) throw new Error(`kt ended with ${result.code}: ${result.stderr}`);
    const report = JSON.parse(result.stdout);
    const roots = report.findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0);
    return { ...result, report, findings: report.findings, roots };
  }

  /** The audit events of kt's requests since the last reset: `{ verb, requestURI, objectRef, user, … }`. */
  audit() {
    const lines = readFileSync(join(this.dir, "audit.log")).subarray(this.#auditStart).toString().split("\n");
    const whole = lines.slice(0, -1).filter((line) => line.startsWith('{"kind":"Event"'));
    return whole.map((line) => JSON.parse(line)).filter(({ userAgent }) => userAgent?.startsWith("kt-doctor"));
  }

  clearAudit() {
    this.#auditStart = statSync(join(this.dir, "audit.log")).size;
  }

  #load(folder, flags) {
    const args = [join(ROOT, "test/tools/load-case.mjs"), "--kubeconfig", this.kubeconfig, ...flags, folder];
    const loader = launch(process.execPath, args, { env: this.env });
    this.#loaders.push(loader.child);
    return new Promise((resolve, reject) => {
      loader.child.stdout.once("data", resolve);
      outputOf(loader).catch(reject);
    });
  }

  #stopLoaders() {
    for (const loader of this.#loaders.splice(0)) loader.kill();
  }

  async #etcd(action, request) {
    const port = readFileSync(join(this.dir, "ports"), "utf8").split(" ")[1];
    const response = await fetch(`http://127.0.0.1:${port}/v3/kv/${action}`, {
      method: "POST",
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(`etcd: ${await response.text()}`);
    return response.json();
  }
}

/** One server for the enclosing suite: `describeWith(SERVER_PROGRAMS, "…", () => { const server = useApiServer(); … })`. */
export function useApiServer() {
  const server = new ApiServer();
  beforeAll(() => server.start());
  afterAll(server.stop);
  return server;
}
