import type { Finding } from "../model/finding.ts";
import { at, listAt } from "../model/json.ts";
import { isKind, WORKLOAD_KINDS } from "../model/kinds.ts";
import type { Resource, ResourceName } from "../model/resource.ts";

export function isWorkload(object: Resource): boolean {
  return WORKLOAD_KINDS.some((kind) => isKind(object, kind));
}

/** What someone is paged for: the workload with the most pods down, else one on the chain, else the faulty object. */
export function pagedFor({ impact, chain, object, resource }: Finding): Resource | ResourceName {
  const onChain = [...chain.map((link) => link.resource), object].flatMap((each) =>
    each && isWorkload(each) && each.kind !== "Pod" ? [each] : [],
  );
  return impact.workloads?.[0] ?? onChain.at(-1) ?? object ?? resource;
}

export interface Readiness {
  readonly ready: number;
  readonly wanted: number;
}

/** Undefined for what has no replicas, and for a manifest that is not running. */
export function readinessOf({ kind, served }: Resource): Readiness | undefined {
  if (at(served, "status") === undefined) return undefined;
  const count = (...path: string[]): number | undefined => {
    const value = at(served, ...path);
    return typeof value === "number" ? value : undefined;
  };
  if (kind === "Pod" && at(served, "status", "phase") !== "Succeeded") {
    const ready = listAt(served, "status", "containerStatuses").filter((status) => at(status, "ready") === true);
    return { ready: ready.length, wanted: listAt(served, "spec", "containers").length };
  }
  const wanted = count("status", "desiredNumberScheduled") ?? count("spec", "replicas") ?? count("status", "replicas");
  const ready = count("status", "numberReady") ?? count("status", "readyReplicas") ?? 0;
  return wanted === undefined ? undefined : { ready, wanted };
}

/** "0/2 ready", or nothing. */
export function readinessText(object: Resource | ResourceName): string {
  const readiness = "body" in object && isWorkload(object) ? readinessOf(object) : undefined;
  return readiness ? `${readiness.ready}/${readiness.wanted} ready` : "";
}
