import type { FieldPath } from "../../../model/field-path.ts";
import { at, isList, isObject, type Json, type JsonObject } from "../../../model/json.ts";

/** A place in a manifest, with the schema that holds there. */
export interface Level {
  readonly path: FieldPath;
  readonly schema: JsonObject;
  readonly value: Json | undefined;
  /** The map that holds it, or that holds its list. */
  readonly parent?: Level | undefined;
}

export const DEEPEST = 40;

/** Every value at or below `start` that the schema describes. What a server writes is left out. */
export function levelsIn(start: Level): Level[] {
  const levels = [start];
  const add = (path: FieldPath, schema: Json | undefined, value: Json | undefined, parent: Level | undefined): void => {
    if (isObject(schema) && value != null && path.length <= DEEPEST) levels.push({ path, schema, value, parent });
  };
  for (const level of levels) {
    const { path, schema, value } = level;
    if (isList(value))
      for (const [index, item] of value.entries()) add([...path, index], schema.items, item, level.parent);
    if (!isObject(value) || schema["x-kubernetes-embedded-resource"]) continue;
    for (const [name, item] of Object.entries(value))
      if (path.length > 0 || name !== "status")
        add([...path, name], at(schema, "properties", name) ?? schema.additionalProperties, item, level);
  }
  return levels;
}
