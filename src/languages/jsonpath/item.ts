import { type Data, entriesOf, Hidden, isDataList, type Shape, Shaped, Unknown } from "../../model/data.ts";
import type { FieldPath } from "../../model/field-path.ts";

/** One result of an operation, with its secret mark taken off and kept beside it. */
export interface Item {
  readonly data: Exclude<Data, Hidden>;
  readonly secret: boolean;
  /** Where it lies in the input. */
  readonly path: FieldPath;
}

export function itemOf(data: Data, path: FieldPath = [], secret = false): Item {
  if (data instanceof Hidden) return itemOf(data.value, path, true);
  return { data, path, secret: secret || (data instanceof Unknown && data.secret) };
}

export function shapeOf({ data }: Item): Shape {
  return data instanceof Shaped ? data.shape : {};
}

export function keysOf({ data }: Item): string[] {
  const entries = entriesOf(data) ?? {};
  return Object.keys(entries)
    .filter((key) => entries[key] !== undefined)
    .sort();
}

export function fieldOf(item: Item, name: string): Item | undefined {
  const path = [...item.path, name];
  if (item.data instanceof Unknown) return { ...item, path };
  const entries = entriesOf(item.data);
  const data = entries && Object.hasOwn(entries, name) ? entries[name] : undefined;
  return data === undefined ? unlistedOf(item, path) : itemOf(data, path, item.secret);
}

/** Stands for whatever else an open map may hold. */
export function unlistedOf(item: Item, path: FieldPath = item.path): Item | undefined {
  const { open, openIsSecret } = shapeOf(item);
  return open === undefined ? undefined : itemOf(new Unknown(open, openIsSecret), path, item.secret);
}

/** A list's elements, or a map's values in the order of their keys. */
export function childrenOf(item: Item): Item[] {
  if (isDataList(item.data)) return item.data.map((data, index) => itemOf(data, [...item.path, index], item.secret));
  return keysOf(item).flatMap((key) => fieldOf(item, key) ?? []);
}

export function goTypeOf({ data }: Item): string {
  if (typeof data === "string") return "string";
  if (typeof data === "boolean") return "bool";
  if (typeof data === "bigint") return "int64";
  return typeof data === "number" ? "float64" : "map[string]interface {}";
}
