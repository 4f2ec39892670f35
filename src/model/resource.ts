import { isList, isObject, type Json, type JsonObject, listAt, stringAt, stringMapAt } from "./json.ts";
import { type Kind, kindKey } from "./kinds.ts";
import type { Origin } from "./origin.ts";
import type { StandIn } from "./unknowns.ts";

/** An object's name. `namespace` is undefined when it is cluster-scoped, or when a file leaves it out. */
export interface Target extends Kind {
  readonly namespace?: string | undefined;
  readonly name: string;
}

export interface Resource extends Target {
  /** Unique in a snapshot. It differs from `key` only where files hold one identity several times. */
  readonly id: string;
  readonly key: string;
  readonly apiVersion: string;
  readonly body: JsonObject;
  /** The server's copy, read from a cluster or a dump. Undefined for an object that is only written. */
  readonly served?: JsonObject | undefined;
  /** Where it was read, and so where to edit it. A dump is both served and in a file. */
  readonly origin: Origin;
  /** A list gave no more than its metadata. `Reader.whole` fetches the rest. */
  readonly isMetadataOnly?: boolean | undefined;
  /** How many pods it owns, where a summary has shown all of them to be healthy and so they were not read. */
  readonly soundPods?: number | undefined;
  /** Marks on what is not yet known in `body`. Whatever renders an object adds its own. */
  readonly standIns?: readonly StandIn[] | undefined;
  /** Objects of one bundle (a build, a file) are applied together. Others with the same key are alternatives. */
  readonly bundle?: string | undefined;
  /** The object whose controller will apply this one, when a system yielded it. */
  readonly yieldedBy?: Resource | undefined;
}

/** How a report names an object. */
export interface ResourceName {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

export function targetOf({ group, kind }: Kind, namespace: string | undefined, name: string): Target {
  return { group, kind, namespace, name };
}

export function keyOf(target: Target): string {
  return `${kindKey(target)}/${target.namespace ?? ""}/${target.name}`;
}

/** Undoes `keyOf`. The kind comes with its group, as `kindKey` writes it. */
export function splitKey(key: string): { kind: string; namespace: string | undefined; name: string } {
  const [kind = "", namespace, name = ""] = key.split("/");
  return { kind, namespace: namespace || undefined, name };
}

export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? "" : apiVersion.slice(0, slash);
}

/** Undefined when the value is no Kubernetes object: it lacks an apiVersion, a kind or a name. */
export function toResource(body: Json | undefined, origin: Origin, bundle?: string): Resource | undefined {
  if (!isObject(body)) return undefined;
  const { apiVersion, kind } = body;
  const name = stringAt(body, "metadata", "name") ?? stringAt(body, "metadata", "generateName");
  if (typeof apiVersion !== "string" || typeof kind !== "string" || !kind || !name) return undefined;
  const group = groupOf(apiVersion);
  const namespace = stringAt(body, "metadata", "namespace") || undefined;
  const key = keyOf({ group, kind, namespace, name });
  const id = bundle === undefined ? key : `${key}@${bundle}`;
  const served = hasServerStamp(body) ? body : undefined;
  return { id, key, apiVersion, group, kind, namespace, name, body, served, origin, bundle };
}

/** Only a server writes these. Any one will do, since people trim a dump before they share it. */
function hasServerStamp(body: JsonObject): boolean {
  const stamp = stringAt(body, "metadata", "uid") || stringAt(body, "metadata", "resourceVersion");
  return Boolean(stamp) || listAt(body, "status", "conditions").length > 0;
}

/** Whether `body` is the server's copy: it has been accepted, with its defaults and variables filled in. */
export function isAsServed({ served, body }: Resource): boolean {
  return served === body;
}

/** "ci/web", or "web" when there is no namespace. */
export function qualifiedName({ namespace, name }: Pick<Target, "namespace" | "name">): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** "Secret ci/web" */
export function labelOf(target: Pick<Target, "kind" | "namespace" | "name">): string {
  return `${target.kind} ${qualifiedName(target)}`;
}

export function labelsOf(resource: Resource): Readonly<Record<string, string>> {
  return stringMapAt(resource.body, "metadata", "labels");
}

export function annotationsOf(resource: Resource): Readonly<Record<string, string>> {
  return stringMapAt(resource.body, "metadata", "annotations");
}

export function labelValue(resource: Resource, name: string): string | undefined {
  return stringAt(resource.body, "metadata", "labels", name);
}

export function annotationValue(resource: Resource, name: string): string | undefined {
  return stringAt(resource.body, "metadata", "annotations", name);
}

/** The owner that controls the object, else its first owner. */
export function ownerOf({ body: { metadata }, namespace }: Resource): Target | undefined {
  // It is asked several times of every pod, and plain members are quicker to read than paths.
  const owners = isObject(metadata) ? metadata.ownerReferences : undefined;
  if (!isList(owners)) return undefined;
  const owner = owners.find((reference) => isObject(reference) && reference.controller === true) ?? owners[0];
  if (!isObject(owner)) return undefined;
  const { apiVersion, kind, name } = owner;
  if (typeof kind !== "string" || typeof name !== "string" || !kind || !name) return undefined;
  return { group: typeof apiVersion === "string" ? groupOf(apiVersion) : "", kind, namespace, name };
}

export interface Condition {
  readonly status: string;
  readonly reason: string;
  /** Foreign text: mark it before it goes into a message. */
  readonly message: string;
  readonly since: string | undefined;
  readonly index: number;
}

export function conditionOf(resource: Resource, type: string): Condition | undefined {
  const conditions = listAt(resource.body, "status", "conditions");
  const index = conditions.findIndex((entry) => isObject(entry) && entry.type === type);
  if (index < 0) return undefined;
  const condition = conditions[index];
  return {
    status: stringAt(condition, "status") ?? "",
    reason: stringAt(condition, "reason") ?? "",
    message: stringAt(condition, "message") ?? "",
    since: stringAt(condition, "lastTransitionTime"),
    index,
  };
}

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function nameOf({ apiVersion, kind, namespace, name }: ResourceName): ResourceName {
  return { apiVersion, kind, namespace, name };
}

/** Whether a server holds the object as it stands here. A dump's objects count. */
export function isInCluster(object: Resource): boolean {
  return isAsServed(object) || object.origin.type === "cluster";
}
