import { basename, dirname, join } from "node:path";
import { isIgnored, rulesIn, rulesOver } from "./gitignore.ts";
import { isWithin } from "./store.ts";

const NAME = ".sourceignore";

/** Those of a folder's files that a `.sourceignore` keeps from Flux. None, if the user has named such a folder. */
export function ignoredByFlux(folder: string, checkout: string, files: readonly string[]): Set<string> {
  const homes = new Set(files.filter((path) => basename(path) === NAME).map((path) => dirname(path)));
  for (let above = folder; isWithin(checkout, above) && above !== dirname(above); above = dirname(above))
    homes.add(above);
  const rules = [...homes].sort((a, b) => b.length - a.length).flatMap((home) => rulesIn(home, NAME));
  const ignores = (path: string): boolean => isIgnored(rulesOver(rules, path), path, false);
  if (rules.length === 0 || (folder !== checkout && ignores(join(folder, "any.yaml")))) return new Set();
  return new Set(files.filter(ignores));
}
