import { at, listAt, objectAt, stringAt } from "./json.ts";
import type { Resource } from "./resource.ts";

const DATA_FIELDS = ["f:data", "f:stringData", "f:binaryData"];

export interface KeyWrite {
  /** RFC 3339. The key has not changed since. */
  readonly time: string;
  /** That write was to this key alone. Otherwise it may have changed only something else. */
  readonly isExact: boolean;
}

/**
 * When a key of a Secret or ConfigMap was last written. The server keeps, for each program that writes to an object,
 * the fields that it owns and the time of its last write to any of them. Undefined where the object has no such record.
 */
export function lastWriteOf({ served }: Resource, key: string): KeyWrite | undefined {
  const writes = listAt(served, "metadata", "managedFields").filter((write) => stringAt(write, "time"));
  const owners = writes.filter((write) => DATA_FIELDS.some((field) => at(write, "fieldsV1", field, `f:${key}`)));
  const timeOf = (write: (typeof writes)[number]): number => Date.parse(stringAt(write, "time") ?? "");
  const last = (owners.length > 0 ? owners : writes).toSorted((a, b) => timeOf(a) - timeOf(b)).at(-1);
  const time = stringAt(last, "time");
  if (!time) return undefined;
  const owned = Object.entries(objectAt(last, "fieldsV1") ?? {}).flatMap(([field, members]) =>
    field === "f:type" ? [] : Object.keys(objectAt(members) ?? {}).filter((member) => member !== "."),
  );
  return { time, isExact: owners.length === 1 && owned.length === 1 };
}
