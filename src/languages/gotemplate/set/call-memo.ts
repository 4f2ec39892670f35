import { Footprint, type Read } from "../go/footprint.ts";
import type { Traced } from "../go/traced.ts";
import { ANY_MAP, GoMap, type GoValue } from "../go/values.ts";
import { spend, stepsSpent } from "../limits.ts";
import type { Definition } from "./template-set.ts";

const KEPT_PER_DEFINITION = 4;
/** This also bounds the length of what is kept. */
const MOST_STEPS = 20_000;

interface PastCall {
  readonly dot: GoValue;
  readonly footprint: Footprint;
  readonly steps: number;
  readonly result: Traced | string;
}

/** Charts ask for the same names and labels in every file. A call that would give the same is not run again. */
export class CallMemo {
  private readonly calls: Map<Definition, PastCall[]> = new Map();

  resultOf(definition: Definition, dot: GoValue, run: () => Traced | string): Traced | string {
    const past = this.calls.get(definition) ?? [];
    const same = past.find((call) => givesTheSame(call, dot));
    if (same) {
      // A chart meets the step limit at the same place, whatever is remembered.
      spend(same.steps);
      return same.result;
    }
    const footprint = new Footprint();
    const before = stepsSpent();
    const result = footprint.follow(run);
    const steps = stepsSpent() - before;
    if (footprint.isRepeatable && steps <= MOST_STEPS)
      this.calls.set(definition, [{ dot, footprint, steps, result }, ...past.slice(0, KEPT_PER_DEFINITION - 1)]);
    return result;
  }
}

function givesTheSame({ dot: pastDot, footprint }: PastCall, dot: GoValue): boolean {
  if (!footprint.isRepeatable) return false;
  if (dot !== pastDot) {
    // In `include "name" (dict "context" $)` each call has a new map, which must answer as the old one did.
    if (!isDict(dot) || !isDict(pastDot)) return false;
    if (!footprint.reads.every((read) => read.map !== pastDot || holds(read, dot))) return false;
  }
  return footprint.reads.every((read) => holds(read, read.map));
}

/** A map that is nothing but its entries. */
function isDict(value: GoValue): value is GoMap {
  if (!(value instanceof GoMap) || value.type !== ANY_MAP) return false;
  return !(value.usage || value.named || value.open || value.lost || value.tainted || value.nil);
}

function holds(read: Read, map: GoMap): boolean {
  if (read.key !== undefined) return Object.is(map.listed(read.key), read.value);
  const keys = map.listedKeys();
  return keys === read.value || (keys.length === read.value.length && keys.every((key, at) => key === read.value[at]));
}
