import { isDeepStrictEqual } from "node:util";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit } from "../../../model/fix.ts";
import { at, isList, type Json, stringAt } from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { writtenPath } from "../../../model/written-path.ts";
import { changePatch, type Patch, pointerOf } from "./patch.ts";

export interface Patched {
  /** The object as its manifest has it. */
  readonly source?: Json | undefined;
  /** The patches that may have changed it, innermost first. */
  readonly patches?: readonly Patch[] | undefined;
}

/** Where a patch writes a field. */
export interface PatchedField {
  readonly patch: Patch;
  readonly path: FieldPath;
  /** How many of the path's last steps are the field's own, and not an operation's `path`. */
  readonly depth: number;
}

/** The last patch that gives the field its value. Nothing marks the values in a Secret's patch as secret, so it has none. */
export function patchBehind(
  resource: Resource,
  { source, patches = [] }: Patched,
  field: FieldPath,
): PatchedField | undefined {
  const { body } = resource;
  const built = at(body, ...field);
  if (built === undefined || field.length === 0 || isKind(resource, SECRET)) return undefined;
  const candidates = patches.toReversed().flatMap((patch) => placesIn(patch, body, field));
  const givenBy = ({ patch, path }: PatchedField): Json | undefined => at(patch.value, ...path);
  const exact = candidates.find((candidate) => isDeepStrictEqual(givenBy(candidate), built));
  const own = writtenPath(field, body, source);
  const written = own && at(source, ...own);
  if (exact || isDeepStrictEqual(written, built)) return exact;
  // A transformer or a variable may change what a patch wrote.
  return candidates.find((candidate) => {
    const given = givenBy(candidate);
    const isChanged =
      typeof given === "string" && given !== "" && (String(built).includes(given) || given.includes("${"));
    return isChanged || (written === undefined && typeof given === "object");
  });
}

/** The same change, made in the patch that wrote `field`, which is the changed field or the map that will hold it. */
export function editInPatch(
  resource: Resource,
  { patch, path: behind, depth }: PatchedField,
  field: FieldPath,
  change: Change,
): DocumentEdit | Edit | undefined {
  const path = [...behind, ...change.path.slice(field.length)];
  if (change.op === "splice" && stringAt(patch.value, ...path) !== stringAt(resource.body, ...change.path))
    return undefined;
  // Without its value an operation is none, so all of it goes.
  if (change.op === "remove" && depth === 0) return changePatch(patch, [{ op: "remove", path: path.slice(0, 1) }]);
  if (change.op !== "move") return changePatch(patch, [{ ...change, path }]);
  const shared = change.path.findIndex((step, index) => step !== change.to[index]);
  const climbs = change.path.length - shared;
  if (shared < 0 || climbs > depth) return undefined;
  return changePatch(patch, [{ op: "move", path, to: [...path.slice(0, -climbs), ...change.to.slice(shared)] }]);
}

function placesIn(patch: Patch, body: Json, field: FieldPath): PatchedField[] {
  const { value } = patch;
  if (!isList(value)) {
    const path = writtenPath(field, body, value);
    return path && at(value, ...path) !== undefined ? [{ patch, path, depth: path.length }] : [];
  }
  return value
    .flatMap((operation, index) => {
      const pointer = pointerOf(operation);
      // An index in a JSON patch counts in the list as it was then, so any index fits.
      const fits = pointer.every((step, depth) =>
        typeof field[depth] === "number" ? /^(?:\d+|-)$/.test(step) : field[depth] === step,
      );
      const given = at(operation, "value");
      if (!fits || given === undefined || at(operation, "op") === "test") return [];
      const built = at(body, ...field.slice(0, pointer.length));
      const name = typeof field[pointer.length - 1] === "number" ? stringAt(given, "name") : undefined;
      if (name !== undefined && !name.includes("${") && !stringAt(built, "name")?.includes(name)) return [];
      const inner = writtenPath(field.slice(pointer.length), built, given);
      return inner && at(given, ...inner) !== undefined
        ? [{ patch, path: [index, "value", ...inner], depth: inner.length }]
        : [];
    })
    .reverse();
}
