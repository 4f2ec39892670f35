// Measures the speed targets, each beside its peer, and prints a Markdown table. The method: docs/performance.md.
import { mkdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PODS, startCluster } from "./inputs.mjs";
import { CACHE, timed } from "./measure.mjs";
import { ROWS } from "./rows.mjs";

const options = { cluster: { type: "string" }, runs: { type: "string", default: "5" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1 || positionals.some((name) => !Object.hasOwn(ROWS, name))) {
  console.error(`usage: npm run bench -- [--runs N] [--cluster DIR] [${Object.keys(ROWS).join("|")}]...`);
  process.exit(2);
}

/** Started on first use. A server that has just started still fills its caches, so one untimed list goes first. */
async function warmCluster() {
  const env = await startCluster(values.cluster && resolve(values.cluster));
  const { stdout } = await timed(["kubectl", "get", "pods", "-A", "--no-headers"], { env });
  if (stdout.trimEnd().split("\n").length !== PODS) throw new Error(`the cluster does not hold ${PODS} pods`);
  return env;
}
let starting;
const cluster = () => (starting ??= warmCluster());

process.on("SIGINT", () => process.exit(130));
mkdirSync(CACHE, { recursive: true });
const load = loadavg()[0].toFixed(1);
const lines = ["| work | kt | peer | target | result |", "| --- | --- | --- | --- | --- |"];
for (const [name, measure] of Object.entries(ROWS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.error(`measuring ${name}`);
  try {
    for (const { work, ours, peer, target, met } of await measure({ runs, cluster }))
      lines.push(`| ${work} | ${ours} | ${peer} | ${target} | ${met ? "met" : "**missed**"} |`);
  } catch (error) {
    console.error(error.message);
    lines.push(`| ${name} | | | | **not measured** |`);
    process.exitCode = 1;
  }
}
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(
  `${lines.join("\n")}\n\n${machine}; Node ${process.versions.node}; runs: ${runs}; load at the start: ${load}.`,
);
