import type { FieldPath } from "./field-path.ts";

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

// Objects come from users and from servers, so any field may be absent, null or of the wrong type.
// These readers never throw: a field of the wrong type reads as absent.

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

export function at(root: Json | undefined, ...path: FieldPath): Json | undefined {
  return valueAt(root, path);
}

/** Spreading a path a second time costs more than walking it, and these readers run millions of times. */
function valueAt(root: Json | undefined, path: FieldPath): Json | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === "number") value = isList(value) ? value[step] : undefined;
    else value = isObject(value) && (step !== "__proto__" || Object.hasOwn(value, step)) ? value[step] : undefined;
    // Whatever else an object inherits is a function, and seeing that is much quicker than `hasOwn`.
    if (value === undefined || typeof value === "function") return undefined;
  }
  return value;
}

export function stringAt(root: Json | undefined, ...path: FieldPath): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : undefined;
}

export function numberAt(root: Json | undefined, ...path: FieldPath): number | undefined {
  const value = valueAt(root, path);
  return typeof value === "number" ? value : undefined;
}

export function booleanAt(root: Json | undefined, ...path: FieldPath): boolean | undefined {
  const value = valueAt(root, path);
  return typeof value === "boolean" ? value : undefined;
}

export function objectAt(root: Json | undefined, ...path: FieldPath): JsonObject | undefined {
  const value = valueAt(root, path);
  return isObject(value) ? value : undefined;
}

export function listAt(root: Json | undefined, ...path: FieldPath): readonly Json[] {
  const value = valueAt(root, path);
  return isList(value) ? value : [];
}

export function stringsAt(root: Json | undefined, ...path: FieldPath): string[] {
  return listAt(root, ...path).filter((item) => typeof item === "string");
}

/** The entries of a map whose values are strings, such as labels. */
export function stringMapAt(root: Json | undefined, ...path: FieldPath): Readonly<Record<string, string>> {
  const map = objectAt(root, ...path) ?? {};
  if (Object.values(map).every((value) => typeof value === "string")) return map as Record<string, string>;
  const entries = Object.entries(map);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** The maps in a list, each with its own path. */
export function itemsAt(root: Json | undefined, ...path: FieldPath): { item: JsonObject; path: FieldPath }[] {
  const list = valueAt(root, path);
  if (!isList(list)) return [];
  // A spread would leave room to grow in each of these paths, and a large cluster has hundreds of thousands.
  const items = list.map((item, index) => ({ item, path: path.concat(index) }));
  return items.filter((entry): entry is { item: JsonObject; path: (string | number)[] } => isObject(entry.item));
}

/** Every string at or below a value, with its path. */
export function* stringLeaves(
  value: Json | undefined,
  path: FieldPath = [],
): Generator<{ text: string; path: FieldPath }> {
  if (typeof value === "string") yield { text: value, path };
  else if (isList(value)) for (const [index, item] of value.entries()) yield* stringLeaves(item, [...path, index]);
  else if (isObject(value)) for (const [key, item] of Object.entries(value)) yield* stringLeaves(item, [...path, key]);
}

/** Undefined when the text is not JSON. The parser's own message is dropped, since it quotes the input. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** "list", "map", "string", "number" or "boolean", as a message calls a value's type. */
export function typeNameOf(value: Json | undefined): string {
  if (typeof value !== "object") return typeof value;
  return isList(value) ? "list" : "map";
}

/** The items of a list or the members of a map, each with the step that leads to it. */
export function childrenOf(value: Json | undefined): [step: string | number, child: Json | undefined][] {
  if (isList(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}
