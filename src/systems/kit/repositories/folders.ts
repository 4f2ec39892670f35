import { posix } from "node:path";
import { getOrAdd } from "../../../model/collections.ts";
import { found } from "../../../model/lookup.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Reader } from "../../world.ts";

/** The checkout that `-f` scans. */
export const SCANNED = ".";

const foldersByTree: WeakMap<readonly string[], ReadonlySet<string>> = new WeakMap();

/** A path from a repository's root, with no dot or slash at either end. The root itself is "". */
export function fromRoot(...parts: readonly string[]): string {
  return posix.join("/", ...parts).replace(/^\/|\/$/g, "");
}

/** A path and each folder above it, up to the root. */
export function withAncestors(path: string): string[] {
  const parts = path === "" ? [] : path.split("/");
  return ["", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
}

/** Every folder of a repository; undefined when it cannot be read. */
export function foldersOf(repository: string, reader: Reader): ReadonlySet<string> | undefined {
  const files = found(reader.tree(repository));
  if (!files) return undefined;
  return getOrAdd(foldersByTree, files, () => new Set(files.flatMap((file) => withAncestors(file).slice(0, -1))));
}

/**
 * Whether a checkout has enough of the paths that are read from a source to stand for it. One short path such as
 * `deploy` may be a coincidence, so that is enough only for a source that is likely ours.
 */
export function holdsMost(paths: readonly string[], exists: (path: string) => boolean, isOurs: boolean): boolean {
  const there = paths.filter(exists);
  const isTelling = there.length > 1 || there.some((path) => isOurs || path.includes("/"));
  return isTelling && there.length * 2 >= paths.length;
}

/** The path that an absent one is most likely a slip of: it differs in one step, or has one step more or fewer. */
export function similarPath(absent: string, paths: Iterable<string>): string | undefined {
  const steps = absent.split("/");
  const all = new Set(paths);
  const replaced = (index: number, ...others: string[]): string => steps.toSpliced(index, 1, ...others).join("/");
  const split = [...all].map((path) => path.split("/"));
  for (const [index, step] of steps.entries()) {
    const names = split.flatMap((other) => other[index] ?? []).filter((name) => all.has(replaced(index, name)));
    const meant = didYouMean(step, new Set(names));
    if (meant !== undefined) return replaced(index, meant);
  }
  const shorter = steps.map((_, index) => replaced(index)).filter((path) => path !== "" && all.has(path));
  const longer = split.filter(
    (other) =>
      other.length === steps.length + 1 && steps.some((_, index) => other.toSpliced(index, 1).join("/") === absent),
  );
  const regrouped = new Set([
    ...shorter.filter((path) => !absent.startsWith(`${path}/`)),
    ...longer.map((other) => other.join("/")),
  ]);
  return regrouped.size === 1 ? [...regrouped][0] : undefined;
}

/** Whether a path may be there although the list of files lacks it: it lies behind a link, or in a submodule. */
export function isUnlisted(repository: string, path: string, reader: Reader): boolean {
  const files = found(reader.tree(repository)) ?? [];
  const above = withAncestors(path);
  if (files.some((file) => above.includes(file) && !/\.\w+$/.test(file))) return true;
  const settings = files.includes(".gitmodules") ? found(reader.file(repository, ".gitmodules")) : "";
  const submodules = Array.from(settings?.matchAll(/^\s*path\s*=\s*(\S+)/gm) ?? [], ([, folder = ""]) => folder);
  return settings === undefined || submodules.some((folder) => above.includes(folder));
}

/** The files at any depth below a folder, counted from it. */
export function filesBelow(repository: string, folder: string, reader: Reader): readonly string[] {
  const files = found(reader.tree(repository)) ?? [];
  const prefix = folder === "" ? "" : `${folder}/`;
  return files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
}
