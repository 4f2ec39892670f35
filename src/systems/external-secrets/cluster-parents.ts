// ClusterExternalSecret and ClusterPushSecret: parents that make one child in each namespace that they select.
import { itemsAt, type Json, listAt, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import { isKind, type Kind, NAMESPACE, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, ownerOf, type Resource, targetOf, toResource } from "../../model/resource.ts";
import { matchesSelector } from "../../model/selector.ts";
import { appendItem } from "../kit/fixes/proposals.ts";
import { EXTERNAL_SECRET } from "../kit/kinds/producers.ts";
import { labelsOfNamespace } from "../kit/secrets/namespace-labels.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { CLUSTER_EXTERNAL_SECRET, CLUSTER_PUSH_SECRET, PUSH_SECRET } from "./kinds.ts";
import { reportFailure } from "./status.ts";

/** The kind that a parent makes in each namespace, and the parent's fields that describe it. */
function childOf(parent: Kind): { kind: Kind; nameIn: string; metadataIn: string; specIn: string } {
  const [kind, stem] = isKind(parent, CLUSTER_PUSH_SECRET)
    ? [PUSH_SECRET, "pushSecret"]
    : [EXTERNAL_SECRET, "externalSecret"];
  return { kind, nameIn: `${stem}Name`, metadataIn: `${stem}Metadata`, specIn: `${stem}Spec` };
}

function childName(parent: Resource): string {
  return stringAt(parent.body, "spec", childOf(parent).nameIn) || parent.name;
}

function selectorsOf({ body }: Resource): Json[] {
  const single = objectAt(body, "spec", "namespaceSelector");
  return [...(single ? [single] : []), ...listAt(body, "spec", "namespaceSelectors")];
}

function selects(parent: Resource, namespace: Resource): boolean {
  return selectorsOf(parent).some((selector) => matchesSelector(selector, labelsOfNamespace(namespace)));
}

export function describeParent(parent: Resource, world: World): void {
  const namespaces = new Set(stringsAt(parent.body, "spec", "namespaces"));
  if (selectorsOf(parent).length > 0) {
    const { items, incomplete } = world.select(NAMESPACE);
    for (const namespace of items) if (selects(parent, namespace)) namespaces.add(namespace.name);
    if (incomplete) world.unverified(`it may select more namespaces: ${incomplete}`);
  }
  for (const namespace of namespaces) {
    // The controller passes over a listed namespace that does not exist.
    if (world.get(targetOf(NAMESPACE, undefined, namespace)).state !== "absent")
      describeChild(parent, namespace, world);
  }
  const failures = itemsAt(parent.body, "status", "failedNamespaces").map(
    ({ item }) => `${stringAt(item, "namespace")}: ${stringAt(item, "reason")}`,
  );
  reportFailure(parent, world, failures.join("; ") || undefined);
}

function describeChild(parent: Resource, namespace: string, world: World): void {
  const { kind, nameIn, metadataIn, specIn } = childOf(parent);
  const name = childName(parent);
  const existing = world
    .named(kind, name)
    .find((other) => other.namespace === namespace && other.yieldedBy?.key !== parent.key);
  const owner = existing && ownerOf(existing);
  if (existing && owner?.kind === parent.kind && owner.name === parent.name) {
    world.follow(existing);
  } else if (existing && world.coverage.willMeet(existing, parent)) {
    world.report({
      code: "ownership-conflict",
      field: ["spec", nameIn],
      subject: labelOf(existing),
      title: `its ${kind.kind} exists already`,
      message: `${labelOf(parent)} cannot create ${labelOf(existing)}: one of that name exists already and is not its own`,
      fixes: [{ title: `Remove ${labelOf(existing)}, or set another ${nameIn}` }],
    });
  } else {
    const metadata = { ...objectAt(parent.body, "spec", metadataIn), name, namespace };
    const body = {
      apiVersion: parent.apiVersion,
      kind: kind.kind,
      metadata,
      spec: objectAt(parent.body, "spec", specIn),
    };
    const child = toResource(body, { type: "part", whole: parent, from: ["spec"], to: ["spec", specIn] });
    if (child) world.yields(child);
  }
}

/** A ClusterExternalSecret writes a Secret of the missing name, but not here as far as we can see. */
export function explainUnselected(
  { need: { target }, holder, certain }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  if (holder || !isKind(target, SECRET)) return undefined;
  const secretNameOf = (parent: Resource): string =>
    stringAt(parent.body, "spec", "externalSecretSpec", "target", "name") || childName(parent);
  const parent = reader.select(CLUSTER_EXTERNAL_SECRET).items.find((each) => secretNameOf(each) === target.name);
  if (!parent) return undefined;
  const { namespace } = target;
  const home = namespace === undefined ? undefined : found(reader.get(targetOf(NAMESPACE, undefined, namespace)));
  const names = stringsAt(parent.body, "spec", "namespaces");
  const mayMatch = selectorsOf(parent).length > 0 && (!home || !certain || selects(parent, home));
  if (namespace === undefined || names.includes(namespace) || mayMatch)
    return { unknownBecause: "a ClusterExternalSecret may write it" };
  const explanation = `${labelOf(parent)} writes that Secret, but does not select the namespace ${namespace}.`;
  const edits = [appendItem(parent, ["spec", "namespaces"], namespace)];
  return { explanation, fixes: [{ title: `Add ${namespace} to ${labelOf(parent)}`, edits }] };
}

export function managedByParent(object: Resource): string | undefined {
  const owner = ownerOf(object);
  if (!owner || !(isKind(owner, CLUSTER_EXTERNAL_SECRET) || isKind(owner, CLUSTER_PUSH_SECRET))) return undefined;
  return `${owner.kind} ${owner.name} will undo this: make the lasting edit in its spec.${childOf(owner).specIn}.`;
}
