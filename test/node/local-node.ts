import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { KT, launch } from "../support/api-server.ts";
import { connect } from "../tools/admin-client.mjs";

const TOOLS = fileURLToPath(new URL("../tools", import.meta.url));
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "kt-doctor");
const IMAGES = ["nginx", "redis", "postgres", "python"];
/** A busy machine takes minutes to start a pod. */
const LONGEST_WAIT = 900_000;

/** For `describeWith`. */
export const NODE_PROGRAMS = [
  ...["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubectl"],
  ...["containerd", "runc", "dnsmasq", "socat", "ip", "curl", "jq", "openssl", "busybox", "mmdebstrap"],
];

async function run(program, args, options) {
  const { code, stdout, stderr } = await launch(program, args, options).done;
  if (code !== 0) throw new Error(stderr.trim() || `${program} ended with ${code}`);
  return stdout;
}

/** A sealed one-node cluster with a real kubelet, and images of real servers. */
export class LocalNode {
  #dir = "";
  #env = {};
  #send;

  /** Resolves to the reason if this machine cannot run a node. */
  async start() {
    if (process.getuid?.() !== 0) return "a node needs root on Linux";
    this.#dir = mkdtempSync(join(tmpdir(), "kt-node-"));
    this.#env = { PATH: process.env.PATH, HOME: this.#dir, KUBECONFIG: join(this.#dir, "kubeconfig") };
    process.once("exit", this.stop);
    const { code, stderr } = await launch(join(TOOLS, "local-node"), ["start", this.#dir]).done;
    if (code !== 0) {
      const log = join(this.#dir, "log/node.log");
      const lastLine = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").at(-1) : "";
      return `the node did not start: ${stderr.trim()} ${lastLine}`;
    }
    this.#send = connect(this.#env.KUBECONFIG);
    mkdirSync(CACHE, { recursive: true });
    const archive = join(CACHE, "incidents.tar");
    await run(join(TOOLS, "local-images"), ["servers", archive, ...IMAGES]);
    await run(join(TOOLS, "local-node"), ["load", this.#dir, archive]);
    return undefined;
  }

  stop = () => {
    process.off("exit", this.stop);
    if (!this.#dir) return;
    const { status } = spawnSync(join(TOOLS, "local-node"), ["stop", this.#dir]);
    if (status === 0) rmSync(this.#dir, { recursive: true, force: true });
  };

  async create(namespace, objects) {
    const items = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }, ...objects.flat()];
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    await run("kubectl", ["-n", namespace, "create", "-f", "-"], { env: this.#env, input });
  }

  /** Runs pasted commands, such as a fix, in a POSIX shell. */
  shell(script) {
    return run("sh", ["-ec", script], { env: this.#env, cwd: this.#dir });
  }

  /** The errors and warnings of `kt doctor` that nothing explains. */
  async rootCauses(namespace) {
    const args = [KT, "doctor", "-n", namespace, "-o", "json"];
    const { stdout, stderr } = await launch(process.execPath, args, { env: this.#env }).done;
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout).findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0);
  }

  /** Waits until the statuses of the containers of the pods labelled `app` pass a test. */
  async until(namespace, app, what, passes) {
    let statuses = [];
    for (const deadline = Date.now() + LONGEST_WAIT; Date.now() < deadline; await sleep(1000)) {
      const { items } = await this.#send("GET", `/api/v1/namespaces/${namespace}/pods?labelSelector=app%3D${app}`);
      statuses = items
        .filter(({ metadata }) => !metadata.deletionTimestamp)
        .flatMap(({ status }) => status.containerStatuses ?? [{}]);
      if (statuses.length > 0 && passes(statuses)) return;
    }
    throw new Error(`${namespace}/${app} never ${what}: ${JSON.stringify(statuses)}`);
  }
}
