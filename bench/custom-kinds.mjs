// What hundreds of CRDs add to a diagnosis, over a link with delay.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { connect } from "../test/tools/admin-client.mjs";
import { behindDelay, DELAY_MS } from "./delay.mjs";
import { apiServer, cached, faultsAmong, generate, startCluster } from "./inputs.mjs";
import { cost, count, KT, medians, time, timedDoctor } from "./measure.mjs";
import { inTerminal, timeToScreen } from "./terminal.mjs";

const [PODS, KINDS, KINDS_WITH_OBJECTS, OBJECTS, FAILING] = [1000, 300, 50, 5000, 5];
/** The screen is looked at this often, so a smaller difference cannot be told. */
const LOOK_MS = 50;
/** A server that has just started spends this long on the schemas of its CRDs, on the cores that `kt` runs on. */
const SETTLE_MS = 20_000;
const groupOf = (kind) => `operator${kind % 30}.example.com`;

function definitionOf(kind) {
  const [group, plural] = [groupOf(kind), `gadget${kind}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  const names = { kind: `Gadget${kind}`, plural };
  return { metadata: { name: `${plural}.${group}` }, spec: { group, scope: "Namespaced", names, versions } };
}

/** About 1.5 kB as served, with a Secret's key, a typed reference and a container. */
function objectOf(index) {
  const kind = index % KINDS_WITH_OBJECTS;
  const condition = (type, holds) => ({
    type,
    status: holds ? "True" : "False",
    reason: holds ? "Reconciled" : "ReconcileError",
    message: holds ? "The resource is up to date" : `quota ${index} is used up`,
    lastTransitionTime: "2026-01-01T00:00:00Z",
  });
  const env = Array.from({ length: 6 }, (_, number) => ({ name: `SETTING_${number}`, value: `value-${index}` }));
  const spec = {
    tokenSecretRef: { name: "gadgets", key: "token" },
    parentRef: { kind: "Gadget0", name: "gadget-0" },
    template: { spec: { containers: [{ name: "main", image: "images.example.com/gadget:1", env }] } },
  };
  const status = { conditions: [condition("Ready", index % (OBJECTS / FAILING) !== 1), condition("Synced", true)] };
  const body = { apiVersion: `${groupOf(kind)}/v1`, kind: `Gadget${kind}`, metadata: { name: `gadget-${index}` } };
  return [`/apis/${groupOf(kind)}/v1/namespaces/default/gadget${kind}s`, { ...body, spec, status }];
}

async function addCustomResources(send) {
  const limit = pLimit(8);
  const each = (length, work) => Promise.all(Array.from({ length }, (_, index) => limit(work, index)));
  await each(KINDS, (kind) =>
    send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definitionOf(kind)),
  );
  await send("POST", "/api/v1/namespaces/default/secrets", {
    metadata: { name: "gadgets" },
    stringData: { token: "t0k3n" },
  });
  await sleep(5000); // A new CRD takes a moment to be served.
  await each(OBJECTS, (index) => send("POST", ...objectOf(index)));
}

function clusterFolder(name, addMore) {
  return cached(name, async (folder) => {
    apiServer("start", folder);
    try {
      generate(PODS, "--kubeconfig", join(folder, "kubeconfig"));
      await addMore?.(connect(join(folder, "kubeconfig")));
    } finally {
      apiServer("stop", folder);
    }
  });
}

export async function customKinds({ runs }) {
  const folders = [
    await clusterFolder("cluster-with-crds", addCustomResources),
    await clusterFolder("cluster-without-crds"),
  ];
  const [many, none] = await Promise.all(folders.map(async (folder) => behindDelay(await startCluster(folder))));
  const faults = faultsAmong(PODS);
  const wholes = [() => timedDoctor([], faults + FAILING, many.env), () => timedDoctor([], faults, none.env)];
  // A server that has just started fills a kind's cache when it is first asked, and declines meanwhile.
  for (const whole of wholes) await whole().catch(() => {});
  await sleep(SETTLE_MS);
  const [whole, bareWhole] = await medians(runs, ...wholes);
  const firstProblem =
    ({ env }) =>
    () =>
      timeToScreen([...KT, "doctor"], env, /db-password/, LOOK_MS);
  const [first, bareFirst] = await medians(runs, firstProblem(many), firstProblem(none));
  const watches = await inTerminal([...KT, "doctor"], many.env, async (_, waitFor) => {
    await waitFor("watching", 200);
    await sleep(3000);
    return many.watches;
  });
  for (const folder of folders) apiServer("stop", folder);
  return [
    {
      work: `${count(PODS)} pods, ${KINDS} CRDs and ${count(OBJECTS)} custom objects, ${DELAY_MS} ms away`,
      ours: cost(whole),
      peer: `without the CRDs: ${cost(bareWhole)}`,
      target: "3 s and 100 MB more",
      met: whole.seconds <= bareWhole.seconds + 3 && whole.megabytes <= bareWhole.megabytes + 100,
    },
    {
      work: "first problem on screen there",
      ours: time(first),
      peer: `without the CRDs: ${time(bareFirst)}`,
      target: `no later, to within ${LOOK_MS * 2} ms`,
      met: first.seconds <= bareFirst.seconds + (LOOK_MS * 2) / 1000,
    },
    { work: "watches that the UI holds there", ours: String(watches), peer: "", target: "128", met: watches <= 128 },
  ];
}
