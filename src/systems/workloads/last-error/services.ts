import { holdsAnchor } from "../../../containers/anchors.ts";
import { lastErrorIn } from "../../../containers/last-error.ts";
import { at, itemsAt, numberAt, objectAt, stringAt, stringMapAt } from "../../../model/json.ts";
import { POD, SERVICE } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { conditionOf, type Resource, targetOf } from "../../../model/resource.ts";
import { hasReadyReplicas, longRunningWorkloads, selectsPodsOf } from "../../kit/pods/long-running.ts";
import { isReady } from "../../kit/pods/pod-status.ts";
import { topWorkload } from "../../kit/pods/workload.ts";
import type { Reader } from "../../world.ts";
import { lastWritten } from "../inputs/changed-inputs.ts";
import { isConnectionFailure } from "./connection-words.ts";

const QUALIFIED_HOST = /([a-z][a-z\d-]{0,62})\.([a-z\d-]{1,63})\.svc\b/g;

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

/** The Services that a log's last error names, or whose address it gives, where that error is a failed connection. */
export function unreachedServices(log: string, workload: Resource, reader: Reader): Resource[] {
  const lines = lastErrorIn(log).filter(isConnectionFailure);
  if (lines.length === 0) return [];
  const said = lines.map(({ text }) => text).join("\n");
  const elsewhere = [...said.matchAll(QUALIFIED_HOST)].flatMap(
    ([, name = "", namespace]) => found(reader.get(targetOf(SERVICE, namespace, name))) ?? [],
  );
  const isNamed = ({ name, body }: Resource): boolean =>
    holdsAnchor(said, name) || holdsAnchor(said, stringAt(body, "spec", "clusterIP") ?? name);
  const beside = reader.select(SERVICE, { namespace: workload.namespace }).items;
  return [...elsewhere, ...beside.filter(isNamed)];
}

/** Since when the Service, as it is now written, has had a ready pod. RFC 3339, or undefined while it has none. */
export function servingSince(service: Resource, reader: Reader): string | undefined {
  const matchLabels = stringMapAt(service.body, "spec", "selector");
  if (Object.keys(matchLabels).length === 0) return undefined;
  const pods = reader.select(POD, { namespace: service.namespace, selector: { matchLabels } }).items.filter(isReady);
  const [first] = pods.map((pod) => conditionOf(pod, "Ready")?.since ?? "").sort();
  return first && [first, lastWritten(service) ?? ""].sort().at(-1);
}
