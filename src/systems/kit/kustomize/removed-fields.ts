import { rewriteFile } from "../../../languages/yaml/rewrite.ts";
import { type FieldPath, jsonPointer } from "../../../model/field-path.ts";
import type { Change, Proposal } from "../../../model/fix.ts";
import { at, childrenOf, isList, isObject, type Json, listAt, stringAt } from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import type { Removal } from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import { writtenPath } from "../../../model/written-path.ts";
import { DEEPEST } from "../schemas/walk-schema.ts";
import { changePatch, type Patch, placeInPatch, pointerOf } from "./patch.ts";
import type { Patched } from "./patched-fields.ts";

/** A key or a named list item that the manifest has, and the built object lacks. */
interface Lost {
  readonly name: string;
  /** In the manifest. */
  readonly path: FieldPath;
}

/** How a patch takes it out, and the changes to the patch that would keep it. */
interface Cause {
  readonly path: FieldPath;
  readonly how: string;
  readonly title: string;
  readonly changes: readonly Change[];
}

/** What the patches took out of an object's manifest, each with the last patch that did. */
export function removalsFrom(object: Resource, { source, patches = [] }: Patched): Removal[] {
  if (patches.length === 0) return [];
  return lostFrom(source, object.body, []).flatMap((lost) => {
    const [removal] = patches.toReversed().flatMap((patch): Removal[] => {
      const cause = isList(patch.value) ? operationBehind(patch.value, lost) : mergeBehind(patch.value, lost, source);
      const written = cause && placeInPatch(patch, cause.path);
      if (!cause || !written) return [];
      const sentence = `The patch in ${written.document.file.path} ${cause.how}`;
      // Nothing marks the values in a Secret's patch as secret, so its lines are never shown.
      if (isKind(object, SECRET)) return [{ name: lost.name, sentence, fix: () => ({ title: cause.title }) }];
      return [{ name: lost.name, sentence, written, fix: () => proposalFor(patch, cause) }];
    });
    return removal ?? [];
  });
}

function lostFrom(written: Json | undefined, built: Json | undefined, path: FieldPath): Lost[] {
  if (path.length > DEEPEST || typeof written !== "object" || written === null) return [];
  if (isObject(written))
    return Object.entries(written).flatMap(([name, item]) => [
      ...(at(built, name) === undefined && item !== null ? [{ name, path: [...path, name] }] : []),
      ...lostFrom(item, at(built, name), [...path, name]),
    ]);
  return listAt(written).flatMap((item, index) => {
    const name = stringAt(item, "name");
    if (name === undefined) return lostFrom(item, at(built, index), [...path, index]);
    const kept = listAt(built).find((other) => stringAt(other, "name") === name);
    return kept ? lostFrom(item, kept, [...path, index]) : [{ name, path: [...path, index] }];
  });
}

function operationBehind(operations: readonly Json[], { name, path }: Lost): Cause | undefined {
  const index = operations.findLastIndex((operation) => {
    const pointer = pointerOf(operation);
    const op = at(operation, "op");
    // `add` at an index inserts. Anywhere else it replaces.
    const overwrites = op === "remove" || op === "replace" || (op === "add" && !/^\d+$/.test(pointer.at(-1) ?? ""));
    return overwrites && pointer.every((step, depth) => step === String(path[depth]));
  });
  const operation = operations[index];
  if (operation === undefined) return undefined;
  const pointer = stringAt(operation, "path");
  const value = at(operation, "value");
  if (value === undefined) {
    const changes: Change[] = [{ op: "remove", path: [index] }];
    return { path: [index, "path"], how: `removes ${name}`, title: `Keep ${name}: drop that operation`, changes };
  }
  const parts = childrenOf(value).map(([step, item = null]) => {
    return { op: "add", path: `${pointer}${jsonPointer([isList(value) ? "-" : step])}`, value: item };
  });
  const [first, ...rest] = parts;
  const whole = isList(value) ? "list" : "map";
  return {
    path: [index, "path"],
    how: `replaces the whole ${whole} at ${pointer}, and so drops ${name}`,
    title: `Add to the ${whole} in place of replacing it`,
    changes: first
      ? [
          { op: "set", path: [index], value: first },
          ...rest.map((part, after): Change => ({ op: "insert", path: [index + 1 + after], value: part })),
        ]
      : [{ op: "remove", path: [index] }],
  };
}

function mergeBehind(patch: Json, { name, path: field }: Lost, source: Json | undefined): Cause | undefined {
  for (let depth = field.length; depth > 0; depth--) {
    const path = writtenPath(field.slice(0, depth), source, patch);
    const value = path && at(patch, ...path);
    const isOther =
      depth === field.length && isObject(value) && typeof field.at(-1) === "number" && value.name !== name;
    if (!path || value === undefined || isOther) continue;
    const removal = (...below: string[]): Change => ({ op: "remove", path: [...path, ...below] });
    if (value === null || at(value, "$patch") === "delete")
      return { path, how: `removes ${name}`, title: `Keep ${name}: drop its removal`, changes: [removal()] };
    const how = `replaces the whole of ${field.findLast((step, at) => at < depth && typeof step === "string")}, and so drops ${name}`;
    if (at(value, "$patch") === "replace")
      return { path, how, title: "Merge in place of replacing", changes: [removal("$patch")] };
    if (!isList(value) || depth !== field.length - 1) return undefined;
    // kustomize merges lists only in the kinds whose schema it knows.
    const item: Change = { op: "insert", path: [...path, value.length], value: at(source, ...field) ?? null };
    return { path, how, title: `Repeat ${name} in the patch`, changes: [item] };
  }
  return undefined;
}

function proposalFor(patch: Patch, { title, changes }: Cause): Proposal {
  const edit = changePatch(patch, changes);
  if (edit && "resource" in edit) return { title, edits: [edit] };
  const text = edit && rewriteFile(edit.document.file, [edit]);
  return edit && text !== undefined ? { title, files: [{ file: edit.document.file, text }] } : { title };
}
