import { distance } from "fastest-levenshtein";
import { listed } from "./wording.ts";

const LONGEST_NAME = 253;
const simplify = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The candidate that the writer most likely meant, or undefined when none is close. */
export function didYouMean(wanted: string, candidates: Iterable<string>): string | undefined {
  const plain = simplify(wanted.slice(0, LONGEST_NAME));
  let best: { name: string; cost: number } | undefined;
  for (const name of candidates) {
    if (name === wanted || name.length > LONGEST_NAME) continue;
    const cost = costOf(plain, simplify(name));
    if (cost !== undefined && (best === undefined || cost < best.cost)) best = { name, cost };
  }
  return best?.name;
}

/** Case and punctuation are free, then typos, then a name that holds the other as its start or end. */
function costOf(a: string, b: string): number | undefined {
  if (a === b) return 0;
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const edits = distance(a, b);
  if (edits <= Math.min(3, Math.floor(long.length / 4)) || (edits === 2 && a.length > 2 && isSwap(a, b))) return edits;
  if (short.length >= 4 && (long.endsWith(short) || long.startsWith(short))) return 3 + edits;
  return undefined;
}

/** "did you mean b?", or else what there is: "it has a, b". `none` is for when there is nothing. */
export function choiceAdvice(wanted: string, names: readonly string[], lead: string, none: string): string {
  const meant = didYouMean(wanted, names);
  if (meant) return `did you mean ${meant}?`;
  return names.length > 0 ? `${lead} ${listed(names, 5)}` : none;
}

/** The same letters, two of which have changed places. */
export function isSwap(a: string, b: string): boolean {
  return distance(a, b) === 2 && [...a].sort().join("") === [...b].sort().join("");
}
