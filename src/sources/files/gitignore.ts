import { lstatSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { gitRootOf } from "./checkout.ts";
import { isWithin, withSlashes } from "./store.ts";

/** The patterns of one ignore file. A list of these has the nearest first. */
export interface IgnoreRules {
  readonly folder: string;
  readonly patterns: Ignore;
}

/** The patterns in a file of Git's format. Like Git, it follows no link to one. */
export function patternsIn(folder: string, name: string): Ignore | undefined {
  const path = join(folder, name);
  try {
    if (!lstatSync(path).isFile()) return undefined;
    return ignore({ ignorecase: false, allowRelativePaths: true }).add(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

export function rulesIn(folder: string, name = ".gitignore"): IgnoreRules[] {
  const patterns = patternsIn(folder, name);
  return patterns ? [{ folder, patterns }] : [];
}

/** They do not hold in a folder that they ignore, since the user asked for it by name. */
export function rulesAbove(start: string): IgnoreRules[] {
  const top = gitRootOf(start);
  if (top === undefined) return [];
  const rules: IgnoreRules[] = [];
  for (let folder = start; folder !== top; folder = dirname(folder)) rules.push(...rulesIn(dirname(folder)));
  rules.push(...rulesIn(top, ".git/info/exclude"));
  return start !== top && (isIgnored(rules, start, true) || isIgnored(rules, join(start, "any"), false)) ? [] : rules;
}

/** Of rules from several folders, those that hold for a path. */
export function rulesOver(rules: readonly IgnoreRules[], path: string): IgnoreRules[] {
  return rules.filter(({ folder }) => isWithin(folder, path));
}

export function isIgnored(rules: readonly IgnoreRules[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(withSlashes(relative(folder, path)) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

export function matchesGitignore(path: string): boolean {
  return isIgnored([...rulesIn(dirname(path)), ...rulesAbove(dirname(path))], path, false);
}
