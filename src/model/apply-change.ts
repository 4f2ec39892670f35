import { type FieldPath, spliceText } from "./field-path.ts";
import type { Change } from "./fix.ts";
import { at, isList, isObject, type Json, type JsonObject, stringAt } from "./json.ts";

/** Splices go first and from the back, so that each still finds its path and its offsets. */
export function inApplyOrder<T extends Change>(changes: readonly T[]): T[] {
  const startOf = (change: Change): number => (change.op === "splice" ? change.span.start : -1);
  return changes.toSorted((a, b) => startOf(b) - startOf(a));
}

export function changedFields(changes: readonly Change[]): FieldPath[] {
  return changes.flatMap((change) => (change.op === "move" ? [change.path, change.to] : [change.path]));
}

/** A copy of the object with the changes made. Parts that did not change are shared. */
export function applyChanges(body: JsonObject, changes: readonly Change[]): JsonObject {
  const changed = inApplyOrder(changes).reduce<Json | undefined>(applyChange, body);
  return isObject(changed) ? changed : body;
}

export function applyChange(root: Json | undefined, change: Change): Json | undefined {
  switch (change.op) {
    case "set":
      return update(root, change.path, change.value);
    case "insert":
      return insert(root, change.path, change.value);
    case "remove":
      return at(root, ...change.path) === undefined ? root : update(root, change.path, undefined);
    case "move": {
      const value = at(root, ...change.path);
      return value === undefined ? root : insert(update(root, change.path, undefined), change.to, value);
    }
    case "splice": {
      const text = stringAt(root, ...change.path);
      return text === undefined ? root : update(root, change.path, spliceText(text, change.span, change.text));
    }
  }
}

function insert(root: Json | undefined, path: FieldPath, value: Json): Json | undefined {
  const index = path.at(-1);
  if (typeof index !== "number") return update(root, path, value);
  const list = at(root, ...path.slice(0, -1));
  return update(root, path.slice(0, -1), (isList(list) ? list : []).toSpliced(index, 0, value));
}

/** Sets the value at a path, or removes it when the value is undefined. */
function update(root: Json | undefined, [step, ...rest]: FieldPath, value: Json | undefined): Json | undefined {
  if (step === undefined) return value;
  const child = update(at(root, step), rest, value);
  if (typeof step === "number") {
    const list = isList(root) ? root : [];
    return child === undefined ? list.toSpliced(step, 1) : list.toSpliced(step, 1, child);
  }
  const map = isObject(root) ? root : {};
  if (child !== undefined) return { ...map, [step]: child };
  return Object.fromEntries(Object.entries(map).filter(([key]) => key !== step));
}
