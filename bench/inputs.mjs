// The benchmark's inputs, made once and kept in the cache.
import { execFileSync } from "node:child_process";
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CACHE, fromRoot } from "./measure.mjs";

export const PODS = 10_000;
/** One Deployment in a hundred is broken, and each has five pods. */
export const faultsAmong = (pods) => pods / 500;

const OBJECTS_IN_A_FILE = 10_000;
const quietly = { stdio: ["ignore", "ignore", "inherit"] };
export const generate = (pods, ...args) =>
  execFileSync(process.execPath, [fromRoot("test/tools/big-cluster.mjs"), "--pods", String(pods), ...args], quietly);
export const apiServer = (verb, folder) =>
  execFileSync(fromRoot("test/tools/local-apiserver"), [verb, folder], quietly);

/** Calls `make` with a temporary path, unless an earlier run has finished the job. */
export async function cached(name, make) {
  const [path, unfinished] = [join(CACHE, name), join(CACHE, `unfinished-${name}`)];
  if (existsSync(path)) return path;
  console.error(`making ${path}`);
  rmSync(unfinished, { recursive: true, force: true });
  await make(unfinished);
  renameSync(unfinished, path);
  return path;
}

export const dumpOf = (pods) => cached(`dump-${pods}.json`, (file) => generate(pods, "--out", file));

export const dumpWithReaders = (readers) =>
  cached(`readers-${readers}.json`, (file) => generate(PODS, "--readers", String(readers), "--out", file));

/** A folder of Lists, since a dump of 50,000 pods is near the longest string that Node can hold. */
export const dumpsOf = (pods) =>
  cached(`dumps-${pods}`, async (folder) => {
    const whole = `${folder}.json`;
    generate(pods, "--out", whole);
    mkdirSync(folder);
    let [items, files] = [[], 0];
    const flush = () => {
      writeFileSync(
        join(folder, `${files++}.json`),
        `{"apiVersion":"v1","kind":"List","items":[\n${items.join(",\n")}]}`,
      );
      items = [];
    };
    // The generator writes one object on each line.
    for await (const line of createInterface(createReadStream(whole))) {
      if (line.includes('"uid"')) items.push(line.replace(/,$/, ""));
      if (items.length === OBJECTS_IN_A_FILE) flush();
    }
    flush();
    rmSync(whole);
  });

/** Its last input set lacks a parameter, so the one error shows that every set was rendered. */
export const applicationSetOf = (inputSets) =>
  cached(`applicationset-${inputSets}.json`, (file) => {
    const elements = Array.from({ length: inputSets }, (_, i) => ({
      name: `App-${i}`,
      team: `team-${i % 50}`,
      tier: "web",
    }));
    delete elements.at(-1).tier;
    const template = {
      metadata: { name: "{{ .name | lower }}", labels: { team: "{{ .team }}", tier: "{{ .tier }}" } },
      spec: {
        project: "default",
        source: { repoURL: "https://git.example.com/apps.git", path: '{{ printf "%s/%s" .team .name }}' },
        destination: { server: "https://kubernetes.default.svc", namespace: "{{ .team | trunc 63 }}" },
      },
    };
    const spec = {
      goTemplate: true,
      goTemplateOptions: ["missingkey=error"],
      generators: [{ list: { elements } }],
      template,
    };
    const metadata = { namespace: "argocd", name: "apps" };
    writeFileSync(file, JSON.stringify({ apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet", metadata, spec }));
  });

/** Starts the API server that holds the pods, until this process ends. Returns the environment that leads to it. */
export async function startCluster(given) {
  const fill = (folder) => {
    apiServer("start", folder);
    try {
      generate(PODS, "--kubeconfig", join(folder, "kubeconfig"));
    } finally {
      apiServer("stop", folder);
    }
  };
  const folder = given ?? (await cached("cluster", fill));
  if (!existsSync(join(folder, "etcd"))) throw new Error(`${folder} holds no cluster`);
  if (existsSync(join(folder, "apiserver.pid")))
    throw new Error(`the cluster in ${folder} is running; stop it with test/tools/local-apiserver stop`);
  process.on("exit", () => apiServer("stop", folder));
  apiServer("start", folder);
  return { KUBECONFIG: join(folder, "kubeconfig"), HOME: CACHE };
}
