import { valueRanges } from "../../languages/yaml/locate.ts";
import { only } from "../../model/collections.ts";
import { holdsKeys } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { at, isObject, type Json } from "../../model/json.ts";
import { writtenAt } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { proposeRemoval } from "../kit/fixes/proposals.ts";
import { buildTraceOf } from "../kit/kustomize/kustomized.ts";
import { embeddedPodParts } from "../kit/schemas/embedded-pods.ts";
import { type MistypedField, mistypedFieldsIn } from "../kit/schemas/mistyped-fields.ts";
import { type Schema, schemaOf } from "../kit/schemas/schema.ts";
import { homeHint, moveTitle, rootLevel, type UnknownField, unknownFieldsIn } from "../kit/schemas/unknown-fields.ts";
import { levelsIn } from "../kit/schemas/walk-schema.ts";
import type { Fault, World } from "../world.ts";

/** `shape`: no schema covers the field, but it lies in what looks like a part of a pod. */
type Evidence = Schema["source"] | "shape";

const MOUNT_CODES = ["mount-missing", "mount-conflict"] as const;

/** Reports the misspelt, misplaced and mistyped fields of an object that the API server has yet to see. */
export function checkWrittenFields(object: Resource, world: World): void {
  const { root, source } = schemaOf(object, object.apiVersion, world, world.coverage.asksServer);
  const levels = levelsIn(rootLevel(object.body, root));
  const report = (evidence: Evidence, unknown: readonly UnknownField[], mistyped: readonly MistypedField[]): void => {
    for (const field of unknown.filter(({ path }) => isKnown(object, String(path.at(-1))))) {
      const severity = severityOf(field, evidence, world);
      if (severity === "info") world.unverified("it has a field that Kubernetes 1.34 lacks", { field: field.path });
      else if (severity) world.report({ ...unknownFieldFault(object, field, evidence), severity });
    }
    for (const field of mistyped.filter(({ path, value }) => isKnown(object, value) && !isLeftToOthers(object, path)))
      world.report({ ...mistypedFault(object, field), severity: evidence === "shape" ? "warning" : "error" });
  };
  report(source, unknownFieldsIn(levels), mistypedFieldsIn(levels));
  if (source === "built-in") return;
  const described = new Set(levels.filter(({ schema }) => schema.properties).map(({ path }) => formatPath(path)));
  for (const part of embeddedPodParts(object.body)) {
    if (described.has(formatPath(part.path)) || described.has(formatPath([...part.path, 0]))) continue;
    const inner = levelsIn(part);
    // A list of `env` or `volumes` may be the project's own type, so only a whole pod spec vouches for types and places.
    const isPodSpec = isObject(part.value);
    const unknown = unknownFieldsIn(inner).filter(({ path, home }) => isPodSpec || path.at(-1) !== home?.at(-1));
    report("shape", unknown, isPodSpec ? mistypedFieldsIn(inner) : []);
  }
}

/** A field with no near match may be newer than what is known here, and is then no error. */
function severityOf({ path, home, near }: UnknownField, evidence: Evidence, world: World): Fault["severity"] {
  if (evidence === "shape") return home && "warning";
  if (path[0] === "metadata") return (home ?? near) ? "error" : "warning";
  if (evidence === "built-in") return (home ?? near) ? "error" : "info";
  // A repository's copy of a CRD may be older than the one that a chart installs.
  if (home || (evidence === "crd" && world.coverage.isOneCluster)) return "error";
  return evidence === "sketch" && path.length === 2 ? undefined : "warning";
}

/**
 * Stored data has a check of its own, and the reader of a file reports its unquoted labels and annotations.
 * An object's own get past kustomize and Flux, which rewrite them.
 */
function isLeftToOthers(object: Resource, path: FieldPath): boolean {
  if (holdsKeys(object) && path.length === 2 && path[0] !== "metadata") return true;
  if (path.at(-3) !== "metadata" || typeof at(object.body, ...path) === "object") return false;
  return object.origin.type === "file" || (path.length === 3 && buildTraceOf(object) !== undefined);
}

