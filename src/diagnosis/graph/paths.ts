import { contentsOf, fieldOfKey, holdsKeys } from "../../model/contents.ts";
import { type FieldPath, formatPath, samePath } from "../../model/field-path.ts";
import {
  isFaulty,
  keyLink,
  type Link,
  type LinkExtras,
  type LinkStatus,
  objectLink,
  partLink,
} from "../../model/graph.ts";
import type { Reading } from "../../model/graph-readers.ts";
import { keyOf, type Resource, type Target } from "../../model/resource.ts";
import type { Holder, Need } from "../../systems/world.ts";
import { emptyOnBug } from "../catch-bugs.ts";
import type { Description, ResolvedNeed } from "../description.ts";
import type { Verdicts } from "./verdicts.ts";

// The paths that objects and their needs add to the graph. Each runs the way that data flows.

export type Path = readonly Link[];

const EXPECTED: LinkExtras = { detail: "will be written" };
const UNWRITTEN: LinkExtras = { status: "effect", detail: "is not written" };
const IN_DOUBT: LinkExtras = { status: "unknown", detail: "may not be written: its producer has a problem" };
const MISSING: LinkExtras = { status: "broken", detail: "does not exist" };
const OPTIONAL: LinkExtras = { status: "unknown", detail: "optional, and absent" };
const UNCHECKED: LinkExtras = { status: "unknown", detail: "not checked" };
const BY_PROGRAM = { uptake: "controller", why: "a program reads it through the API, and decides when" } as const;

export function objectPaths(object: Resource): Path[] {
  const link = objectLink(object);
  const keys = holdsKeys(object) ? [...contentsOf(object).keys.keys()] : [];
  return [
    [link],
    ...keys.map((key) => [link, keyLink(object, key, { resource: object, field: fieldOfKey(object, key) })]),
  ];
}

/** How to mark a Secret or ConfigMap that is only predicted, and each of its keys. */
function whileUnwritten({ target, producers }: Holder, verdicts: Verdicts): LinkExtras {
  const verdict = verdicts.links.get(keyOf(target));
  if (verdict && isFaulty(verdict)) return UNWRITTEN;
  return producers.some(({ key }) => verdicts.faulty.has(key)) ? IN_DOUBT : EXPECTED;
}

/** From each producer to what it writes. */
export function productPaths(holder: Holder, verdicts: Verdicts): Path[] {
  const { target, stored, producers, keys } = holder;
  const extras = stored ? {} : whileUnwritten(holder, verdicts);
  const written = objectLink(stored ?? target, extras);
  return [
    ...producers.map((producer) => [objectLink(producer), written]),
    ...(stored ? [] : [...keys.keys()].map((key) => [written, keyLink(target, key, extras)])),
  ];
}

/** A key of a ConfigMap may name a Secret, and is one row all the same. */
function fieldLink(object: Resource, field: FieldPath): Link {
  const key = String(field.at(-1));
  return holdsKeys(object) && samePath(field, fieldOfKey(object, key) ?? [])
    ? keyLink(object, key, { resource: object, field })
    : partLink(object, "field", formatPath(field), { field });
}

const viaOf = ({ via }: Need): Path => emptyOnBug(() => via?.() ?? []);

/** How an object reads a Secret or ConfigMap: as its system says, or else as its needs show. */
export function readingsOf(
  { object, intakes }: Description,
  target: Target,
  keys: readonly string[],
  needs: readonly ResolvedNeed[],
): Reading[] {
  const said = intakes.flatMap((intake) => emptyOnBug(() => intake.readings(target, keys)));
  if (said.length > 0) return said;
  const keyed = needs.filter(({ need }) => need.key !== undefined);
  // Whoever takes a Secret and names none of its keys depends on them all.
  return (keyed.length > 0 ? keyed : needs).flatMap(({ need }) => {
    const via = viaOf(need);
    // A system that has told its readings has none for a volume that nothing mounts.
    if (intakes.length > 0 && via[0]?.kind === "volume" && via.length === 1) return [];
    const field = (need.keyAt ?? need.at).field;
    const isOwnField = via.length === 0 && field.length > 0 && (need.writtenIn ?? object).id === object.id;
    const through = isOwnField ? [fieldLink(object, field)] : via;
    const read = need.key !== undefined || keys.length === 0 ? [need.key] : keys;
    return read.map((key) => ({ key, through, ...BY_PROGRAM }));
  });
}

function stateOf({ need, resolution: { state } }: ResolvedNeed): LinkExtras {
  if (state === "present") return {};
  return state === "unknown" ? UNCHECKED : need.optional ? OPTIONAL : MISSING;
}

/** A path, and the status of the edge by which it enters the object that reads it. */
export interface Supply {
  readonly source: Path;
  readonly status: LinkStatus;
  readonly reader: Path;
}

/** What cannot arrive leaves the variable or file that it should fill without a tick. */
function supply(source: Path, { status = "ok" }: LinkExtras, [first, ...rest]: Path, reader: Resource): Supply {
  const filled = first && (status === "ok" ? first : { ...first, status: status === "broken" ? "effect" : status });
  return { source, status, reader: [...(filled ? [filled] : []), ...rest, objectLink(reader)] };
}

/** From what an object needs of one other object, to the variables, files and fields that take it in. */
export function supplies(
  reader: Resource,
  target: Target,
  holder: Holder | undefined,
  needs: readonly ResolvedNeed[],
  readings: readonly Reading[],
  verdicts: Verdicts,
): Supply[] {
  const object = needs.find(({ resolution }) => resolution.object)?.resolution.object ?? holder?.stored;
  const worst = (chosen: readonly ResolvedNeed[]): LinkExtras | undefined => {
    const states = chosen.map(stateOf);
    return [MISSING, OPTIONAL, UNCHECKED].find((state) => states.includes(state));
  };
  const whole = object ? {} : holder ? whileUnwritten(holder, verdicts) : (worst(needs) ?? {});
  const head = objectLink(object ?? target, whole);
  if (readings.length === 0) return needs.map(({ need }) => supply([head], whole, viaOf(need), reader));
  return readings.map(({ key, through }) => {
    if (key === undefined) return supply([head], whole, through, reader);
    const asked = needs.filter(({ need }) => need.key === key);
    const isLacking = holder !== undefined && !holder.keys.has(key);
    const state = isLacking
      ? (worst(asked) ?? { ...UNCHECKED, ...(!holder.open && { detail: MISSING.detail }) })
      : whole;
    const own = state === whole && whole === MISSING ? { status: "effect" as const } : state;
    return supply([head, keyLink(target, key, own)], state, through, reader);
  });
}
