import { at, itemsAt, numberAt, objectAt, stringAt, stringMapAt } from "../../../model/json.ts";
import { DAEMON_SET, DEPLOYMENT, POD, SERVICE, STATEFUL_SET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { matchesSelector } from "../../../model/selector.ts";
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
  const templates = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET]
    .flatMap((kind) => reader.select(kind, { namespace }).items)
    .filter((each) => matchesSelector(selector, stringMapAt(each.body, "spec", "template", "metadata", "labels")));
  const workloads = [...new Set([...templates, ...pods.items.map((pod) => topWorkload(pod, reader))])];
  // Files may hold a workload as it was written, with no word on its pods.
  const mayServe = (workload: Resource): boolean =>
    Boolean(numberAt(workload.body, "status", "readyReplicas") ?? numberAt(workload.body, "status", "numberReady")) ||
    (pods.items.length === 0 && !objectAt(workload.body, "status") && at(workload.body, "spec", "replicas") !== 0);
  const isKnown = workloads.length > 0 || pods.incomplete === undefined;
  return { workloads, isDown: isKnown && !pods.items.some(isReady) && !workloads.some(mayServe) };
}

export function portsOf({ body }: Resource): number[] {
  return itemsAt(body, "spec", "ports").flatMap(({ item }) => numberAt(item, "port") ?? []);
}

export function serviceWithAddress(
  address: string,
  namespace: string | undefined,
  reader: Reader,
): Resource | undefined {
  return reader
    .select(SERVICE, { namespace })
    .items.find(({ body }) => stringAt(body, "spec", "clusterIP") === address);
}
