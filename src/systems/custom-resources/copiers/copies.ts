import { type Contents, contentsOf, holdsKeys } from "../../../model/contents.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";

import { found } from "../../../model/lookup.ts";
import {
  annotationsOf,
  annotationValue,
  labelOf,
  type Resource,
  type Target,
  targetOf,
} from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { findControllers, flagOf } from "../../kit/controllers/find-controllers.ts";
import { ANY, type Miss, type MissExplanation, type Provision } from "../../system.ts";
import type { Reader, World } from "../../world.ts";
import { COPIERS, type Copier, type CopyPermission } from "./copiers.ts";
import { type Annotations, deniedPermission } from "./copy-permissions.ts";
import { annotate, type CopySource, copySourcesOf } from "./copy-sources.ts";

function pushers(annotations: Annotations): Copier[] {
  const isSet = (prefix: string, name: string | undefined): boolean => annotations[`${prefix}${name}`] !== undefined;
  return COPIERS.filter(({ prefix, pushed }) =>
    pushed.every((permission) =>
      "flag" in permission
        ? isSet(prefix, permission.flag)
        : permission.empty || isSet(prefix, permission.patterns) || isSet(prefix, permission.selector),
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
  return copySourcesOf(object).flatMap(providePushedCopies);
}

export function providePushedCopies(source: CopySource): Provision[] {
  const { target, field } = source;
  return pushers(source.annotations).map((copier) => ({
    kind: target,
    namespace: ANY,
    name: target.name,
    field,
    mode: "apply",
    contents(reader, { namespace }): Contents | undefined {
      if (namespace === target.namespace || deniedPermission(copier, copier.pushed, source, namespace, reader))
        return undefined;
      return reader.holder(target).state === "absent" ? undefined : copyOf(target, reader);
    },
  }));
}

/** The annotation to change, and the edit to the source that grants a permission to one more namespace. */
function granting(
  copier: Copier,
  permission: CopyPermission,
  source: CopySource | undefined,
  namespace: string,
): { name: string; edits: Edit[] } {
  const name = copier.prefix + ("flag" in permission ? permission.flag : permission.patterns);
  const value = "flag" in permission ? "true" : [source?.annotations[name], namespace].filter(Boolean).join(",");
  return { name, edits: source ? annotate(source, { [name]: value }) : [] };
}

function sourcesNamed(name: string, objects: readonly (Resource | undefined)[]): CopySource[] {
  return objects
    .flatMap((object) => (object ? copySourcesOf(object) : []))
    .filter(({ target }) => target.name === name);
}

function allowsEveryPull({ allowsAll }: Copier, reader: Reader): boolean {
  if (!allowsAll) return false;
  const { items } = findControllers(reader, { image: allowsAll.image });
  return items.some((controller) => !/^(?:0|f|false)$/i.test(flagOf(controller, allowsAll.flag)?.value ?? "false"));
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
  const permission = holder && !filled && deniedPermission(copier, copier.pulled, source, stub.namespace, world);
  if (!holder || !permission || stub.namespace === undefined || allowsEveryPull(copier, world)) return;
  const [editable] = sourcesNamed(target.name, [...holder.producers, holder.stored]);
  const { name, edits } = granting(copier, permission, editable, stub.namespace);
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
): MissExplanation | undefined {
  const { namespace } = target;
  if (holder || !certain || namespace === undefined || !holdsKeys(target)) return undefined;
  const producers = elsewhere.flatMap((home) => found(reader.holder({ ...target, namespace: home }))?.producers ?? []);
  // Every tenant may have the name, so the objects that a copier pushes are picked out once.
  const pushed = reader.memo(`pushed ${target.kind} ${target.name}`, (inner) =>
    inner.named(target, target.name).filter((object) => pushers(annotationsOf(object)).length > 0),
  );
  for (const source of sourcesNamed(target.name, [...producers, ...pushed])) {
    const misplaced = explainMisplaced(source);
    if (misplaced) return misplaced;
    for (const copier of pushers(source.annotations)) {
      const permission = deniedPermission(copier, copier.pushed, source, namespace, reader);
      if (!permission) continue;
      const { name, edits } = granting(copier, permission, source, namespace);
      return {
        explanation: `${copier.name} copies ${labelOf(source.target)} to other namespaces, but its annotation ${name} leaves out ${namespace}`,
        fixes: [{ title: `Have it copied to ${namespace} too`, edits }],
      };
    }
  }
  return undefined;
}

/** A copier's annotations on a producer, which does not hand them on to its Secret. */
function explainMisplaced(source: CopySource): MissExplanation | undefined {
  const resource = source.annotated;
  const annotations = annotationsOf(resource);
  const [copier] = pushers(source.annotations).length === 0 ? pushers(annotations) : [];
  if (!copier) return undefined;
  const ofCopier = Object.entries(annotations).filter(([name]) => name.startsWith(copier.prefix));
  const edits = annotate(source, Object.fromEntries(ofCopier));
  return {
    explanation: `${copier.name}'s annotations are on ${labelOf(resource)}, and only those under ${formatPath(source.field)} reach its Secret`,
    fixes: [{ title: `Write them under ${formatPath(source.field)}`, edits }],
  };
}
