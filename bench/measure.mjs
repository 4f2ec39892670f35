import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const CACHE = fromRoot(".cache/bench");
export const KT = [process.execPath, fromRoot("dist/kt.js")];

/** Runs a command to its end under GNU time. It resolves to `{ seconds, cpuSeconds, megabytes, stdout }`. */
export async function timed(command, { env = {}, expectedCode = 0, cwd, input } = {}) {
  const started = performance.now();
  const child = spawn("time", ["--quiet", "--format", "%M %U %S", ...command], {
    env: { PATH: process.env.PATH, HOME: CACHE, KUBECONFIG: `${CACHE}/no-kubeconfig`, ...env },
    cwd,
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
  });
  child.stdin?.end(input);
  const textOf = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, [code]] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    once(child, "close"),
  ]);
  const seconds = (performance.now() - started) / 1000;
  if (code !== expectedCode) throw new Error(`${command.join(" ")} ended with ${code}: ${stderr.slice(0, 500)}`);
  const [kilobytes, user, system] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024, stdout };
}

/** A timed `kt doctor -o json`. A quick wrong answer counts for nothing, so the number of errors must be exact. */
export async function timedDoctor(args, errors, env, options) {
  const result = await timed([...KT, "doctor", "-o", "json", ...args], {
    ...options,
    env,
    expectedCode: errors > 0 ? 1 : 0,
  });
  const { summary } = JSON.parse(result.stdout);
  if (summary.errors !== errors || summary.warnings !== 0)
    throw new Error(`expected ${errors} errors and no warning, got ${JSON.stringify(summary)}`);
  return { ...result, objects: summary.objects };
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/** Runs the contestants in turn, so that a busy moment hits them alike, and returns the medians of each. */
export async function medians(runs, ...contestants) {
  const results = contestants.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, contestant] of contestants.entries()) results[index].push(await contestant());
  return results.map((all) => {
    const figures = Object.keys(all[0]).filter((name) => typeof all[0][name] === "number");
    const median = (name) =>
      percentile(
        all.map((result) => result[name]),
        0.5,
      );
    return Object.fromEntries(figures.map((name) => [name, median(name)]));
  });
}

export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export function cpuSeconds(pid) {
  const TICKS_IN_A_SECOND = 100;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_IN_A_SECOND;
}

export const count = (number) => Math.round(number).toLocaleString("en-US");
export const time = ({ seconds }) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const cost = (result) => `${time(result)}, ${count(result.megabytes)} MB`;
