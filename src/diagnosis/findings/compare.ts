import { at, stringAt } from "../../model/json.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Claim } from "../description.ts";
import { spotOf } from "./identity.ts";

export interface Comparison<T = Claim> {
  /** Those of `after` that are new. */
  readonly appeared: readonly T[];
  /** Those of `before` that no longer hold. */
  readonly gone: readonly T[];
  /** Those of `after` that held before. */
  readonly unchanged: readonly T[];
}

/** What changes with any edit nearby: the hash that ends a generated name, and an index in a list. */
const INCIDENTAL = /-[245-9bcdfghkmt]{10}\b|\[\d+\]/g;

/** What a claim says, and of which object, whichever copy of it. */
const faultOf = (claim: Claim): string =>
  `${claim.fault.code} ${spotOf(claim).resource.key} ${claim.fault.subject}`.replace(INCIDENTAL, "");
const bundleOf = (claim: Claim): string | undefined => spotOf(claim).resource.bundle;

/** Its field, with each list item known by its name and not by its index: `containers/app/env/PASSWORD`. */
function namedField(claim: Claim): string {
  const { resource, field = [] } = spotOf(claim);
  const nameAt = (depth: number): string => stringAt(at(resource.body, ...field.slice(0, depth + 1)), "name") ?? "";
  return field.map((step, depth) => (typeof step === "number" ? nameAt(depth) : step)).join("/");
}

/** Ways to tell that two claims are the same fault, strictest first. */
const LIKENESSES: readonly ((claim: Claim) => string)[] = [
  (claim) => `${faultOf(claim)} ${bundleOf(claim)} ${namedField(claim)}`,
  (claim) => `${faultOf(claim)} ${bundleOf(claim)}`,
];

/**
 * Pairs the faults before a change with those after it, one to one. So a fault that moves to another index, field or
 * file is unchanged, while a copy of it in a second overlay has appeared.
 * Of claims that look alike, the last in `before` are the ones that count as gone.
 * `hasMoved` says whether an earlier claim's object has left its file or build. If it has not, a fault that ends
 * there and begins in another overlay is new.
 */
export function compare(
  before: readonly Claim[],
  after: readonly Claim[],
  hasMoved: (earlier: Claim) => boolean = () => true,
): Comparison {
  const inPlace = pairOff(before, after, LIKENESSES);
  const moved = pairOff(inPlace.gone.filter(hasMoved), inPlace.appeared, [faultOf]);
  return {
    appeared: moved.appeared,
    gone: [...inPlace.gone.filter((claim) => !hasMoved(claim)), ...moved.gone],
    unchanged: [...inPlace.unchanged, ...moved.unchanged],
  };
}

/** Pairs items one to one, by the first of the likenesses that they share. */
export function pairOff<T>(
  before: readonly T[],
  after: readonly T[],
  likenesses: readonly ((item: T) => string)[],
): Comparison<T> {
  const gone = new Set(before);
  const appeared = new Set(after);
  for (const likenessOf of likenesses) {
    const candidates = groupBy([...gone].reverse(), likenessOf);
    for (const item of appeared) {
      const earlier = candidates.get(likenessOf(item))?.pop();
      if (!earlier) continue;
      gone.delete(earlier);
      appeared.delete(item);
    }
  }
  return { appeared: [...appeared], gone: [...gone], unchanged: after.filter((item) => !appeared.has(item)) };
}
