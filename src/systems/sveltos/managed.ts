import { itemsAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import { annotationValue, labelOf, labelValue, type Resource } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { CLUSTER_SUMMARY, GENERATED, TRIGGER_LABEL } from "./kinds.ts";
import { profileOf } from "./status.ts";

/** Where a lasting edit goes, for what Sveltos generates or deploys. */
export function managedAt(object: Resource, reader: Reader): string | undefined {
  const trigger = labelValue(object, TRIGGER_LABEL);
  if (trigger) {
    const [name, namespace] = ["refname", "refnamespace"].map((label) => labelValue(object, GENERATED + label));
    const source = name ? labelOf({ kind: object.kind, namespace, name }) : `EventTrigger ${trigger}`;
    return `event-manager generates it for EventTrigger ${trigger} and will undo the edit: change ${source}.`;
  }
  if (isKind(object, CLUSTER_SUMMARY)) {
    const profile = profileOf(object, reader);
    return profile && (managedAt(profile, reader) ?? `It is a copy of ${labelOf(profile)}: make the edit there.`);
  }
  // Sveltos has written these as labels, and later as annotations.
  const mark = (key: string): string | undefined =>
    annotationValue(object, `projectsveltos.io/${key}`) ?? labelValue(object, `projectsveltos.io/${key}`);
  const [kind, name, namespace] = ["reference-kind", "reference-name", "reference-namespace"].map(mark);
  if (!kind || !name) return undefined;
  const owners = itemsAt(object.body, "metadata", "ownerReferences").map(({ item }) => item);
  const owner = mark("owner-name")
    ? { kind: mark("owner-kind") ?? "the profile", name: mark("owner-name") }
    : owners.find((each) => /Profile$/.test(String(each.kind)));
  const profile = owner ? ` for ${owner.kind} ${owner.name}` : "";
  return `Sveltos deploys it${profile} and may undo a patch: make the lasting edit in ${labelOf({ kind, namespace, name })} of the management cluster.`;
}
