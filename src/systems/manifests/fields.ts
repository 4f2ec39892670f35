import { type FieldPath, formatPath, samePath } from "../../model/field-path.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { at, type JsonObject, numberAt, stringAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { blockOf } from "../secretgen/block.ts";
import { SECRET_TEMPLATE } from "../secretgen/kinds.ts";
import type { Fault, Reader, World } from "../world.ts";
import { LAST_APPLIED_FIELD, lastApplied, REAPPLY_CAVEAT, reapplyCommand } from "./last-applied.ts";
import { type Schema, schemaOf } from "./schema.ts";
import { droppedFrom, type Stray, straysIn } from "./strays.ts";

/** Reports a custom resource's misplaced and unknown fields: those it holds, and those that the API server dropped. */
export function checkFields(object: Resource, world: World): void {
  // A SecretTemplate's misplaced block is a finding of secretgen's, which knows what it does to the controller.
  const claimed = isKind(object, SECRET_TEMPLATE) ? (blockOf(object)?.moves ?? []) : [];
  const isOurs = ({ path }: Stray): boolean => !claimed.some((move) => samePath(move.path, path));
  if (stringAt(object.body, "metadata", "resourceVersion") === undefined) {
    const schema = schemaOf(object, object.apiVersion, world, false);
    for (const stray of straysOf(object.body, schema).filter(isOurs)) world.report(written(object, stray, schema));
  }
  const applied = lastApplied(object);
  if (!applied) return;
  for (const stray of droppedStrays(object, applied, world).filter(isOurs))
    world.report(dropped(object, applied, stray, world));
}

/** Whether a field is absent because it is written somewhere else, which is then the finding. */
export function isMisplaced(object: Resource, home: FieldPath, reader: Reader): boolean {
  const { root } = schemaOf(object, object.apiVersion, reader, false);
  return straysIn(object.body, root).some(
    (stray) => stray.home && samePath(stray.home, home.slice(0, stray.home.length)),
  );
}

/** A field of `spec` that a sketch lacks proves nothing, unless it is a slip of one that the sketch has. */
function straysOf(manifest: JsonObject, { root, source }: Schema): Stray[] {
  return straysIn(manifest, root).filter(({ path, home }) => source !== "sketch" || path.length !== 2 || home);
}

function written(object: Resource, stray: Stray, { source }: Schema): Fault {
  const { path, home } = stray;
  const certain = source === "crd" || home !== undefined;
  const verdict = certain || path.length === 1 ? "has no field" : "has, in the versions known here, no field";
  return {
    code: "field-invalid",
    severity: certain ? "error" : "warning",
    blocks: false,
    field: path,
    subject: "unknown field",
    title: `${path.at(-1)} is ${home ? "misplaced or misspelt" : "no field here"}`,
    message: `${object.kind} ${verdict} ${formatPath(path)}${homeHint(stray)}. The API server refuses the object, or drops the field where validation is off`,
    fixes: [mend(object, stray, source)],
    explains: home && [{ on: object, codes: ["template-eval"] }],
  };
}

function mend(resource: Resource, { path, home, needsList }: Stray, source: Schema["source"]): Proposal {
  if (home) {
    const edits: Edit[] = needsList
      ? [
          { resource, op: "remove", path },
          { resource, op: "set", path: home, value: [at(resource.body, ...path) ?? null] },
        ]
      : [{ resource, op: "move", path, to: home }];
    return { title: moveTitle(path, home), edits, uncovers: true };
  }
  const to = ["spec", ...path];
  // With no schema, whether `spec` takes it is a guess.
  if ((source === "none" || (source === "sketch" && path.length === 1)) && at(resource.body, ...to) === undefined)
    return { title: moveTitle(path, to), edits: [{ resource, op: "move", path, to }], status: "advice" };
  return { title: `Remove ${formatPath(path)}`, edits: [{ resource, op: "remove", path }] };
}

function homeHint({ home, needsList }: Stray): string {
  return home ? `; it belongs at ${formatPath(home)}${needsList ? ", as a list" : ""}` : "";
}

/** A later edit, a webhook or a conversion can remove a field too, so a loss alone proves nothing. */
function droppedStrays(object: Resource, applied: JsonObject, reader: Reader): (Stray & { proven: boolean })[] {
  const lost = droppedFrom(applied, object.body);
  if (lost.length === 0) return [];
  const apiVersion = stringAt(applied, "apiVersion") ?? object.apiVersion;
  const schema = schemaOf(object, apiVersion, reader, true);
  const sameVersion = apiVersion === object.apiVersion;
  if (schema.source !== "crd" && !sameVersion) return [];
  const strays = straysOf(applied, schema).filter(({ path }) => lost.some((other) => samePath(other, path)));
  // Whoever has since set the right field by hand has mended it. Without an edit, what is there is a default.
  const isMended = ({ path, home }: Stray): boolean => {
    const value = home && at(object.body, ...home);
    return value !== undefined && (isEdited(object) || typeof value === "object" || value === at(applied, ...path));
  };
  const proven = strays.filter((stray) => !isMended(stray));
  const suspected =
    ["none", "sketch"].includes(schema.source) && !isEdited(object) && reader.coverage !== "cluster"
      ? lost.filter((path) => path.length > 1 && !strays.some((stray) => samePath(stray.path, path)))
      : [];
  return [
    ...proven.map((stray) => ({ ...stray, proven: true })),
    ...suspected.map((path) => ({ path, proven: false })),
  ];
}

function isEdited({ body }: Resource): boolean {
  return numberAt(body, "metadata", "generation") !== 1;
}

function dropped(object: Resource, applied: JsonObject, stray: Stray & { proven: boolean }, reader: Reader): Fault {
  const { path, home, proven } = stray;
  const name = formatPath(path);
  const value = at(applied, ...path);
  const why = proven
    ? `the API server dropped it, since ${object.kind} has no such field`
    : "the object has never held it: the API server dropped it as unknown, or a webhook removed it";
  const fixes: Proposal[] = [];
  if (home && value !== undefined && !stray.needsList) {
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
    message: `${name} was applied, but ${why}${homeHint(stray)}`,
    fixes,
  };
}

function moveTitle(path: FieldPath, home: FieldPath): string {
  return path.at(-1) === home.at(-1)
    ? `Move ${formatPath(path)} to ${formatPath(home)}`
    : `Rename ${path.at(-1)} to ${home.at(-1)}`;
}
