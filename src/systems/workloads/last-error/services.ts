import { at, itemsAt, numberAt, objectAt, stringMapAt } from "../../../model/json.ts";
import { POD } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { hasReadyReplicas, longRunningWorkloads, selectsPodsOf } from "../../kit/pods/long-running.ts";
import { isReady } from "../../kit/pods/pod-status.ts";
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
