import { type FieldPath, startsWithPath } from "../../../model/field-path.ts";
import type { Resource } from "../../../model/resource.ts";
import { rowsOf } from "../table/index.ts";
import { fieldsAt } from "../table/path-patterns.ts";
import { type ReferenceShape, shapesIn } from "./shapes.ts";

/** A test for the fields that no row of the table covers, and that are judged by their shape. */
export function unstatedFields(object: Resource): (field: FieldPath) => boolean {
  const { body } = object;
  const stated = rowsOf(object).flatMap(({ reads = [], writes = [], opaque = [] }) => [
    ...[...reads.map(({ nameAt }) => nameAt), ...opaque].flatMap((path) => fieldsAt(body, path)),
    ...writes.flatMap(({ each, nameAt }) => (nameAt ? fieldsAt(body, each ? `${each}.${nameAt}` : nameAt) : [])),
  ]);
  return (field) => !stated.some((prefix) => startsWithPath(field, prefix));
}

/** The references of an object about which the table says nothing. */
export function unstatedShapes(object: Resource): readonly ReferenceShape[] {
  if (object.kind === "CustomResourceDefinition" || rowsOf(object).some(({ hasOwnSystem }) => hasOwnSystem)) return [];
  const shapes = shapesIn(object);
  if (shapes.length === 0) return shapes;
  const isUnstated = unstatedFields(object);
  return shapes.filter(({ nameAt }) => isUnstated(nameAt));
}
