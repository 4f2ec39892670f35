import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { findOnPath } from "./find-on-path.ts";
import { LARGEST_FILE } from "./store.ts";

const GIT_MILLISECONDS = 10_000;

// A repository's own settings can name a program to run and a remote to fetch from. Both are switched off.
const argumentsIn = (root: string): string[] => ["-C", root, "-c", "core.fsmonitor=", "-c", `safe.directory=${root}`];
const env = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1", SystemRoot: process.env.SystemRoot };

/** Git's output, or undefined when it fails. Only for commands that write nothing and apply no filter. */
export function askGit(root: string, ...args: string[]): string | undefined {
  const git = findOnPath("git");
  const options = { env, timeout: GIT_MILLISECONDS, maxBuffer: LARGEST_FILE, encoding: "utf8", stdio: "pipe" } as const;
  try {
    return git && execFileSync(git, [...argumentsIn(root), ...args], options);
  } catch {
    return undefined;
  }
}

/** The same, for output that may be too long to hold. */
export function startGit(root: string, signal: AbortSignal, ...args: string[]): ChildProcessWithoutNullStreams {
  return spawn(findOnPath("git") ?? "git", [...argumentsIn(root), ...args], { env, signal });
}
