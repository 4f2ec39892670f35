import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { transform } from "esbuild";
import { fromRoot, peakMegabytes } from "./measure.mjs";

/** A frame counts as drawn when the program has written nothing more for this long. */
const QUIET_MS = 200;
const LONGEST_WAIT_MS = 180_000;

// The tests' tmux driver is a .ts file, which Node 20 cannot import by itself.
const driver = fromRoot("test/support/tmux.ts");
const define = { "import.meta.url": JSON.stringify(pathToFileURL(driver)) };
const { code } = await transform(readFileSync(driver, "utf8"), { loader: "ts", define });
export const { openTerminal } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

export async function inTerminal(command, env, use) {
  const terminal = openTerminal(command, { columns: 120, rows: 40, env });
  const close = () => terminal.close();
  process.on("exit", close);
  try {
    return await use(terminal, (wanted, interval) => terminal.waitFor(wanted, { interval, timeout: LONGEST_WAIT_MS }));
  } finally {
    process.off("exit", close);
    close();
  }
}

/** From the start of tmux until the screen shows what is wanted. */
export function timeToScreen(command, env, wanted, interval) {
  const started = performance.now();
  return inTerminal(command, env, async (terminal, waitFor) => {
    await waitFor(wanted, interval);
    return { seconds: (performance.now() - started) / 1000, megabytes: peakMegabytes(terminal.pid()) };
  });
}

/** For each key, the milliseconds to the last byte of its frame. tmux's control mode costs no process for a key. */
export async function keyLatencies(terminal, keys) {
  const socket = terminal.tmux("display-message", "-p", "#{socket_path}").trim();
  const control = spawn("tmux", ["-S", socket, "-C", "attach"], { stdio: ["pipe", "pipe", "inherit"] });
  let lastOutput = 0;
  createInterface(control.stdout).on("line", (line) => {
    if (line.startsWith("%output")) lastOutput = performance.now();
  });
  const latencies = [];
  try {
    await sleep(QUIET_MS * 2);
    for (const key of keys) {
      const sent = performance.now();
      control.stdin.write(`send-keys ${key}\n`);
      while (lastOutput < sent || performance.now() - lastOutput < QUIET_MS) {
        if (performance.now() - sent > 10_000) throw new Error(`the key ${key} drew no frame:\n${terminal.text()}`);
        await sleep(QUIET_MS / 4);
      }
      latencies.push(lastOutput - sent);
    }
  } finally {
    control.kill();
  }
  return latencies;
}
