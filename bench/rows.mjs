// Each function measures one or more rows of the table: `{ work, ours, peer, target, met }`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { charts } from "./charts.mjs";
import { customKinds } from "./custom-kinds.mjs";
import { behindDelay, DELAY_MS } from "./delay.mjs";
import { manyFaults } from "./growth.mjs";
import { applicationSetOf, dumpOf, dumpsOf, dumpWithReaders, faultsAmong, PODS } from "./inputs.mjs";
import { pastLimits } from "./limits.mjs";
import { CACHE, cost, count, cpuSeconds, KT, medians, percentile, time, timed, timedDoctor } from "./measure.mjs";
import { repository, repositoryOf } from "./repository.mjs";
import { inTerminal, keyLatencies, timeToScreen } from "./terminal.mjs";

const FAULTS = faultsAmong(PODS);
/** V8 compacts the heap once, some time after loading. A shorter window holds that second of work only by chance. */
const IDLE_SECONDS = 180;
const READERS = 500;
const times = (ours, theirs) => `${(ours / theirs).toFixed(2)}×`;
const repeat = (items, rounds) => Array.from({ length: rounds }, () => items).flat();

async function demo({ runs }) {
  const isFull = (screen) => /\d+ problems?/.test(screen) && screen.includes("q quit");
  const [ours, bare] = await medians(
    runs * 3,
    () => timeToScreen([...KT, "doctor", "--demo"], {}, isFull, 15),
    () => timeToScreen([process.execPath, "-e", "console.log('up'); setTimeout(() => {}, 1e5)"], {}, "up", 15),
  );
  const work = "the demo's first full screen";
  return [{ work, ours: time(ours), peer: `bare Node: ${time(bare)}`, target: "0.8 s", met: ours.seconds <= 0.8 }];
}

async function whole({ runs, cluster }) {
  const beside = (env) =>
    medians(
      runs,
      () => timedDoctor([], FAULTS, env),
      () => timed(["kubectl", "get", "pods", "-A"], { env }),
    );
  const env = await cluster();
  const [ours, kubectl] = await beside(env);
  const [oursDelayed, kubectlDelayed] = await beside((await behindDelay(env)).env);
  return [
    {
      work: `whole diagnosis of ${count(PODS)} pods with ${FAULTS} faults`,
      ours: `${cost(ours)} (${times(ours.seconds, kubectl.seconds)})`,
      peer: `\`kubectl get pods -A\`: ${cost(kubectl)}`,
      target: "0.6× its time; under 300 MB",
      met: ours.seconds <= kubectl.seconds * 0.6 && ours.megabytes < 300,
    },
    {
      work: `the same, ${DELAY_MS} ms away`,
      ours: `${time(oursDelayed)} (${times(oursDelayed.seconds, kubectlDelayed.seconds)})`,
      peer: `kubectl: ${time(kubectlDelayed)}`,
      target: "no slower",
      met: oursDelayed.seconds <= kubectlDelayed.seconds,
    },
  ];
}

async function first({ runs, cluster }) {
  const env = await cluster();
  const K9S_CONFIG_DIR = join(CACHE, "k9s");
  mkdirSync(K9S_CONFIG_DIR, { recursive: true });
  writeFileSync(join(K9S_CONFIG_DIR, "config.yaml"), "k9s: {skipLatestRevCheck: true}\n");
  const k9sCommand = ["k9s", "--all-namespaces", "--command", "pods", "--readonly", "--splashless"];
  const [ours, k9s] = await medians(
    runs,
    () => timeToScreen([...KT, "doctor"], env, /db-password/, 50),
    () => timeToScreen(k9sCommand, { ...env, K9S_CONFIG_DIR }, /app-\d+-/, 50),
  );
  return [
    {
      work: "first problem on screen there, with its cause",
      ours: `${time(ours)} (${times(ours.seconds, k9s.seconds)})`,
      peer: `k9s to its first rows: ${cost(k9s)}`,
      target: "a tenth of k9s",
      met: ours.seconds <= k9s.seconds / 10,
    },
  ];
}

async function focus({ runs, cluster }) {
  const env = await cluster();
  const object = ["deploy/app-100", "-n", "team-5"];
  const [ours, kubectl] = await medians(
    runs * 3,
    () => timedDoctor(object, 1, env),
    () => timed(["kubectl", "get", ...object], { env }),
  );
  return [
    {
      work: "`kt doctor deploy/NAME -n NS` there",
      ours: `${time(ours)} (${times(ours.seconds, kubectl.seconds)})`,
      peer: `\`kubectl get\` of it: ${time(kubectl)}`,
      target: "5× its time",
      met: ours.seconds <= kubectl.seconds * 5,
    },
  ];
}

