import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { stringAt } from "../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Need, Resolution, World } from "../world.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { needLocal } from "./references.ts";

const KINDS = [SECRET, CONFIG_MAP];

/** An entry of `valuesFrom` or `substituteFrom`: the `kind` and `name` of a Secret or ConfigMap beside the object. */
export function needEntry(
  object: Resource,
  path: FieldPath,
  world: World,
  more: Partial<Need>,
): Resolution | undefined {
  const field = [...path, "kind"];
  const written = stringAt(object.body, ...field) ?? "";
  const name = stringAt(object.body, ...path, "name");
  if (!name || hasPlaceholder(written)) return undefined;
  const kind = KINDS.find((each) => each.kind === written);
  const present = KINDS.map((each) => targetOf(each, object.namespace, name)).filter(
    (target) => world.holder(target).state === "present",
  );
  const fixes = present.map(
    ({ kind: value }): Proposal => proposeSetting(`Set kind: ${value}`, object, field, value, { uncovers: true }),
  );
  if (!kind) {
    world.report({
      code: "field-invalid",
      field,
      subject: "kind",
      title: "an entry names no valid kind",
      message: `The kind of ${name} must be Secret or ConfigMap, spelt just so, or the API server refuses ${labelOf(object)}`,
      fixes,
    });
    return { state: "unknown" };
  }
  const [other] = present.some((target) => target.kind === written) ? [] : present;
  const mixUp = other && { note: `There is a ${other.kind} of that name`, fixes: () => fixes };
  return needLocal(object, kind, [...path, "name"], world, { ...more, ...mixUp });
}
