import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import stringWidth from "string-width";
import { expect, onTestFinished } from "vitest";
import { KT, openTerminal } from "../../support/tmux.ts";

/** The first row of a screen whose reading is over. */
export const SETTLED = /^(?!.*reading).* (?:\d+ (?:problem|warning)|no problems)/;

export function terminalFor(command, options) {
  const terminal = openTerminal(command, options);
  onTestFinished(() => terminal.close());
  return terminal;
}

export async function startDoctor(args, options) {
  const terminal = terminalFor([...KT, "doctor", ...args], options);
  await terminal.waitFor(SETTLED);
  return terminal;
}

export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kt-tui-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** Every row is there, and every border ends in the last column. */
export function expectWholeFrame(screen, columns, rows) {
  const lines = screen.replace(/\n$/, "").split("\n");
  expect(lines).toHaveLength(rows);
  const bordered = lines.filter((line) => /^[┌│└]/.test(line));
  expect(bordered.length).toBeGreaterThanOrEqual(rows - 4);
  expect(bordered.filter((line) => stringWidth(line) !== columns || !/[┐│┘]$/.test(line))).toEqual([]);
}
