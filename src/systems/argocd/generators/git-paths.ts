import picomatch from "picomatch";
import { Glob } from "../../../languages/glob.ts";

export interface PathRule {
  readonly pattern: string;
  readonly exclude: boolean;
}

/** The files and folders of a checkout, each sorted. */
export interface CheckoutPaths {
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export function toCheckout(files: readonly string[]): CheckoutPaths {
  const folders = new Set<string>();
  for (const file of files) {
    const segments = file.split("/").slice(0, -1);
    for (let depth = 0; segments[depth]?.startsWith(".") === false; depth++)
      folders.add(segments.slice(0, depth + 1).join("/"));
  }
  return { files: files.toSorted(), folders: [...folders].sort() };
}

export function matchingFolders({ folders }: CheckoutPaths, rules: readonly PathRule[]): string[] {
  return matching(folders, rules, (pattern) => {
    const glob = new Glob(pattern, { strictBrackets: true, stopsAtSlash: true });
    return (path) => glob.matches(path);
  });
}

/** By default the patterns are Git pathspecs, in which `*` crosses slashes and a folder stands for all below it. */
export function matchingFiles({ files }: CheckoutPaths, rules: readonly PathRule[], doubleStar: boolean): string[] {
  const relative = rules.map((rule) => ({ ...rule, pattern: rule.pattern.replace(/^\.\//, "") }));
  return matching(files, relative, (pattern) => {
    if (doubleStar) return picomatch(pattern, { dot: true, noextglob: true, nonegate: true });
    const [glob, folder] = [new Glob(pattern), pattern.endsWith("/") ? pattern : `${pattern}/`];
    return (path) => glob.matches(path) || path.startsWith(folder);
  });
}

function matching(
  sorted: readonly string[],
  rules: readonly PathRule[],
  compile: (pattern: string) => (path: string) => boolean,
): string[] {
  const select = (exclude: boolean): string[] =>
    rules
      .filter((rule) => rule.exclude === exclude && rule.pattern !== "")
      .flatMap(({ pattern }) => {
        const matches = compile(pattern);
        return startingWith(sorted, pattern.split(/[*?[{\\]/)[0] ?? "").filter((path) => matches(path));
      });
  const excluded = new Set(select(true));
  return [...new Set(select(false))].filter((path) => !excluded.has(path)).sort();
}

/** A matrix asks once for each set of its first child, so a scan of the whole tree would be quadratic. */
function startingWith(sorted: readonly string[], prefix: string): readonly string[] {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? "") < prefix) low = middle + 1;
    else high = middle;
  }
  while (sorted[high]?.startsWith(prefix)) high++;
  return sorted.slice(low, high);
}