function unknownFieldFault(object: Resource, unknownField: UnknownField, evidence: Evidence): Fault {
  const { path, home, near } = unknownField;
  const isCertain = evidence === "crd" || (home ?? near) !== undefined || path.length === 1 || path[0] === "metadata";
  const lacks = `${isCertain ? "has no field" : "has, in the versions known here, no field"} ${formatPath(path)}`;
  const verdict =
    evidence === "shape"
      ? `seems to hold a part of a pod, which ${lacks.replace(/field .*/, `field ${path.at(-1)}`)}`
      : lacks;
  return {
    code: "field-invalid",
    blocks: false,
    field: path,
    subject: "unknown field",
    title: `${path.at(-1)} is ${(home ?? near) ? "misplaced or misspelt" : "no field here"}`,
    message: `${object.kind} ${verdict}${homeHint(unknownField)}. The API server refuses the object, or drops the field where validation is off`,
    fixes: [mend(object, unknownField, evidence)],
    explains: home && [
      { on: object, codes: ["template-eval", ...(/volume/i.test(formatPath(home)) ? MOUNT_CODES : [])] },
    ],
  };
}

function mend(resource: Resource, { path, home, near, needsList }: UnknownField, evidence: Evidence): Proposal {
  if (home) {
    const edits: Edit[] = needsList
      ? [
          { resource, op: "remove", path },
          { resource, op: "set", path: home, value: [at(resource.body, ...path) ?? null] },
        ]
      : [{ resource, op: "move", path, to: home }];
    return { title: moveTitle(path, home), edits, uncovers: true };
  }
  if (near) return { title: `Put what ${formatPath(path)} holds into ${formatPath(near)}` };
  const to = ["spec", ...path];
  // With no schema, whether `spec` takes it is a guess.
  if ((evidence === "none" || evidence === "sketch") && path.length === 1 && at(resource.body, ...to) === undefined)
    return { title: moveTitle(path, to), edits: [{ resource, op: "move", path, to }], status: "advice" };
  return proposeRemoval(`Remove ${formatPath(path)}`, resource, path);
}

function mistypedFault(resource: Resource, field: MistypedField): Fault {
  const { path, is, wants } = field;
  const value = retyped(resource, field);
  const edits: Edit[] = value === undefined ? [] : [{ resource, op: "set", path, value }];
  const remedy = wants === "string" && is !== "list" && is !== "map" ? "Quote the value" : `Write it as a ${wants}`;
  return {
    code: "field-invalid",
    blocks: false,
    field: path,
    subject: "type",
    title: `${path.findLast((step) => typeof step === "string")} is a ${is}, not a ${wants}`,
    message: `${formatPath(path)} is a ${is} where a ${wants} belongs, so the API server refuses the ${resource.kind}`,
    fixes: [{ title: remedy, edits, uncovers: true }],
    isFallback: true,
  };
}

/** The same value in the right type, where there is only one way to read it. */
function retyped(resource: Resource, { path, value, is, wants }: MistypedField): Json | undefined {
  if (wants === "number") return /^-?[1-9]\d{0,14}$|^0$/.test(String(value)) ? Number(value) : undefined;
  if (wants === "boolean") return /^(?:true|false)$/.test(String(value)) ? value === "true" : undefined;
  // A command in one string would have to be split, and a map's values may be secret.
  if (wants === "list") return typeof value === "string" && /^\S+$/.test(value) ? [value] : undefined;
  if (wants !== "string" || is === "list" || is === "map") return undefined;
  // `1.10` and `yes` must keep their spelling.
  const written = writtenAt(resource, path);
  const range = written && only(valueRanges(written.document, written.field));
  const text = range ? written.document.file.text.slice(range.start, range.end) : String(value);
  return /^[\w.+-]+$/.test(text) ? text : undefined;
}
