import { Unknown } from "../../../model/data.ts";
import { spend, spendOnText } from "../limits.ts";
import { compareText } from "./bytes.ts";
import { noteNewMark } from "./footprint.ts";
import { type Source, Traced } from "./traced.ts";
import {
  Complex,
  factsOf,
  GoList,
  GoMap,
  GoStruct,
  type GoValue,
  Int,
  PartlyKnown,
  type Plain,
  Secret,
} from "./values.ts";

// No function handles marks itself. The types force it to `reveal` whatever it looks at, and `observe` marks the
// result by what was revealed. Whatever it only passes along keeps its own mark.

let sawSecret = false;
let seenSources: Set<Source> | undefined;

/** Ends a computation that needs a value which is not known. */
class NeedsUnknown {
  constructor(readonly unknown: Unknown) {}
}

export type Observed<T> = { readonly secret: boolean; readonly sources?: ReadonlySet<Source> | undefined } & (
  | { readonly result: T; readonly unknown?: undefined }
  | { readonly unknown: Unknown }
);

export function observe<T>(work: () => T): Observed<T> {
  const outer = sawSecret;
  const outerSources = seenSources;
  sawSecret = false;
  seenSources = undefined;
  try {
    return { result: work(), secret: sawSecret, sources: seenSources };
  } catch (thrown) {
    if (!(thrown instanceof NeedsUnknown)) throw thrown;
    const secret = sawSecret || thrown.unknown.secret;
    return { unknown: new Unknown(thrown.unknown.reason, secret), secret };
  } finally {
    sawSecret = outer;
    seenSources = outerSources;
  }
}

export function hasSeenSecret(): boolean {
  return sawSecret;
}

export function giveUp(unknown: Unknown): never {
  throw new NeedsUnknown(unknown);
}

/** The value without its mark, for code that carries the mark over by itself. */
export function bare(value: GoValue): Plain | Unknown {
  if (value instanceof Traced) return value.gap ?? value.value;
  const inner = value instanceof Secret ? value.value : value;
  return inner instanceof GoMap ? (inner.lost ?? inner) : inner;
}

export function reveal(value: GoValue): Plain {
  if (typeof value === "string") spendOnText(value.length);
  if (typeof value !== "object") return value;
  if (isSecret(value)) sawSecret = true;
  if (value instanceof Traced) for (const source of value.sources) seenSources = (seenSources ?? new Set()).add(source);
  const inner = bare(value);
  if (typeof inner === "string") spendOnText(inner.length);
  return inner instanceof Unknown ? giveUp(inner) : inner;
}

export function isSecret(value: GoValue): boolean {
  return (
    value instanceof Secret || (value instanceof GoMap && value.tainted) || (value instanceof Unknown && value.secret)
  );
}

export function secretIf(secret: boolean, value: GoValue): GoValue {
  if (!secret || value instanceof Secret) return value;
  if (value instanceof Traced) return secretIf(secret, bare(value));
  if (!(value instanceof Unknown)) return new Secret(value);
  const { path, isString } = factsOf(value);
  return new PartlyKnown(new Unknown(value.reason, true), { path, isString });
}

/** A secret yes or no, as `eq` gives: whatever is chosen by it tells something of the secret. */
export function isSecretAnswer(value: GoValue): boolean {
  return value instanceof Secret && typeof value.value === "boolean";
}

/** What `if` makes of a value. That a secret is empty, or not, is not treated as secret. */
export function truthOf(value: GoValue): boolean | Unknown {
  if (value instanceof Traced && value.gap && value.pieces.some(({ gap }) => !gap)) return true;
  const inner = bare(value);
  if (inner instanceof Unknown) return inner;
  if (inner instanceof GoList) return inner.items.length > 0;
  if (inner instanceof GoMap) return inner.listedKeys().length > 0 || (inner.open ?? false);
  if (inner instanceof GoStruct) return !inner.fields.nil;
  if (inner instanceof Int) return inner.value !== 0n;
  if (inner instanceof Complex) return inner.real !== 0 || inner.imaginary !== 0;
  return Number.isNaN(inner) || Boolean(inner);
}

export function isTrue(value: GoValue): boolean {
  if (isSecretAnswer(value)) sawSecret = true;
  const truth = truthOf(value);
  return truth instanceof Unknown ? giveUp(truth) : truth;
}

/** Undefined only when the key is certainly absent. */
export function entryOf(map: GoMap, key: string): GoValue {
  const value = map.listed(key);
  map.usage?.asked.add(key);
  return value === undefined ? map.open : value;
}

/** All entries, in Go's order for printing and ranging. */
export function entriesOf(map: GoMap): [string, GoValue][] {
  if (map.open) giveUp(map.open);
  spend(map.listedKeys().length / 2);
  return map
    .allKeys()
    .toSorted(compareText)
    .map((key) => [key, map.listed(key)]);
}

/** A struct's fields, in the order of their declaration. */
export function fieldsOf({ fields }: GoStruct): [string, GoValue][] {
  if (fields.open) giveUp(fields.open);
  return fields.listedKeys().map((key) => [key, fields.listed(key)]);
}

/** Others may hold the same map, so the mark goes on the map itself. Undefined removes the key. */
export function store(map: GoMap, key: string, value: GoValue): void {
  if (sawSecret) noteNewMark();
  map.tainted ||= sawSecret;
  map.write(key, value);
}

/** Makes unknown every map at or below a value. */
export function forget(value: GoValue, why: Unknown): void {
  noteNewMark();
  const pending = [value];
  const seen = new Set<unknown>();
  while (pending.length > 0) {
    const next = bare(pending.pop());
    spend(1 / 8);
    if (seen.has(next)) continue;
    seen.add(next);
    if (next instanceof GoList) for (const item of next.items) pending.push(item);
    const map = next instanceof GoStruct ? next.fields : next;
    if (map instanceof GoMap) for (const key of map.listedKeys()) pending.push(map.listed(key));
    if (next instanceof GoMap) next.lost = new Unknown(why.reason, why.secret);
  }
}
