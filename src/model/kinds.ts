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

function builtIn(group: string, kind: string, plural: string, shortName?: string): KindInfo {
  return { group, kind, plural, ...(shortName && { shortNames: [shortName] }) };
}

const clusterWide = (info: KindInfo): KindInfo => ({ ...info, clusterScoped: true });

export const SECRET = builtIn("", "Secret", "secrets");
export const CONFIG_MAP = builtIn("", "ConfigMap", "configmaps", "cm");
export const NAMESPACE = clusterWide(builtIn("", "Namespace", "namespaces", "ns"));
export const SERVICE_ACCOUNT = builtIn("", "ServiceAccount", "serviceaccounts", "sa");
export const SERVICE = builtIn("", "Service", "services", "svc");
export const EVENT = builtIn("", "Event", "events", "ev");
export const POD = builtIn("", "Pod", "pods", "po");
export const DEPLOYMENT = builtIn("apps", "Deployment", "deployments", "deploy");
export const REPLICA_SET = builtIn("apps", "ReplicaSet", "replicasets", "rs");
export const STATEFUL_SET = builtIn("apps", "StatefulSet", "statefulsets", "sts");
export const DAEMON_SET = builtIn("apps", "DaemonSet", "daemonsets", "ds");
export const JOB = builtIn("batch", "Job", "jobs");
export const CRON_JOB = builtIn("batch", "CronJob", "cronjobs", "cj");
export const INGRESS = builtIn("networking.k8s.io", "Ingress", "ingresses", "ing");
export const ROLE = builtIn(RBAC, "Role", "roles");
export const ROLE_BINDING = builtIn(RBAC, "RoleBinding", "rolebindings");
export const CLUSTER_ROLE = clusterWide(builtIn(RBAC, "ClusterRole", "clusterroles"));
export const CLUSTER_ROLE_BINDING = clusterWide(builtIn(RBAC, "ClusterRoleBinding", "clusterrolebindings"));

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

const WORKLOAD_GROUPS: ReadonlyMap<string, string> = new Map(WORKLOAD_KINDS.map(({ kind, group }) => [kind, group]));

export function isWorkload({ kind, group }: Kind): boolean {
  return WORKLOAD_GROUPS.get(kind) === group;
}
