import { at, isObject, type Json, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { KindCatalogue } from "../../model/kind-catalogue.ts";
import { isCustomGroup, type Kind, type KindInfo } from "../../model/kinds.ts";
import type { Origin } from "../../model/origin.ts";
import { groupOf, type Resource, toResource } from "../../model/resource.ts";
import { KNOWN_KINDS } from "../../systems/index.ts";

/** Tools whose settings look like Kubernetes objects. No cluster serves these groups. */
const TOOL_GROUPS =
  /^(skaffold|backstage\.io|ctlptl\.dev|eksctl\.io|k3d\.io|kind\.x-k8s\.io|kpt\.dev|kuttl\.dev|kubeadm\.k8s\.io|[\w.]+\.config\.k8s\.io)$/;

const KNOWN = new KindCatalogue();
for (const kind of KNOWN_KINDS) KNOWN.declare(kind);

export function knownKind(kind: Kind): KindInfo | undefined {
  return KNOWN.has(kind) ? KNOWN.infoOf(kind) : undefined;
}

/** As far as it is known before any CRD has been read. */
export function isClusterScoped(kind: Kind): boolean {
  return KNOWN.infoOf(kind).clusterScoped === true;
}

/** Drops the namespace that a file, a build or `-n` gave to an object whose CRD turns out to be cluster-scoped. */
export function inScopeOf(catalogue: KindCatalogue, object: Resource): Resource {
  if (object.namespace === undefined || !catalogue.infoOf(object).clusterScoped) return object;
  const scoped = toResource(withMetadata(object.body, "namespace", undefined), object.origin, object.bundle);
  // A later reading or a trial build replaces it by this id.
  return { ...object, ...scoped, id: object.id };
}

export function kindOf(value: Json | undefined): Kind {
  return { group: groupOf(stringAt(value, "apiVersion") ?? ""), kind: stringAt(value, "kind") ?? "" };
}

export function isToolSettings(value: Json): boolean {
  const local = at(value, "metadata", "annotations", "config.kubernetes.io/local-config");
  return (
    (local !== undefined && local !== "false") ||
    at(value, "apiVersion") === "builtin" ||
    TOOL_GROUPS.test(kindOf(value).group)
  );
}

/** The object as the API server would name it: cluster-scoped kinds lose their namespace, and others may get the default. */
export function objectOf(value: Json, origin: Origin, bundle: string, defaultNamespace?: string): Resource | undefined {
  const written = toResource(value, origin, bundle);
  if (!written || !isObject(value)) return undefined;
  // A server gives every namespaced object its namespace, so a dump shows the scope of a kind that we do not know.
  const byDefault =
    written.served && !knownKind(written) && isCustomGroup(written.group) ? undefined : defaultNamespace;
  const wanted = isClusterScoped(written) ? undefined : (written.namespace ?? byDefault);
  return wanted === written.namespace ? written : toResource(withMetadata(value, "namespace", wanted), origin, bundle);
}

/** A copy with one field of `metadata` set, or removed when the value is undefined. */
export function withMetadata(body: JsonObject, field: string, value: Json | undefined): JsonObject {
  const { [field]: _, ...others } = objectAt(body, "metadata") ?? {};
  return { ...body, metadata: value === undefined ? others : { ...others, [field]: value } };
}

export function isBuiltInGroup(group: string): boolean {
  return !group.includes(".") || group.endsWith(".k8s.io");
}
