import { type Contents, contentsOf, holdsKeys } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, stringMapAt } from "../../model/json.ts";
import { isKind, kindKey, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { annotationsOf, annotationValue, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { EXTERNAL_SECRET } from "../kit/secrets/producer-kinds.ts";
import { ANY, type Miss, type MissVerdict, type Provision } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { ANNOTATED_OUTPUTS, COPIERS, type Copier, type Gate } from "./copiers.ts";
import { type Annotations, closedGate } from "./gates.ts";
import { fieldsAt, textsAt } from "./paths.ts";

/** A Secret or ConfigMap with its annotations, as an object holds or will write them. */
interface Source {
  readonly target: Target;
  readonly annotations: Annotations;
  readonly field: FieldPath;
}

function sourceOf(object: Resource): Source | undefined {
  const output = holdsKeys(object) ? { annotationsAt: "metadata.annotations" } : ANNOTATED_OUTPUTS[kindKey(object)];
  if (!output) return undefined;
  const [templated = []] = fieldsAt(object.body, output.annotationsAt);
  // An ExternalSecret with no template hands its own annotations on.
  const inherits = isKind(object, EXTERNAL_SECRET) && !at(object.body, "spec", "target", "template");
  const field = inherits ? ["metadata", "annotations"] : templated;
  const [name = object.name] = "nameAt" in output && output.nameAt ? textsAt(object.body, output.nameAt) : [];
  const target = targetOf(holdsKeys(object) ? object : SECRET, object.namespace, name);
  return { target, field, annotations: stringMapAt(object.body, ...field) };
}

function pushers({ annotations }: Source): Copier[] {
  const isSet = (prefix: string, name: string | undefined): boolean => annotations[`${prefix}${name}`] !== undefined;
  return COPIERS.filter(({ prefix, pushed }) =>
    pushed.every((gate) =>
      "flag" in gate
        ? isSet(prefix, gate.flag)
        : gate.empty || isSet(prefix, gate.patterns) || isSet(prefix, gate.selector),
    ),
  );
}

function pullOf(stub: Resource): { copier: Copier; field: FieldPath; target: Target } | undefined {
  for (const copier of holdsKeys(stub) ? COPIERS : []) {
    const name = copier.prefix + copier.pull;
    const [last, namespace = stub.namespace] = annotationValue(stub, name)?.trim().split("/").reverse() ?? [];
    if (last) return { copier, field: ["metadata", "annotations", name], target: targetOf(stub, namespace, last) };
  }
  return undefined;
}

function copyOf(source: Target, reader: Reader): Contents {
  const holder = found(reader.holder(source));
  return holder
    ? { keys: holder.keys, open: holder.open, type: holder.type }
    : { keys: new Map(), open: "its source is not in view" };
}

export function provideCopies(object: Resource): Provision[] {
  const pull = pullOf(object);
  if (pull) {
    const { namespace, name } = object;
    const contents = (reader: Reader): Contents => copyOf(pull.target, reader);
    return [{ kind: object, namespace, name, field: pull.field, mode: "merge", contents }];
  }
  const source = sourceOf(object);
  if (!source) return [];
  return pushers(source).map((copier) => ({
    kind: source.target,
    namespace: ANY,
    name: source.target.name,
    field: source.field,
    contents(reader, { namespace }): Contents | undefined {
      const kept =
        namespace === object.namespace ||
        closedGate(copier, copier.pushed, { ...source, annotated: object }, namespace, reader);
      return kept ? undefined : copyOf(source.target, reader);
    },
  }));
}

/** The annotation to change, and the edit to the source that opens a gate for one more namespace. */
function opening(
  copier: Copier,
  gate: Gate,
  object: Resource | undefined,
  namespace: string,
): { name: string; edits: Edit[] } {
  const name = copier.prefix + ("flag" in gate ? gate.flag : gate.patterns);
  const source = object && sourceOf(object);
  if (!object || !source) return { name, edits: [] };
  const value = "flag" in gate ? "true" : [source.annotations[name], namespace].filter(Boolean).join(",");
  return { name, edits: [{ resource: object, op: "set", path: [...source.field, name], value }] };
}

export function checkStub(stub: Resource, world: World): void {
  const pull = pullOf(stub);
  if (!pull) return;
  const { copier, field, target } = pull;
  const filled = [...contentsOf(stub).keys.values()].some((value) => (textOf(value)?.length ?? 0) > 3);
  const severity = filled ? "warning" : "error";
  const spell = (name: string, namespace: string | undefined): string | undefined =>
    namespace && `${namespace}/${name}`;
  const { holder } = world.need({ target, at: { field, spell }, severity, note: `${copier.name} has nothing to copy` });
  // A copy that has its values was allowed, if only by a flag of the controller's.
  const source = { annotations: holder?.annotations ?? {}, annotated: holder?.stored ?? holder?.producers[0] ?? stub };
  const gate = holder && !filled && closedGate(copier, copier.pulled, source, stub.namespace, world);
  if (!holder || !gate || stub.namespace === undefined) return;
  const { name, edits } = opening(
    copier,
    gate,
    holder.producers.find((producer) => sourceOf(producer)) ?? holder.stored,
    stub.namespace,
  );
  world.report({
    code: "access-denied",
    field,
    subject: labelOf(target),
    title: "its source does not allow the copy",
    message: `${copier.name} leaves ${labelOf(stub)} empty: the annotation ${name} of ${labelOf(target)} does not admit ${stub.namespace}`,
    chain: [
      objectLink(holder.stored ?? target, { status: "broken", detail: `does not admit ${stub.namespace}` }),
      objectLink(stub, { status: "effect", detail: "stays empty", field }),
    ],
    fixes: [{ title: `Allow the copy to ${stub.namespace}`, edits }],
  });
}

/** An object that is pushed to other namespaces, but not to the one that misses it. */
export function explainUncopied(
  { need: { target }, holder, certain, elsewhere = [] }: Miss,
  reader: Reader,
): MissVerdict | undefined {
  const { namespace } = target;
  if (holder || !certain || namespace === undefined || !holdsKeys(target)) return undefined;
  const producers = elsewhere.flatMap((home) => found(reader.holder({ ...target, namespace: home }))?.producers ?? []);
  for (const object of [...producers, ...reader.named(target, target.name)]) {
    const source = sourceOf(object);
    if (!source) continue;
    const misplaced = explainMisplaced(object, source);
    if (misplaced) return misplaced;
    for (const copier of pushers(source)) {
      const gate = closedGate(copier, copier.pushed, { ...source, annotated: object }, namespace, reader);
      if (!gate) continue;
      const { name, edits } = opening(copier, gate, object, namespace);
      return {
        explanation: `${copier.name} copies ${labelOf(source.target)} to other namespaces, but its annotation ${name} leaves out ${namespace}`,
        fixes: [{ title: `Have it copied to ${namespace} too`, edits }],
      };
    }
  }
  return undefined;
}

/** A copier's annotations on a producer, which does not hand them on to its Secret. */
function explainMisplaced(resource: Resource, source: Source): MissVerdict | undefined {
  const annotations = annotationsOf(resource);
  const [copier] = pushers(source).length === 0 ? pushers({ ...source, annotations }) : [];
  if (!copier) return undefined;
  const edits = Object.entries(annotations)
    .filter(([name]) => name.startsWith(copier.prefix))
    .map(([name, value]): Edit => ({ resource, op: "set", path: [...source.field, name], value }));
  return {
    explanation: `${copier.name}'s annotations are on ${labelOf(resource)}, and only those under ${formatPath(source.field)} reach its Secret`,
    fixes: [{ title: `Write them under ${formatPath(source.field)}`, edits }],
  };
}
