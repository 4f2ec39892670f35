import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"] as const;
const folders: Set<string> = new Set();

/** A temporary folder for copies of the user's files. They may hold secrets, so it never outlasts the program. */
export function makePrivateFolder(prefix: string): string {
  if (folders.size === 0) watchForEnd("on");
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  folders.add(folder);
  return folder;
}

export function removePrivateFolder(folder: string): void {
  if (folders.delete(folder)) rmSync(folder, { recursive: true, force: true });
  // While a signal has a listener, Ctrl-C has to wait for whatever is being computed.
  if (folders.size === 0) watchForEnd("off");
}

function watchForEnd(state: "on" | "off"): void {
  const events: NodeJS.EventEmitter = process;
  events[state]("exit", removeAll);
  for (const signal of ENDING_SIGNALS) events[state](signal, exitBy);
}

function removeAll(): void {
  for (const folder of folders) removePrivateFolder(folder);
}

/** Left to itself, a signal ends the program with no `exit` event. */
function exitBy(signal: NodeJS.Signals): void {
  process.exit(128 + constants.signals[signal]);
}
