import { type Data, dataOf, type Shape, Shaped, Unknown } from "../../../model/data.ts";
import { isList, isObject, type Json } from "../../../model/json.ts";
import type { Value } from "../../../model/value.ts";

const DEEPEST = 100;

/** Whole numbers become int64, as Kubernetes decodes them. With `open`, a key that a map lacks is unknown. */
export function dataFrom(json: Json, open?: string, depth = 0): Data {
  if (depth > DEEPEST) return new Unknown("nested too deeply");
  if (isList(json)) return json.map((item) => dataFrom(item, open, depth + 1));
  if (!isObject(json)) return typeof json === "number" && Number.isInteger(json) ? BigInt(json) : json;
  const entries = Object.entries(json).flatMap(([key, item]) =>
    item === undefined ? [] : [[key, dataFrom(item, open, depth + 1)] as const],
  );
  return new Shaped(Object.fromEntries(entries), { open });
}

/** The keys of a Secret or ConfigMap, or any other named values, as a template reads them. */
export function valuesData(values: ReadonlyMap<string, Value>, shape: Shape): Data {
  return new Shaped(Object.fromEntries([...values].map(([name, value]) => [name, dataOf(value)])), shape);
}
