import { isList, isObject, type Json } from "./json.ts";
import type { Value } from "./value.ts";

/** What a template reads: JSON, with marks and Go's types. A `number` is a float64 and a `bigint` an int64. */
export type Data = null | boolean | number | bigint | string | readonly Data[] | DataMap | Hidden | Unknown | Shaped;

export interface DataMap {
  readonly [key: string]: Data | undefined;
}

/** Every scalar below is secret. Map keys are names, and stay visible. */
export class Hidden {
  constructor(readonly value: Data) {}
}

/** It exists, but its type and content are not known here. Any step into it is unknown too. */
export class Unknown {
  constructor(
    readonly reason: string,
    readonly secret: boolean = false,
  ) {}
}

export interface Shape {
  /** Go's name for the type: `map[string]string`, or a struct such as `*controllers.currentObject`. */
  readonly goType?: string;
  /** Why more keys may exist. A key that is not listed is then unknown, not absent. */
  readonly open?: string;
  /** Whether the values of those further keys are secret. */
  readonly openIsSecret?: boolean;
  /** A typed nil map or pointer. */
  readonly nil?: boolean;
  /** What it is, for the stepper: "Secret ci/web, written by SSHKey web". */
  readonly label?: string;
}

/** A map or struct about which more is known than its entries. */
export class Shaped {
  constructor(
    readonly entries: DataMap,
    readonly shape: Shape,
  ) {}
}

export function dataOf(value: Value): Data {
  if (value.state === "unknown") return new Unknown(value.reason, value.secret);
  return value.state === "hidden" ? new Hidden(value.text) : value.text;
}

export function isDataList(data: Data | undefined): data is readonly Data[] {
  return Array.isArray(data);
}

/** The entries of a plain, shaped or hidden map, each with the marks that it inherits. */
export function entriesOf(data: Data | undefined): DataMap | undefined {
  if (data instanceof Shaped) return data.entries;
  if (data instanceof Hidden) {
    const inner = entriesOf(data.value);
    return inner && Object.fromEntries(Object.entries(inner).map(([key, item]) => [key, new Hidden(item ?? null)]));
  }
  if (typeof data !== "object" || data === null || isDataList(data) || data instanceof Unknown) return undefined;
  return data;
}

/** As Kubernetes reads an object, in which a whole number is an int64. */
export function withIntegers(json: Json | undefined): Data {
  if (isList(json)) return json.map(withIntegers);
  if (isObject(json)) return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, withIntegers(value)]));
  return typeof json === "number" && Number.isInteger(json) && Math.abs(json) < 2 ** 63 ? BigInt(json) : (json ?? null);
}
