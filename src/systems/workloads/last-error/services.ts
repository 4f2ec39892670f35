import { at, itemsAt, numberAt, objectAt, stringAt, stringMapAt } from "../../../model/json.ts";
import { POD } from "../../../model/kinds.ts";
import { conditionOf, type Resource } from "../../../model/resource.ts";
import { hasReadyReplicas, longRunningWorkloads, selectsPodsOf } from "../../kit/pods/long-running.ts";
import { podFailuresOf } from "../../kit/pods/pod-failures.ts";
import { isReady } from "../../kit/pods/pod-status.ts";
import { createdAt } from "../../kit/pods/revisions.ts";
import { topWorkload } from "../../kit/pods/workload.ts";
import type { Reader } from "../../world.ts";

/** What stands behind a Service. */
export interface Backends {
  readonly workloads: readonly Resource[];
  /** It is known that none of its pods is ready. */
  readonly isDown: boolean;
}

export function backendsOf({ body, namespace }: Resource, reader: Reader): Backends {
  const selector = { matchLabels: stringMapAt(body, "spec", "selector") };
  if (Object.keys(selector.matchLabels).length === 0) return { workloads: [], isDown: false };
  const pods = reader.select(POD, { namespace, selector });
  const templates = longRunningWorkloads(reader, namespace).filter((each) => selectsPodsOf(selector.matchLabels, each));
  const workloads = [...new Set([...templates, ...pods.items.map((pod) => topWorkload(pod, reader))])];
  // Files may hold a workload as it was written, with no word on its pods.
  const mayServe = (workload: Resource): boolean =>
    hasReadyReplicas(workload) ||
    (pods.items.length === 0 && !objectAt(workload.body, "status") && at(workload.body, "spec", "replicas") !== 0);
  const isKnown = workloads.length > 0 || pods.incomplete === undefined;
  return { workloads, isDown: isKnown && !pods.items.some(isReady) && !workloads.some(mayServe) };
}

export function portsOf({ body }: Resource): number[] {
  return itemsAt(body, "spec", "ports").flatMap(({ item }) => numberAt(item, "port") ?? []);
}

/** Since when the Service, with the spec that it has now, has led to a sound pod. RFC 3339. Undefined if it does not. */
export function servingSince(service: Resource, reader: Reader): string | undefined {
  const matchLabels = stringMapAt(service.body, "spec", "selector");
  if (Object.keys(matchLabels).length === 0) return undefined;
  const pods = reader.select(POD, { namespace: service.namespace, selector: { matchLabels } }).items;
  const sound = pods.filter((pod) => isReady(pod) && podFailuresOf([pod], reader).length === 0);
  const [first] = sound.map((pod) => conditionOf(pod, "Ready")?.since ?? "").sort();
  const edits = itemsAt(service.body, "metadata", "managedFields").filter(({ item }) => at(item, "fieldsV1", "f:spec"));
  const times = [createdAt(service), ...edits.map(({ item }) => stringAt(item, "time"))];
  return first && [first, ...times.flatMap((time) => time ?? [])].sort().at(-1);
}
