/** A kind is known by its group too: several groups have a `Certificate`. The core group is "". */
export interface Kind {
  readonly group: string;
  readonly kind: string;
}

/** A kind with what kubectl would learn from discovery, which files do not offer. */
export interface KindInfo extends Kind {
  readonly plural: string;
  readonly shortNames?: readonly string[];
  readonly clusterScoped?: boolean;
  /** The server works such objects out on request, as it does metrics, and stores none. */
  readonly isComputed?: boolean;
}

export function kindKey({ group, kind }: Kind): string {
  return group === "" ? kind : `${kind}.${group}`;
}

export function isKind(a: Kind, b: Kind): boolean {
  return a.kind === b.kind && a.group === b.group;
}

/** Whether `typed` names this kind as kubectl reads it: any case, plural, short name, `.group`, `.version.group`. */
export function answersTo(info: KindInfo, typed: string): boolean {
  const [name = "", ...rest] = typed.toLowerCase().split(".");
  if (![info.kind.toLowerCase(), info.plural, ...(info.shortNames ?? [])].includes(name)) return false;
  const group = (/^v\d/.test(rest[0] ?? "") ? rest.slice(1) : rest).join(".");
  return group === "" || info.group === group || info.group.startsWith(`${group}.`);
}

/** The groups with a dot that Kubernetes itself serves. Others under k8s.io, such as Gateway API's, come from CRDs. */
const BUILT_IN_GROUP =
  /^(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|(?:flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io$/;

export function isCustomGroup(group: string): boolean {
  return group.includes(".") && !BUILT_IN_GROUP.test(group);
}

/** Scanners and network plugins keep one of these for each pod or image. They are large, and report no failure. */
export function isBulkKind({ kind }: Kind): boolean {
  return /(?:Report|Endpoint|EndpointSlice|Identity|Lease|Event)$/.test(kind);
}

const RBAC = "rbac.authorization.k8s.io";

export const SECRET: KindInfo = { group: "", kind: "Secret", plural: "secrets" };
export const CONFIG_MAP: KindInfo = { group: "", kind: "ConfigMap", plural: "configmaps", shortNames: ["cm"] };
export const NAMESPACE: KindInfo = {
  group: "",
  kind: "Namespace",
  plural: "namespaces",
  shortNames: ["ns"],
  clusterScoped: true,
};
export const SERVICE_ACCOUNT: KindInfo = {
  group: "",
  kind: "ServiceAccount",
  plural: "serviceaccounts",
  shortNames: ["sa"],
};
export const SERVICE: KindInfo = { group: "", kind: "Service", plural: "services", shortNames: ["svc"] };
export const EVENT: KindInfo = { group: "", kind: "Event", plural: "events", shortNames: ["ev"] };
export const POD: KindInfo = { group: "", kind: "Pod", plural: "pods", shortNames: ["po"] };
export const DEPLOYMENT: KindInfo = {
  group: "apps",
  kind: "Deployment",
  plural: "deployments",
  shortNames: ["deploy"],
};
export const REPLICA_SET: KindInfo = { group: "apps", kind: "ReplicaSet", plural: "replicasets", shortNames: ["rs"] };
export const STATEFUL_SET: KindInfo = {
  group: "apps",
  kind: "StatefulSet",
  plural: "statefulsets",
  shortNames: ["sts"],
};
export const DAEMON_SET: KindInfo = { group: "apps", kind: "DaemonSet", plural: "daemonsets", shortNames: ["ds"] };
export const JOB: KindInfo = { group: "batch", kind: "Job", plural: "jobs" };
export const CRON_JOB: KindInfo = { group: "batch", kind: "CronJob", plural: "cronjobs", shortNames: ["cj"] };
export const INGRESS: KindInfo = {
  group: "networking.k8s.io",
  kind: "Ingress",
  plural: "ingresses",
  shortNames: ["ing"],
};
export const ROLE: KindInfo = { group: RBAC, kind: "Role", plural: "roles" };
export const ROLE_BINDING: KindInfo = { group: RBAC, kind: "RoleBinding", plural: "rolebindings" };
export const CLUSTER_ROLE: KindInfo = { group: RBAC, kind: "ClusterRole", plural: "clusterroles", clusterScoped: true };
export const CLUSTER_ROLE_BINDING: KindInfo = {
  group: RBAC,
  kind: "ClusterRoleBinding",
  plural: "clusterrolebindings",
  clusterScoped: true,
};

export const WORKLOAD_KINDS: readonly KindInfo[] = [
  DEPLOYMENT,
  STATEFUL_SET,
  DAEMON_SET,
  CRON_JOB,
  JOB,
  REPLICA_SET,
  POD,
];

export const BUILT_IN_KINDS: readonly KindInfo[] = [
  SECRET,
  CONFIG_MAP,
  NAMESPACE,
  SERVICE_ACCOUNT,
  SERVICE,
  EVENT,
  INGRESS,
  ROLE,
  ROLE_BINDING,
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  ...WORKLOAD_KINDS,
];
