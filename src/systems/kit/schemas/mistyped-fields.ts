import type { FieldPath } from "../../../model/field-path.ts";
import { isObject, type Json, typeNameOf } from "../../../model/json.ts";
import type { Level } from "./walk-schema.ts";

export type ValueType = "string" | "number" | "boolean" | "list" | "map";

export interface MistypedField {
  readonly path: FieldPath;
  readonly value: Json;
  readonly is: ValueType;
  readonly wants: ValueType;
}

const TYPES: ReadonlyMap<unknown, ValueType> = new Map([
  ["string", "string"],
  ["integer", "number"],
  ["number", "number"],
  ["boolean", "boolean"],
  ["array", "list"],
  ["object", "map"],
]);
/** Text that some tool may replace with a value of another type: `$PORT`, `<port>`, `__PORT__`, `PORT`. */
const PLACEHOLDER = /[${<%@]|^[A-Z_][A-Z\d_]+$|^__|^ENC\[|‹/;

export function mistypedFieldsIn(levels: readonly Level[]): MistypedField[] {
  return levels.flatMap(({ path, schema, value }) => {
    const wants = TYPES.get(schema.type);
    if (wants === undefined || value == null) return [];
    const is = typeNameOf(value) as ValueType;
    if (is === wants || (typeof value === "string" && PLACEHOLDER.test(value))) return [];
    // YAML reads an unquoted {name} as a map.
    if (isObject(value) && wants !== "list" && Object.values(value).length === 1 && Object.values(value)[0] === null)
      return [];
    return [{ path, value, is, wants }];
  });
}
