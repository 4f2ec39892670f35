import { type Dirent, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { type FileStore, isWithin, withSlashes } from "./store.ts";

export interface Listing {
  /** Absolute, and sorted within each folder. */
  readonly files: readonly string[];
  /** Those that were entered. */
  readonly folders: readonly string[];
  /** Folders called `logs`, even where Git ignores them. */
  readonly logFolders: readonly string[];
  readonly unreadable: readonly string[];
}

interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

const NEVER_ENTERED = new Set([".git", "node_modules"]);

function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

/** The Git root, else the current folder when it is above, else the folder itself. */
export function checkoutOf(folder: string): string {
  return (
    gitRootOf(folder) ??
    (isWithin(process.cwd(), folder) && dirname(process.cwd()) !== process.cwd() ? process.cwd() : folder)
  );
}

/** The files below a real folder that Git does not ignore. It follows links only within the checkout, and enters no folder twice. */
export function listFolder(root: string, checkout: string, store: FileStore): Listing {
  const listing = { files: [] as string[], logFolders: [] as string[], unreadable: [] as string[] };
  const entered = new Set<string>();
  const linked: { real: string; rules: readonly Rules[] }[] = [];

  const enter = (folder: string, outer: readonly Rules[]): void => {
    if (entered.has(folder)) return;
    entered.add(folder);
    const children = childrenOf(folder);
    if (!children) listing.unreadable.push(folder);
    const rules = children?.some(({ name }) => name === ".gitignore") ? [...rulesIn(folder), ...outer] : outer;
    for (const child of children ?? []) {
      const path = join(folder, child.name);
      const target = child.isSymbolicLink() ? store.entry(path) : undefined;
      if (child.name === "logs") listing.logFolders.push(path);
      if (NEVER_ENTERED.has(child.name) || isIgnored(rules, path, child.isDirectory())) continue;
      if (child.isDirectory()) enter(path, rules);
      else if (child.isFile() || (target?.type === "file" && isWithin(checkout, target.real))) listing.files.push(path);
      else if (target?.type === "folder" && isWithin(checkout, target.real) && !isWithin(target.real, root))
        linked.push({ real: target.real, rules });
    }
  };
  enter(root, rulesAbove(root));
  for (const { real, rules } of linked)
    if (!isWithin(root, real))
      enter(
        real,
        rules.filter(({ folder }) => isWithin(folder, real)),
      );
  return { ...listing, folders: [...entered] };
}

/** Git's patterns in these files of a folder. */
export function patternsIn(folder: string, name: string): Ignore | undefined {
  try {
    return ignore({ ignorecase: false, allowRelativePaths: true }).add(readFileSync(join(folder, name), "utf8"));
  } catch {
    return undefined;
  }
}

export function isGitIgnored(path: string): boolean {
  return isIgnored([...rulesIn(dirname(path)), ...rulesAbove(dirname(path))], path, false);
}

function childrenOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return undefined;
  }
}

function rulesIn(folder: string, name = ".gitignore"): Rules[] {
  const patterns = patternsIn(folder, name);
  return patterns ? [{ folder, patterns }] : [];
}

/** Nearest first. They do not hold in a folder that they ignore, since the user asked for it by name. */
function rulesAbove(start: string): Rules[] {
  const top = gitRootOf(start);
  if (top === undefined) return [];
  const rules: Rules[] = [];
  for (let folder = start; folder !== top; folder = dirname(folder)) rules.push(...rulesIn(dirname(folder)));
  rules.push(...rulesIn(top, ".git/info/exclude"));
  return start !== top && (isIgnored(rules, start, true) || isIgnored(rules, join(start, "any"), false)) ? [] : rules;
}

function isIgnored(rules: readonly Rules[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(withSlashes(relative(folder, path)) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}
