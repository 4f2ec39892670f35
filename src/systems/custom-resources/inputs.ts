import { holdsKeys } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { conditionOf, type Resource, targetOf } from "../../model/resource.ts";
import { inControllerNamespace } from "../kit/controllers/controller-namespace.ts";
import { needKeys } from "../kit/references/need-keys.ts";
import type { Need, World } from "../world.ts";
import { needKeyAt } from "./references/keys.ts";
import { type StatedReference, statedReferences } from "./table/references.ts";
import type { InputRule, NamespaceRule, Row } from "./table/rules.ts";

/** Resolves the references that a row states. */
export function checkInputs(object: Resource, row: Row, world: World): void {
  for (const reference of statedReferences(object, row)) {
    const { input, namespace } = reference;
    const own = needOf(object, reference);
    const need = namespace ? own : inNamespaceOf(input.resolvesIn ?? row.resolvesIn, object, own, world);
    if (!need) continue;
    const holder = holdsKeys(need.target) ? found(world.holder(need.target)) : undefined;
    // An annotation may have another controller write the Secret for this very object.
    const isOwnOutput = holder?.producers.some(({ key }) => key === object.key);
    if (isOwnOutput || (input.keysOnly && !holder)) continue;
    const keyFields = reference.keyFields.filter((field) => stringAt(object.body, ...field));
    for (const field of keyFields) needKeyAt(object, need, field, world);
    if (keyFields.length === 0) needKeys(need, fixedKeys(input, need, world), world);
    if (namespace && object.namespace && namespace !== object.namespace) input.admission?.(object, need, world);
  }
}

function needOf(object: Resource, { input, field, name, namespace, beside }: StatedReference): Need {
  // An operator that is up and running has done without it so far.
  const isReady = conditionOf(object, "Ready")?.status === "True";
  const qualify = (other: string, home: string | undefined): string =>
    home && home !== object.namespace ? `${home}/${other}` : other;
  const namespaceAt: FieldPath | undefined = input.namespaceIn ? beside(input.namespaceIn) : undefined;
  return {
    target: targetOf(input.kind ?? SECRET, input.kind?.clusterScoped ? undefined : namespace || object.namespace, name),
    at: { field, spell: input.qualified ? qualify : undefined },
    namespaceAt,
    severity: input.severity ?? (isReady ? "warning" : "error"),
    optional: at(object.body, ...beside("optional")) === true,
    note: input.note,
  };
}

/** Of the sets of keys that the controller takes, the one that the object comes closest to. */
function fixedKeys(
  { keys, orKeys = [], orSoleKey }: InputRule,
  { target }: Need,
  world: World,
): readonly (string | undefined)[] {
  if (!keys) return [undefined];
  const held = found(world.holder(target))?.keys;
  if (orSoleKey && held?.size === 1) return [undefined];
  const sets = [keys, ...orKeys];
  const has = (key: string): boolean => held?.has(key) === true;
  return sets.find((set) => set.every(has)) ?? sets.find((set) => set.some(has)) ?? keys;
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
