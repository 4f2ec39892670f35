import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { gitRootOf, isInCheckout, trackedPaths } from "./checkout.ts";
import { type IgnoreRules, isIgnored, rulesAbove, rulesIn, rulesOver } from "./gitignore.ts";
import { type FileStore, isWithin } from "./store.ts";

/** Every path is absolute. */
export interface Listing {
  /** Sorted within each folder. */
  readonly files: string[];
  /** Those that were entered. */
  readonly folders: string[];
  /** Folders called `logs`, even where Git ignores them. */
  readonly logFolders: string[];
  readonly unreadable: string[];
  /** Links to folders, which Git stores as files. */
  readonly folderLinks: string[];
  /** Links that lead out of the checkout. */
  readonly linksOut: string[];
  /** Files that match an ignore pattern, where Git could not say whether it tracks them. */
  readonly maybeTracked: string[];
}

const NEVER_ENTERED = new Set([".git", "node_modules"]);

/** The files below a real folder that Git does not ignore. It follows links only within the checkout, and enters no folder twice. */
export function listFolder(root: string, checkout: string, store: FileStore): Listing {
  const listing: Listing = {
    files: [],
    folders: [],
    logFolders: [],
    unreadable: [],
    folderLinks: [],
    linksOut: [],
    maybeTracked: [],
  };
  const entered = new Set<string>();
  const linked: { real: string; rules: readonly IgnoreRules[] }[] = [];
  const trackedByRoot = new Map<string, Set<string> | undefined>();

  // Git ignores no file that it tracks, whatever the patterns say.
  const isTracked = (folder: string, path: string): boolean => {
    const top = gitRootOf(folder);
    if (top !== undefined && !trackedByRoot.has(top)) trackedByRoot.set(top, trackedPaths(top));
    const tracked = top === undefined ? undefined : trackedByRoot.get(top);
    if (!tracked) listing.maybeTracked.push(path);
    return tracked?.has(path) === true;
  };
  const enter = (folder: string, outer: readonly IgnoreRules[]): void => {
    if (entered.has(folder)) return;
    entered.add(folder);
    const children = childrenOf(folder);
    if (!children) listing.unreadable.push(folder);
    const has = (name: string): boolean => children?.some((child) => child.name === name) === true;
    const rules = [...(has(".gitignore") ? rulesIn(folder) : []), ...(has(".git") ? rulesAbove(folder) : outer)];
    for (const child of children ?? []) {
      const path = join(folder, child.name);
      if (child.name === "logs") listing.logFolders.push(path);
      if (NEVER_ENTERED.has(child.name)) continue;
      if (isIgnored(rules, path, child.isDirectory()) && !isTracked(folder, path)) continue;
      const target = child.isSymbolicLink() ? store.entry(path) : undefined;
      if (target?.type === "folder") listing.folderLinks.push(path);
      if (child.isDirectory()) enter(path, rules);
      else if (target && !isInCheckout(checkout, target.real)) listing.linksOut.push(path);
      else if (child.isFile() || target?.type === "file") listing.files.push(path);
      else if (target?.type === "folder" && !isWithin(target.real, root)) linked.push({ real: target.real, rules });
    }
  };
  enter(root, rulesAbove(root));
  for (const { real, rules } of linked) if (!isWithin(root, real)) enter(real, rulesOver(rules, real));
  return { ...listing, folders: [...entered] };
}

export function childrenOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return undefined;
  }
}
