import { only } from "../../model/collections.ts";
import type { Edit } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { BUILT_IN_KINDS, isKind, type KindInfo } from "../../model/kinds.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { EXTERNAL_SECRET, SEALED_SECRET } from "../kit/kinds/producers.ts";
import type { World } from "../world.ts";
import { skippedByFlux } from "./ignored-objects.ts";
import { HELM_RELEASE, KUSTOMIZATION, SUPPORTING_KINDS } from "./kinds.ts";

const TARGET_NAMESPACE = ["spec", "targetNamespace"];
const KNOWN_KINDS: readonly KindInfo[] = [
  ...BUILT_IN_KINDS,
  ...SUPPORTING_KINDS,
  KUSTOMIZATION,
  HELM_RELEASE,
  EXTERNAL_SECRET,
  SEALED_SECRET,
];

/** Unlike kubectl, Flux has no default namespace. */
export function reportUnplaced(kustomization: Resource, objects: readonly Resource[], world: World): void {
  if (stringAt(kustomization.body, ...TARGET_NAMESPACE)) return;
  const isNamespaced = (one: Resource): boolean => KNOWN_KINDS.some((kind) => isKind(kind, one) && !kind.clusterScoped);
  const lacksNamespace = (one: Resource): boolean => !stringAt(one.body, "metadata", "namespace") && isNamespaced(one);
  const object = objects.find((one) => lacksNamespace(one) && !skippedByFlux(one));
  if (!object) return;
  const value = only(new Set(objects.flatMap(({ namespace }) => namespace || [])));
  const edits: Edit[] = value ? [{ op: "set", resource: kustomization, path: TARGET_NAMESPACE, value }] : [];
  world.report({
    code: "field-invalid",
    blocks: false,
    field: TARGET_NAMESPACE,
    subject: "no namespace",
    title: `${object.kind} ${object.name} has no namespace`,
    message: `${labelOf(kustomization)} applies nothing, since ${labelOf(object)} names no namespace and Flux has no default one (namespace not specified)`,
    chain: [
      objectLink(object, { status: "broken", detail: "has no namespace" }),
      objectLink(kustomization, { status: "effect" }),
    ],
    fixes: [{ title: "Set spec.targetNamespace, or give the object a namespace", edits }],
  });
}
