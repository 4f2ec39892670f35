import { at, isObject, type Json, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { type Kind, type KindInfo, kindKey } from "../../model/kinds.ts";
import type { Origin } from "../../model/origin.ts";
import { groupOf, type Resource, toResource } from "../../model/resource.ts";
import { KNOWN_KINDS } from "../../systems/index.ts";

const BUILT_IN_CLUSTER_KINDS = new Set([
  "Node",
  "PersistentVolume",
  "APIService.apiregistration.k8s.io",
  "CSIDriver.storage.k8s.io",
  "CSINode.storage.k8s.io",
  "CertificateSigningRequest.certificates.k8s.io",
  "CustomResourceDefinition.apiextensions.k8s.io",
  "FlowSchema.flowcontrol.apiserver.k8s.io",
  "IngressClass.networking.k8s.io",
  "MutatingWebhookConfiguration.admissionregistration.k8s.io",
  "PriorityClass.scheduling.k8s.io",
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
  "RuntimeClass.node.k8s.io",
  "StorageClass.storage.k8s.io",
  "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
  "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
  "VolumeAttachment.storage.k8s.io",
]);

/** Tools whose settings look like Kubernetes objects. No cluster serves these groups. */
const TOOL_GROUPS =
  /^(skaffold|backstage\.io|ctlptl\.dev|eksctl\.io|k3d\.io|kind\.x-k8s\.io|kpt\.dev|kuttl\.dev|kubeadm\.k8s\.io|[\w.]+\.config\.k8s\.io)$/;

let knownKinds: Map<string, KindInfo> | undefined;

export function knownKind(kind: Kind): KindInfo | undefined {
  knownKinds ??= new Map(KNOWN_KINDS.map((info) => [kindKey(info), info]));
  return knownKinds.get(kindKey(kind));
}

export function isClusterScoped(kind: Kind): boolean {
  return knownKind(kind)?.clusterScoped ?? BUILT_IN_CLUSTER_KINDS.has(kindKey(kind));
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
  const wanted = isClusterScoped(written) ? undefined : (written.namespace ?? defaultNamespace);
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
