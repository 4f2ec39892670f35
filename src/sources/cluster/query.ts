import { EVENT, isKind, type Kind, kindKey, SECRET } from "../../model/kinds.ts";
import type { Target } from "../../model/resource.ts";
import { type Endpoint, rootOf } from "./discovery.ts";

/** A set of objects of one kind, as a list or a watch asks for it. */
export interface Query {
  readonly endpoint: Endpoint;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** A longer list is passed over. */
  readonly mostObjects?: number | undefined;
}

type Parameters = Readonly<Record<string, string | number | boolean | undefined>>;

/** Left out of lists unless asked for by name or label: Helm's releases are most of the bytes of all Secrets. */
const WORTH_LISTING: Readonly<Record<string, string>> = {
  [kindKey(SECRET)]: "type!=helm.sh/release.v1",
  [kindKey(EVENT)]: "type=Warning",
};

/** The revisions that say how Helm's releases stand. */
export const CURRENT_RELEASES = "owner=helm,status!=superseded";

/** The pods of no Deployment, StatefulSet or DaemonSet. */
export const NOT_REPLICAS = "!pod-template-hash,!controller-revision-hash";

/** Whether a plain list of the object's kind would hold it. */
export function isListed(target: Target): boolean {
  return isKind(target, SECRET) ? !target.name.startsWith("sh.helm.release.v1.") : true;
}

/** False only for a selector that asks for them. */
export function avoidsHelmReleases(kind: Kind, labelSelector: string | undefined): boolean {
  return !isKind(kind, SECRET) || !/\bowner\b.*\bhelm\b/.test(labelSelector ?? "");
}

/** A list of releases asks for their metadata alone. A server that cannot do that sends them whole. */
export function acceptOf({ endpoint, labelSelector }: Query, verb: "list" | "watch"): string | undefined {
  if (avoidsHelmReleases(endpoint, labelSelector)) return undefined;
  const kind = verb === "list" ? "PartialObjectMetadataList" : "PartialObjectMetadata";
  return `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
}

/** No object can have another name, and in a path it would address something else. */
export function isPathSegment(name: string): boolean {
  return name !== "" && name !== "." && name !== ".." && !/[/%]|\p{Cs}/u.test(name);
}

export function collectionPath(query: Query, parameters: Parameters): string {
  const { endpoint, namespace, name, labelSelector } = query;
  const fields = [query.fieldSelector];
  if (name !== undefined) fields.push(`metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`);
  else if (avoidsHelmReleases(endpoint, labelSelector)) fields.push(WORTH_LISTING[kindKey(endpoint)]);
  else fields.push("type=helm.sh/release.v1");
  const fieldSelector = fields.filter(Boolean).join(",");
  return withParameters(basePath(endpoint, namespace), { labelSelector, fieldSelector, ...parameters });
}

export function objectPath(endpoint: Endpoint, namespace: string | undefined, name: string): string {
  return `${basePath(endpoint, namespace)}/${encodeURIComponent(name)}`;
}

export function withParameters(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return `${path}?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`;
}

/** As an RBAC rule and `kubectl auth can-i` name it: "secrets", "deployments.apps". */
export function resourceName({ plural, group }: Endpoint): string {
  return group === "" ? plural : `${plural}.${group}`;
}

function basePath({ apiVersion, namespaced, plural }: Endpoint, namespace: string | undefined): string {
  const scope = namespaced && namespace !== undefined ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `${rootOf(apiVersion)}${scope}/${plural}`;
}