async function ui({ cluster }) {
  return inTerminal([...KT, "doctor"], await cluster(), async (terminal, waitFor) => {
    await waitFor((screen) => screen.includes("watching") && screen.includes(`${FAULTS} problems`), 500);
    await sleep(15_000); // The garbage of loading is collected meanwhile.
    const before = cpuSeconds(terminal.pid());
    await sleep(IDLE_SECONDS * 1000);
    const idle = ((cpuSeconds(terminal.pid()) - before) / IDLE_SECONDS) * 100;

    const moves = repeat([...repeat(["j"], 10), ...repeat(["k"], 10)], 3);
    const inList = await keyLatencies(terminal, moves);
    await keyLatencies(terminal, ["g"]);
    const inGraph = await keyLatencies(terminal, repeat(["j", "j", "k", "k"], 10));
    const key = percentile([...inList, ...inGraph], 0.95);

    await keyLatencies(terminal, ["Escape"]);
    terminal.type(":");
    await waitFor((screen) => !screen.includes("q quit"), 100);
    await waitFor((screen) => !screen.includes("indexing"), 200);
    const typed = ["app-1234-db", "team-77", "password"].flatMap((word) => [
      ...word,
      ...repeat(["BSpace"], word.length),
    ]);
    const search = percentile(await keyLatencies(terminal, typed), 0.95);
    terminal.type("app-1234");
    await waitFor(/\d match/, 100);

    const row = (work, figure, unit, limit) => {
      const ours = `${figure.toFixed(unit === "%" ? 1 : 0)} ${unit}`;
      return { work, ours, peer: "", target: `${limit} ${unit}`, met: figure <= limit };
    };
    return [
      row("a key to the screen there, at 120×40 (95th percentile)", key, "ms", 50),
      row("a search key to its results (95th percentile)", search, "ms", 100),
      row("an idle UI's share of a core", idle, "%", 2),
    ];
  });
}

/** The first key builds the graph and finds the readers. The last makes their Secret the centre. */
async function readers({ runs }) {
  const command = [...KT, "doctor", "--complete", "-f", await dumpWithReaders(READERS)];
  const open = () =>
    inTerminal(command, {}, async (terminal, waitFor) => {
      await waitFor(/\d problems(?! so far)[\s\S]*team-0\/app-0/, 500);
      await sleep(5000); // The garbage of loading is collected meanwhile.
      const latencies = await keyLatencies(terminal, ["g", "Left", "Up", "Enter"]);
      await waitFor(new RegExp(`Graph · Secret team-0/app-0-db[\\s\\S]*${READERS} readers`), 100);
      return { seconds: Math.max(...latencies) / 1000 };
    });
  const [{ seconds }] = await medians(runs, open);
  const work = `the graph of a Secret with ${READERS} readers, among ${count(PODS)} pods`;
  return [{ work, ours: `${(seconds * 1000).toFixed(0)} ms`, peer: "", target: "200 ms", met: seconds <= 0.2 }];
}

async function dump({ runs }) {
  const file = await dumpOf(PODS);
  const pairs = [];
  for (let run = 0; run < runs; run++) {
    const ours = await timedDoctor(["--complete", "-f", file], FAULTS);
    const bare = await timed([process.execPath, "-e", "JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))", file]);
    pairs.push({ ours, bare, ratio: ours.seconds / bare.seconds });
  }
  const { ours, bare, ratio } = pairs.sort((a, b) => a.ratio - b.ratio).at(-1);
  return [
    {
      work: `${count(PODS)} pods from a JSON dump, in the worst run`,
      ours: `${cost(ours)} (${ratio.toFixed(2)}×; best ${pairs[0].ratio.toFixed(2)}×)`,
      peer: `bare \`JSON.parse\`: ${cost(bare)}`,
      target: "3× its time",
      met: ratio <= 3,
    },
  ];
}

async function growth(runs, work, diagnose, size) {
  const [large, small] = await medians(runs, await diagnose(size), await diagnose(size / 10));
  return [
    {
      work,
      ours: `${cost(large)} (${times(large.seconds, small.seconds)}, ${times(large.megabytes, small.megabytes)})`,
      peer: `a tenth the size: ${cost(small)}`,
      target: "11× its time and memory",
      met: large.seconds <= small.seconds * 11 && large.megabytes <= small.megabytes * 11,
    },
  ];
}

function manyPods({ runs }) {
  const diagnose = async (pods) => {
    const folder = await dumpsOf(pods);
    return () => timedDoctor(["--complete", "-f", folder], faultsAmong(pods));
  };
  return growth(runs, "50,000 pods from dumps", diagnose, 50_000);
}

function manyInputSets({ runs }) {
  const diagnose = async (inputSets) => {
    const file = await applicationSetOf(inputSets);
    return () => timedDoctor(["-f", file], 1);
  };
  return growth(runs, "an ApplicationSet of 2,000 input sets", diagnose, 2000);
}

function manyOverlays({ runs }) {
  const diagnose = async (apps) => {
    const cwd = await repositoryOf(apps);
    return () => timedDoctor(["-f", "."], 2, {}, { cwd });
  };
  return growth(runs, "100 kustomize overlays", diagnose, 50);
}

/** Those that need no server come first, so that an idle one does not take their memory or time. */
export const ROWS = {
  demo,
  dump,
  readers,
  pods: manyPods,
  applicationset: manyInputSets,
  charts,
  faults: manyFaults,
  repository,
  overlays: manyOverlays,
  limits: pastLimits,
  crds: customKinds,
  whole,
  first,
  focus,
  ui,
};
