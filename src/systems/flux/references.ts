import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { conditionOf, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { SOURCE_GROUP } from "../kit/kinds/flux-sources.ts";
import { notReadyCondition } from "../kit/status/conditions.ts";
import type { Need, Resolution, World } from "../world.ts";
import { addsReadyExpr, blocksCrossNamespace } from "./controller.ts";

export const SOURCE_REF: FieldPath = ["spec", "sourceRef"];

export function sourceAt(object: Resource, path: FieldPath): Target | undefined {
  const kind = stringAt(object.body, ...path, "kind");
  return kind ? targetAt(object, path, { group: SOURCE_GROUP, kind }) : undefined;
}

function targetAt(object: Resource, path: FieldPath, kind: Kind): Target | undefined {
  const name = stringAt(object.body, ...path, "name");
  return name ? targetOf(kind, stringAt(object.body, ...path, "namespace") || object.namespace, name) : undefined;
}

/** The controller's own word that an object or key is not there. */
export function provenMissing(object: Resource, target: Target, key?: string): Need["provenMissing"] {
  const message = notReadyCondition(object)?.message ?? "";
  const qualified = `'${target.namespace}/${target.name}'`;
  if (message.includes(`"${target.name}" not found`) || message.includes(`dependency ${qualified} not found`))
    return "object";
  const lacksKey = [
    `${qualified} with key '${key}': key not found`,
    `missing key '${key}' in ${target.kind} ${qualified}`,
  ];
  return lacksKey.some((words) => message.includes(words)) ? "key" : undefined;
}

function needTarget(object: Resource, target: Target, path: FieldPath, ready: boolean, world: World): Resolution {
  const places = { at: { field: [...path, "name"] }, namespaceAt: [...path, "namespace"] };
  return world.need({ target, ...places, ready, provenMissing: provenMissing(object, target) });
}

export function needSource(object: Resource, path: FieldPath, world: World): Resource | undefined {
  const target = sourceAt(object, path);
  if (!target) return undefined;
  const isRefused = (): boolean =>
    conditionOf(object, "Ready")?.reason === "AccessDenied" || blocksCrossNamespace(object, world);
  if (object.namespace !== undefined && target.namespace !== object.namespace && isRefused()) {
    world.report({
      code: "access-denied",
      field: [...path, "namespace"],
      subject: labelOf(target),
      title: "its source is in another namespace",
      message: `${labelOf(object)} may not use ${labelOf(target)}: the controller runs with --no-cross-namespace-refs`,
      fixes: [{ title: `Create the ${target.kind} in ${object.namespace}, and refer to that one` }],
    });
  }
  return needTarget(object, target, path, true, world).object;
}

/** What Kustomizations and HelmReleases share: `dependsOn` names their own kind. */
export function needPrerequisites(object: Resource, world: World): void {
  for (const { item, path } of itemsAt(object.body, "spec", "dependsOn")) {
    const target = targetAt(object, path, object);
    if (target) needTarget(object, target, path, waitsForReady(object, item, world), world);
  }
  if (isRemote(object)) needKubeConfig(object, world);
  else needLocal(object, SERVICE_ACCOUNT, ["spec", "serviceAccountName"], world);
}

/** A `readyExpr` replaces the wait for Ready, though it may ask for that condition itself. */
function waitsForReady(object: Resource, dependency: JsonObject, world: World): boolean {
  const expression = stringAt(dependency, "readyExpr");
  return !expression || /\bdep\.status\.conditions\b.*["']Ready["']/s.test(expression) || addsReadyExpr(object, world);
}

function needKubeConfig(object: Resource, world: World): void {
  needLocal(object, CONFIG_MAP, ["spec", "kubeConfig", "configMapRef", "name"], world, { key: "provider" });
  const reference = ["spec", "kubeConfig", "secretRef"];
  const name = stringAt(object.body, ...reference, "name");
  if (!name) return;
  // With no key given, the controller tries value and then value.yaml.
  const hasFallback = found(world.holder(targetOf(SECRET, object.namespace, name)))?.keys.has("value.yaml");
  const key = stringAt(object.body, ...reference, "key") || (hasFallback ? "value.yaml" : "value");
  needLocal(object, SECRET, [...reference, "name"], world, { key, keyAt: { field: [...reference, "key"] } });
}

/** Whether it applies its objects to another cluster. */
export function isRemote({ body }: Resource): boolean {
  return objectAt(body, "spec", "kubeConfig") !== undefined;
}

/** A reference by name alone, into the object's own namespace. */
export function needLocal(
  object: Resource,
  kind: Kind,
  field: FieldPath,
  world: World,
  more: Partial<Need> = {},
): Resolution | undefined {
  const name = stringAt(object.body, ...field);
  if (!name) return undefined;
  const target = targetOf(kind, object.namespace, name);
  return world.need({ target, at: { field }, provenMissing: provenMissing(object, target, more.key), ...more });
}
