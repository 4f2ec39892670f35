import { stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { conditionOf, type Resource, targetOf } from "../../model/resource.ts";
import { inControllerNamespace } from "../kit/controllers/controller-namespace.ts";
import { needKeys } from "../kit/references/need-keys.ts";
import type { Need, World } from "../world.ts";
import { fieldsAt, holds } from "./path-patterns.ts";
import type { Input } from "./table.ts";

export function checkInput(object: Resource, input: Input, world: World): void {
  const { body } = object;
  if (holds(body, input.when) === false) return;
  // An operator that is up and running has done without it so far.
  const severity = conditionOf(object, "Ready")?.status === "True" ? "warning" : "error";
  for (const field of fieldsAt(body, input.nameAt)) {
    const name = stringAt(body, ...field);
    if (!name) continue;
    const own: Need = { target: targetOf(input.kind ?? SECRET, object.namespace, name), at: { field }, severity };
    const need = input.namespaceFlag ? inControllerNamespace(input.namespaceFlag, own, world) : own;
    if (!need) continue;
    const keyAt = input.keyIn === undefined ? undefined : { field: [...field.slice(0, -1), input.keyIn] };
    needKeys({ ...need, keyAt }, input.keys ?? [keyAt && stringAt(body, ...keyAt.field)], world);
  }
}
