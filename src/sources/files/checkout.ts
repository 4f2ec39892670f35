import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { askGit } from "./git.ts";
import { copyHolding } from "./revision-copies.ts";
import { isWithin } from "./store.ts";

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
  const names = copyHolding(root)?.tracked ?? askGit(root, "ls-files", "-z")?.split("\0");
  for (const name of names ?? [])
    for (let path = join(root, name); path.length > root.length && !paths.has(path); path = dirname(path))
      paths.add(path);
  return names && paths;
}
