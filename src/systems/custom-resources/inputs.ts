import { stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { conditionOf, type Resource, targetOf } from "../../model/resource.ts";
import { inControllerNamespace } from "../kit/controllers/controller-namespace.ts";
import { needKeys } from "../kit/references/need-keys.ts";
import type { Need, Place, World } from "../world.ts";
import { fieldsAt, holds } from "./table/path-patterns.ts";
import type { Input, NamespaceRule, Row } from "./table/rules.ts";

/** Resolves the references that a row states. */
export function checkInputs(object: Resource, row: Row, world: World): void {
  for (const input of row.reads ?? [])
    if (holds(object.body, input.when) !== false) checkInput(object, { resolvesIn: row.resolvesIn, ...input }, world);
}

function checkInput(object: Resource, input: Input, world: World): void {
  const { body } = object;
  // An operator that is up and running has done without it so far.
  const severity = conditionOf(object, "Ready")?.status === "True" ? "warning" : "error";
  for (const field of fieldsAt(body, input.nameAt)) {
    const name = stringAt(body, ...field);
    if (!name) continue;
    const beside = (member: string | undefined): Place | undefined =>
      member === undefined ? undefined : { field: [...field.slice(0, -1), member] };
    const [keyAt, namespaceAt] = [beside(input.keyIn), beside(input.namespaceIn)?.field];
    const chosen = namespaceAt && stringAt(body, ...namespaceAt);
    const target = targetOf(input.kind ?? SECRET, chosen || object.namespace, name);
    const own: Need = { target, at: { field }, keyAt, namespaceAt, severity, optional: input.optional };
    const need = chosen ? own : inNamespaceOf(input.resolvesIn, object, own, world);
    if (need) needKeys(need, input.keys ?? [(keyAt && stringAt(body, ...keyAt.field)) || input.defaultKey], world);
  }
}

/** The need, moved to where the rule says. Undefined, and unverified, where that cannot be told. */
function inNamespaceOf(rule: NamespaceRule | undefined, object: Resource, need: Need, world: World): Need | undefined {
  if (rule === undefined) return need;
  if (typeof rule !== "function") return inControllerNamespace(rule, need, world);
  const namespace = rule(object, world);
  if (namespace !== undefined) return { ...need, target: { ...need.target, namespace } };
  world.unverified("the namespace in which its controller looks is not known", { field: need.at.field });
  return undefined;
}
