import { type FieldPath, parsePath } from "../../model/field-path.ts";
import { at, type Json, listAt, objectAt, stringAt } from "../../model/json.ts";
import type { FieldTest } from "./table.ts";

/** The fields that a path of the table leads to, from `base`. */
export function fieldsAt(body: Json, pattern: string, base: FieldPath = []): FieldPath[] {
  const [head = "", ...rest] = pattern.split("[]");
  const field = [...base, ...(parsePath(head) ?? [])];
  if (rest.length === 0) return [field];
  return listAt(body, ...field).flatMap((_, index) => fieldsAt(body, rest.join("[]"), [...field, index]));
}

/** The strings at a path; for one that ends in `*`, the keys of the map there. */
export function textsAt(body: Json, pattern: string, base: FieldPath = []): string[] {
  return fieldsAt(body, pattern, base).flatMap((field) =>
    field.at(-1) === "*" ? Object.keys(objectAt(body, ...field.slice(0, -1)) ?? {}) : stringAt(body, ...field) || [],
  );
}

/** Undefined when there is no test. */
export function holds(body: Json, test: FieldTest | undefined): boolean | undefined {
  return test?.at
    .flatMap((pattern) => fieldsAt(body, pattern))
    .some((field) => (test.is === undefined ? Boolean(at(body, ...field)) : at(body, ...field) === test.is));
}
