import { Unknown } from "../../../model/data.ts";
import { type CallSite, type Functions, fn, mutating, type TemplateFunction } from "../functions/define.ts";
import { WrongType } from "../go/failure.ts";
import { bare, entriesOf, giveUp, reveal, store } from "../go/marks.ts";
import { formatValue } from "../go/printf.ts";
import { ANY_MAP, GoList, GoMap, GoStruct, type GoValue, isNil, type Plain, stringList, typeOf } from "../go/values.ts";
import { descend, spend } from "../limits.ts";
import { isEmpty } from "./defaults.ts";
import { withMustForms } from "./must.ts";

function dict(values: readonly GoValue[]): GoMap {
  const entries: [string, GoValue][] = [];
  for (let at = 0; at < values.length; at += 2)
    entries.push([formatValue(values[at]), at + 1 < values.length ? values[at + 1] : ""]);
  return new GoMap(entries);
}

/** The entry as a list of one or none. It gives up when it is not known whether the key is there. */
function entryIfAny(map: GoMap, key: string, site: CallSite): GoValue[] {
  const value = site.read(map, key);
  if (map.open && map.listed(key) === undefined) giveUp(map.open);
  return value === undefined ? [] : [value];
}

function conversionError(value: Plain, wanted: string): WrongType {
  return new WrongType(`interface conversion: interface {} is ${isNil(value) ? "nil" : typeOf(value)}, not ${wanted}`);
}

function diggable(marked: GoValue): GoMap | Unknown {
  const unknown = bare(marked);
  if (unknown instanceof Unknown) return unknown;
  const value = reveal(marked);
  if (value instanceof GoMap && typeOf(value) === ANY_MAP) return value;
  throw conversionError(value, ANY_MAP);
}

function dig(values: readonly GoValue[], site: CallSite): GoValue {
  if (values.length < 3) throw new WrongType("dig needs at least three arguments");
  let found: GoValue = diggable(values.at(-1));
  const keys = values.slice(0, -2).map((marked) => {
    const key = reveal(marked);
    if (typeof key !== "string") throw conversionError(key, "string");
    return key;
  });
  for (const key of keys) {
    found = site.read(diggable(found), key);
    if (found === undefined) return values.at(-2);
  }
  return found;
}

function set(map: GoMap, key: string, value: GoValue): GoMap {
  if (map.nil) throw new WrongType("assignment to entry in nil map");
  store(map, key, value);
  return map.as(undefined);
}

function omit(map: GoMap, keys: readonly string[]): GoMap {
  spend((map.listedKeys().length * keys.length) / 128);
  const kept = new GoMap(map.allKeys().flatMap((key) => (keys.includes(key) ? [] : [[key, map.listed(key)] as const])));
  kept.open = map.open;
  return kept;
}

/** The rules of the mergo library. */
function mergeInto(target: GoMap, source: GoMap, overwrite: boolean, depth: number): void {
  for (const [key, incoming] of entriesOf(source)) {
    const inner = descend(depth);
    const existing = target.listed(key);
    if (existing === undefined && target.open && !overwrite) continue;
    const [from, into] = [bare(incoming), bare(existing)];
    if (from instanceof Unknown || (into instanceof Unknown && (!overwrite || from instanceof GoMap))) {
      const keepsScalar = !overwrite && !(into instanceof Unknown || into instanceof GoMap) && !isEmpty(existing);
      if (!keepsScalar) store(target, key, from instanceof Unknown ? from : into);
      continue;
    }
    if (from === null && !overwrite) continue;
    if (from instanceof GoMap && into instanceof GoMap) {
      reveal(incoming);
      reveal(existing);
      if (!into.nil) mergeInto(into, from, overwrite, inner);
      if (!isEmpty(into)) continue;
    }
    if (overwrite || (!(into instanceof GoStruct) && isEmpty(existing))) store(target, key, incoming);
  }
}

function merger(overwrite: boolean): TemplateFunction {
  return mutating(
    fn(["map", "...map"], (first, sources) => {
      const target = first.nil && sources.some(({ nil }) => !nil) ? new GoMap() : first;
      for (const source of sources) mergeInto(target, source, overwrite, 0);
      return target.as(undefined);
    }),
  );
}

export const DICTS: Functions = {
  dict: fn(["...item"], dict),
  get: fn(["map", "string"], (map, key, site) => {
    const value = site.read(map, key);
    return value === undefined ? "" : value;
  }),
  set: mutating(fn(["map", "string", "item"], set)),
  unset: mutating(
    fn(["map", "string"], (map, key) => {
      store(map, key, undefined);
      return map.as(undefined);
    }),
  ),
  hasKey: fn(["map", "string"], (map, key, site) => entryIfAny(map, key, site).length > 0),
  pluck: fn(["string", "...map"], (key, maps, site) => new GoList(maps.flatMap((map) => entryIfAny(map, key, site)))),
  pick: fn(
    ["map", "...string"],
    (map, keys, site) =>
      new GoMap(keys.flatMap((key) => entryIfAny(map, key, site).map((value) => [key, value] as const))),
  ),
  omit: fn(["map", "...string"], omit),
  keys: fn(["...map"], (maps) => stringList(maps.flatMap((map) => entriesOf(map).map(([key]) => key)))),
  values: fn(["map"], (map) => new GoList(entriesOf(map).map(([, value]) => value))),
  dig: fn(["...item"], dig),
  ...withMustForms({ merge: merger(false), mergeOverwrite: merger(true) }),
};
