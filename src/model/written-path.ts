import type { FieldPath } from "./field-path.ts";
import { type Json, listAt, stringAt } from "./json.ts";

/** A built object's field in one of its sources. A patch may reorder a list, so an item is followed by its name. */
export function writtenPath(path: FieldPath, built: Json | undefined, source: Json | undefined): FieldPath | undefined {
  const written: (string | number)[] = [];
  for (const [depth, step] of path.entries()) {
    const name = typeof step === "number" ? stringAt(built, ...path.slice(0, depth + 1), "name") : undefined;
    if (name === undefined || stringAt(source, ...written, step, "name") === name) written.push(step);
    else {
      const list = listAt(source, ...written);
      const index = list.findIndex((item) => stringAt(item, "name") === name);
      if (index < 0 && list.length !== listAt(built, ...path.slice(0, depth)).length) return undefined;
      written.push(index < 0 ? step : index);
    }
  }
  return written;
}
