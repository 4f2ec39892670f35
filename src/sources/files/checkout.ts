import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { findOnPath } from "./find-on-path.ts";
import { isWithin, LARGEST_FILE } from "./store.ts";

const GIT_MILLISECONDS = 10_000;

export function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

/** What a scan of this folder may read: the Git root, else the current folder when it is above, else the folder itself. */
export function checkoutOf(folder: string): string {
  const current = process.cwd();
  const isProject = isWithin(current, folder) && !isWithin(current, homedir()) && dirname(current) !== current;
  return gitRootOf(folder) ?? (isProject ? current : folder);
}

/** `.git` is no part of a checkout: in CI, its `config` holds a token. */
export function isInCheckout(checkout: string, real: string): boolean {
  return isWithin(checkout, real) && !relative(checkout, real).toLowerCase().split(sep).includes(".git");
}

/** The files that Git tracks, and the folders that hold them. Undefined when Git cannot say. */
export function trackedPaths(root: string): Set<string> | undefined {
  const paths = new Set<string>();
  const names = trackedNames(root);
  for (const name of names ?? [])
    for (let path = join(root, name); path.length > root.length && !paths.has(path); path = dirname(path))
      paths.add(path);
  return names && paths;
}

function trackedNames(root: string): string[] | undefined {
  const git = findOnPath("git");
  if (!git) return undefined;
  // A repository's own settings can name a program to run and a remote to fetch from. Both are switched off.
  const settings = ["-c", "core.fsmonitor=", "-c", `safe.directory=${root}`];
  const env = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1", SystemRoot: process.env.SystemRoot };
  const options = { env, timeout: GIT_MILLISECONDS, maxBuffer: LARGEST_FILE, encoding: "utf8", stdio: "pipe" } as const;
  try {
    return execFileSync(git, ["-C", root, ...settings, "ls-files", "-z"], options).split("\0");
  } catch {
    return undefined;
  }
}
