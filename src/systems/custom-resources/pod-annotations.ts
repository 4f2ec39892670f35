import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { at } from "../../model/json.ts";
import type { Kind } from "../../model/kinds.ts";
import { annotationsOf, labelOf, type Resource } from "../../model/resource.ts";
import { isOwnedByWorkload, podSpecField } from "../kit/pods/workload.ts";
import type { World } from "../world.ts";
import type { PodAnnotationRule } from "./table/rules.ts";

const OWN_ANNOTATIONS = ["metadata", "annotations"];

export function podAnnotationsField(workload: Kind): FieldPath {
  return [...podSpecField(workload).slice(0, -1), ...OWN_ANNOTATIONS];
}

/** Reports a webhook's annotations on a workload itself, where its pods do not get them. */
export function checkPodAnnotations(resource: Resource, rule: PodAnnotationRule, world: World): void {
  const annotations = annotationsOf(resource);
  const trigger = rule.prefix + rule.trigger;
  const ofPods = podAnnotationsField(resource);
  const isOnPods = (name: string): boolean => at(resource.body, ...ofPods, name) !== undefined;
  if (!/^true$/i.test(annotations[trigger] ?? "") || isOnPods(trigger) || isOwnedByWorkload(resource)) return;
  const misplaced = Object.keys(annotations).filter((name) => name.startsWith(rule.prefix) && !isOnPods(name));
  const move = (name: string): Edit => ({
    resource,
    op: "move",
    path: [...OWN_ANNOTATIONS, name],
    to: [...ofPods, name],
  });
  world.report({
    code: "field-invalid",
    field: [...OWN_ANNOTATIONS, trigger],
    subject: trigger,
    title: "its pods do not get its annotations",
    message: `${trigger} is on ${labelOf(resource)} itself, and counts only under ${formatPath(ofPods)}. ${rule.effect}`,
    fixes: [{ title: "Move the annotations to the pod template", edits: misplaced.map(move) }],
  });
}
