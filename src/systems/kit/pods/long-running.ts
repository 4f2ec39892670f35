import { type JsonObject, numberAt, stringMapAt } from "../../../model/json.ts";
import { DAEMON_SET, DEPLOYMENT, STATEFUL_SET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { matchesSelector } from "../../../model/selector.ts";
import type { Reader } from "../../world.ts";
import { selectAll } from "../references/select-all.ts";

// Workloads that keep pods running, and the labels by which a Service or a gateway selects those pods.

/** The Deployments, StatefulSets and DaemonSets of a namespace, or of all. */
export function longRunningWorkloads(reader: Reader, namespace?: string): readonly Resource[] {
  return selectAll(reader, [DEPLOYMENT, STATEFUL_SET, DAEMON_SET], { namespace }).items;
}

export function podLabelsOf({ body }: Resource): Record<string, string> {
  return stringMapAt(body, "spec", "template", "metadata", "labels");
}

export function selectsPodsOf(matchLabels: JsonObject, workload: Resource): boolean {
  return matchesSelector({ matchLabels }, podLabelsOf(workload));
}

export function hasReadyReplicas({ body }: Resource): boolean {
  return Boolean(numberAt(body, "status", "readyReplicas") ?? numberAt(body, "status", "numberReady"));
}
