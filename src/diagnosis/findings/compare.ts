import { at, stringAt } from "../../model/json.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Claim } from "../description.ts";
import { spotOf } from "./identity.ts";

export interface Comparison {
  /** Those of `after` that are new. */
  readonly appeared: readonly Claim[];
  /** Those of `before` that no longer hold. */
  readonly gone: readonly Claim[];
  /** Those of `after` that held before. */
  readonly unchanged: readonly Claim[];
}

/** What a claim says, and of which object, whichever copy of it. */
const faultOf = (claim: Claim): string => `${claim.fault.code} ${spotOf(claim).resource.key} ${claim.fault.subject}`;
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
  faultOf,
];

/**
 * Pairs the faults before a change with those after it, one to one. So a fault that moves to another index, field or
 * file is unchanged, while a copy of it in a second overlay has appeared.
 * Of claims that look alike, the last in `before` are the ones that count as gone.
 */
export function compare(before: readonly Claim[], after: readonly Claim[]): Comparison {
  const gone = new Set(before);
  const appeared = new Set(after);
  for (const likenessOf of LIKENESSES) {
    const candidates = groupBy([...gone].reverse(), likenessOf);
    for (const claim of appeared) {
      const earlier = candidates.get(likenessOf(claim))?.pop();
      if (!earlier) continue;
      gone.delete(earlier);
      appeared.delete(claim);
    }
  }
  return { appeared: [...appeared], gone: [...gone], unchanged: after.filter((claim) => !appeared.has(claim)) };
}
