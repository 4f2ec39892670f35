import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, objectAt, stringAt } from "../../model/json.ts";
import { type Kind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { conditionOf, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import type { Need, Resolution, World } from "../world.ts";
import { blocksCrossNamespace } from "./controller.ts";
import { SOURCE_GROUP } from "./kinds.ts";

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
  const ready = conditionOf(object, "Ready");
  if (ready?.status !== "False") return undefined;
  const { message } = ready;
  const qualified = `'${target.namespace}/${target.name}'`;
  if (message.includes(`"${target.name}" not found`) || message.includes(`dependency ${qualified} not found`))
    return "object";
  const lacksKey = [
    `${qualified} with key '${key}': key not found`,
    `missing key '${key}' in ${target.kind} ${qualified}`,
  ];
  return lacksKey.some((words) => message.includes(words)) ? "key" : undefined;
}

function awaitTarget(object: Resource, target: Target, path: FieldPath, world: World): Resolution {
  const proven = provenMissing(object, target);
  return world.need({
    target,
    at: { field: [...path, "name"] },
    namespaceAt: [...path, "namespace"],
    ready: true,
    provenMissing: proven,
  });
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
  return awaitTarget(object, target, path, world).object;
}

/** What Kustomizations and HelmReleases share: `dependsOn` names their own kind. */
export function needPrerequisites(object: Resource, world: World): void {
  for (const { path } of itemsAt(object.body, "spec", "dependsOn")) {
    const target = targetAt(object, path, object);
    if (target) awaitTarget(object, target, path, world);
  }
  const kubeConfig = ["spec", "kubeConfig", "secretRef"];
  const key = stringAt(object.body, ...kubeConfig, "key");
  needLocal(
    object,
    SECRET,
    [...kubeConfig, "name"],
    world,
    key ? { key, keyAt: { field: [...kubeConfig, "key"] } } : {},
  );
  if (!isRemote(object)) needLocal(object, SERVICE_ACCOUNT, ["spec", "serviceAccountName"], world);
}

/** It applies to another cluster. */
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
