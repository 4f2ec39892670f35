import { type FieldPath, jsonPointer } from "../../../model/field-path.ts";
import type { Change } from "../../../model/fix.ts";
import { at, isObject, type JsonObject, parseJson, stringAt } from "../../../model/json.ts";
import { kubectlName } from "../../../model/patch-or-replace.ts";
import { annotationValue, LAST_APPLIED, type Resource } from "../../../model/resource.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import type { Reader } from "../../world.ts";

export const LAST_APPLIED_FIELD: FieldPath = ["metadata", "annotations", LAST_APPLIED];

/** What `kubectl apply` last sent. Controllers copy the annotation to their output, where it describes another object. */
export function lastApplied(object: Resource): JsonObject | undefined {
  const applied = parseJson(annotationValue(object, LAST_APPLIED) ?? "");
  const same = at(applied, "kind") === object.kind && stringAt(applied, "metadata", "name") === object.name;
  return isObject(applied) && same ? applied : undefined;
}

export const REAPPLY_CAVEAT = "Make the same change in the manifest, or the next apply brings the fault back.";

type Correction = Extract<Change, { op: "move" | "set" }>;

/**
 * Applies the last manifest again with corrections, so that a dropped value is never quoted and the annotation is
 * mended too. Undefined for an object from a file, whose fix is a diff.
 */
export function reapplyCommand(
  reader: Reader,
  object: Resource,
  corrections: readonly Correction[],
): string | undefined {
  if (object.origin.type !== "cluster") return undefined;
  const patch = corrections.map((change) =>
    change.op === "move"
      ? { op: "move", from: jsonPointer(change.path), path: jsonPointer(change.to) }
      : { op: "add", path: jsonPointer(change.path), value: change.value },
  );
  const kubectl = reader.kubectl(object.namespace);
  return [
    `${kubectl} apply view-last-applied ${kubectlName(object)} -o json`,
    `${kubectl} patch --local -f - --type json -p ${shellQuote(JSON.stringify(patch))} -o json`,
    `${kubectl} apply --validate=warn -f -`,
  ].join(" | ");
}
