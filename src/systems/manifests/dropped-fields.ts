import { formatPath, samePath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, type JsonObject, numberAt, stringAt } from "../../model/json.ts";
import { annotationValue, LAST_APPLIED, type Resource } from "../../model/resource.ts";
import { builtInSchema } from "../kit/schemas/built-in.ts";
import { LAST_APPLIED_FIELD, lastApplied, REAPPLY_CAVEAT, reapplyCommand } from "../kit/schemas/last-applied.ts";
import { type Schema, schemaOf } from "../kit/schemas/schema.ts";
import {
  droppedFrom,
  homeHint,
  moveTitle,
  rootLevel,
  type UnknownField,
  unknownFieldsIn,
} from "../kit/schemas/unknown-fields.ts";
import { levelsIn } from "../kit/schemas/walk-schema.ts";
import type { Fault, Reader, World } from "../world.ts";

/** `proven`: the schema lacks it. Otherwise it is only gone. */
type DroppedField = UnknownField & { readonly proven: boolean };

/** Reports the fields of a custom resource that were applied, and that the API server dropped. */
export function checkDroppedFields(object: Resource, world: World): void {
  if (!annotationValue(object, LAST_APPLIED)) return;
  const applied = world.isListed(object) && !builtInSchema(object.apiVersion, object.kind) && lastApplied(object);
  if (!applied) return;
  for (const field of droppedFields(object, applied, world)) world.report(droppedFault(object, applied, field, world));
}

/** A field of `spec` that a sketch lacks proves nothing, unless it is a slip of one that the sketch has. */
function unknownFieldsOf(manifest: JsonObject, { root, source }: Schema): UnknownField[] {
  return unknownFieldsIn(levelsIn(rootLevel(manifest, root))).filter(
    ({ path, home }) => source !== "sketch" || path.length !== 2 || home,
  );
}

/** A later edit, a webhook or a conversion can remove a field too, so a loss alone proves nothing. */
function droppedFields(object: Resource, applied: JsonObject, reader: Reader): DroppedField[] {
  const lost = droppedFrom(applied, object.body);
  if (lost.length === 0) return [];
  const apiVersion = stringAt(applied, "apiVersion") ?? object.apiVersion;
  const schema = schemaOf(object, apiVersion, reader, true);
  const sameVersion = apiVersion === object.apiVersion;
  if (schema.source !== "crd" && !sameVersion) return [];
  const isLost = ({ path }: UnknownField): boolean => lost.some((other) => samePath(other, path));
  const unknownFields = unknownFieldsOf(applied, schema).filter(isLost);
  // Whoever has since set the right field by hand has mended it. Without an edit, what is there is a default.
  const isMended = ({ path, home }: UnknownField): boolean => {
    const value = home && at(object.body, ...home);
    return value !== undefined && (isEdited(object) || typeof value === "object" || value === at(applied, ...path));
  };
  const proven = unknownFields.filter((field) => !isMended(field)).map((field) => ({ ...field, proven: true }));
  if (!["none", "sketch"].includes(schema.source) || isEdited(object) || !reader.coverage.readsFiles) return proven;
  const suspected = lost.filter(
    (path) => path.length > 1 && !unknownFields.some((field) => samePath(field.path, path)),
  );
  return [...proven, ...suspected.map((path) => ({ path, proven: false }))];
}

function isEdited({ body }: Resource): boolean {
  return numberAt(body, "metadata", "generation") !== 1;
}

function droppedFault(object: Resource, applied: JsonObject, unknownField: DroppedField, reader: Reader): Fault {
  const { path, home, proven } = unknownField;
  const name = formatPath(path);
  const value = at(applied, ...path);
  const why = proven
    ? `the API server dropped it, since ${object.kind} has no such field`
    : "the object has never held it: the API server dropped it as unknown, or a webhook removed it";
  const fixes: Proposal[] = [];
  if (home && value !== undefined && !unknownField.needsList) {
    const gap = home.findIndex((_, index) => at(applied, ...home.slice(0, index + 1)) == null);
    const parents = home
      .slice(gap, -1)
      .map((_, index) => ({ op: "set", path: home.slice(0, gap + index + 1), value: {} }) as const);
    const command = reapplyCommand(reader, object, [...parents, { op: "move", path, to: home }]);
    const edits = [{ resource: object, op: "set", path: home, value } as const];
    const sameVersion = applied.apiVersion === object.apiVersion;
    const caveat = `${command && isEdited(object) ? "It applies the last manifest again, over any later edit. " : ""}${REAPPLY_CAVEAT}`;
    fixes.push({ title: moveTitle(path, home), edits: sameVersion ? edits : [], command, caveat, uncovers: true });
  }
  return {
    code: "field-invalid",
    severity: "warning",
    field: LAST_APPLIED_FIELD,
    subject: name,
    title: `${path.at(-1)} was dropped on apply`,
    message: `${name} was applied, but ${why}${homeHint(unknownField)}`,
    fixes,
  };
}
