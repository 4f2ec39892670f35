import type { Diagnosis } from "../model/diagnosis.ts";
import type { Finding } from "../model/finding.ts";
import { at, type Json, listAt, numberAt, stringAt } from "../model/json.ts";
import { isKind, isWorkload, POD } from "../model/kinds.ts";
import { groupBy } from "../model/multimap.ts";
import { labelsOf, ownerOf, type Resource, type ResourceName } from "../model/resource.ts";
import { matchesSelector } from "../model/selector.ts";
import { memoLast } from "./memo.ts";
import type { Subject } from "./view.ts";

/** A pod's name starts with its workload's, cut to make room for a suffix. */
const KEPT_OF_A_NAME = 40;

/** What someone is paged for: the workload with the most pods down, else one on the chain, else the faulty object. */
export function pagedFor({ impact, chain, object, resource }: Finding): Resource | ResourceName {
  const onChain = [...chain.map((link) => link.resource), object].flatMap((each) =>
    each && isWorkload(each) && each.kind !== "Pod" ? [each] : [],
  );
  return impact.workloads?.[0] ?? onChain.at(-1) ?? object ?? resource;
}

/** The selected workload or pod; else those that the selected problem keeps down. */
export function workloadsOf({ resource, finding }: Subject): readonly Resource[] {
  if (resource && isWorkload(resource)) return [resource];
  const paged = finding && pagedFor(finding);
  if (finding?.impact.workloads?.length) return finding.impact.workloads;
  return paged && "body" in paged && isWorkload(paged) ? [paged] : [];
}

const podsByNamespace = memoLast((diagnosis: Diagnosis) =>
  groupBy(
    [...diagnosis.objects()].filter((object) => isKind(object, POD)),
    ({ namespace = "" }) => namespace,
  ),
);

/** By selector, as kubectl finds them, since a dump may leave out the ReplicaSets between. */
export function podsOf(diagnosis: Diagnosis, workload: Resource): Resource[] {
  if (isKind(workload, POD)) return [workload];
  const selector = at(workload.body, "spec", "selector");
  const isOwn = (pod: Resource): boolean =>
    selector ? matchesSelector(selector, labelsOf(pod)) : ownerOf(pod)?.name.replace(/-\d+$/, "") === workload.name;
  const pods = isWorkload(workload) ? podsByNamespace(diagnosis).get(workload.namespace ?? "") : [];
  return (pods ?? []).filter((pod) => pod.name.startsWith(workload.name.slice(0, KEPT_OF_A_NAME)) && isOwn(pod));
}

export function containerStatusesOf({ body }: Resource): Json[] {
  return ["initContainerStatuses", "containerStatuses"].flatMap((list) => listAt(body, "status", list));
}

export function restartsOf(pods: readonly Resource[]): number {
  return pods
    .flatMap(containerStatusesOf)
    .reduce<number>((sum, status) => sum + (numberAt(status, "restartCount") ?? 0), 0);
}

/** When a container of these pods last ended before a restart, in milliseconds; 0 if none has. */
export function lastCrashOf(pods: readonly Resource[]): number {
  return pods
    .flatMap(containerStatusesOf)
    .map((status) => Date.parse(stringAt(status, "lastState", "terminated", "finishedAt") ?? "") || 0)
    .reduce((latest, time) => Math.max(latest, time), 0);
}

interface Readiness {
  readonly ready: number;
  readonly wanted: number;
}

/** Undefined for what has no replicas, and for a manifest that is not running. */
function readinessOf(object: Resource | ResourceName): Readiness | undefined {
  if (!("body" in object) || !isWorkload(object)) return undefined;
  const { kind, body, served = body } = object;
  if (Object.keys(at(served, "status") ?? {}).length === 0) return undefined;
  const count = (...path: string[]): number | undefined => numberAt(served, ...path);
  if (kind === "Pod" && at(served, "status", "phase") !== "Succeeded") {
    const ready = listAt(served, "status", "containerStatuses").filter((status) => at(status, "ready") === true);
    return { ready: ready.length, wanted: listAt(served, "spec", "containers").length };
  }
  const wanted = count("status", "desiredNumberScheduled") ?? count("spec", "replicas") ?? count("status", "replicas");
  const ready = count("status", "numberReady") ?? count("status", "readyReplicas") ?? 0;
  return wanted === undefined ? undefined : { ready, wanted };
}

export function isUnready(object: Resource | ResourceName): boolean {
  const readiness = readinessOf(object);
  return readiness !== undefined && readiness.ready < readiness.wanted;
}

/** "0/2 ready", or nothing. */
export function readinessText(object: Resource | ResourceName): string {
  const readiness = readinessOf(object);
  return readiness ? `${readiness.ready}/${readiness.wanted} ready` : "";
}
