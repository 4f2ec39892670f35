import { stringAt } from "../../model/json.ts";
import { EVENT, type Kind, POD } from "../../model/kinds.ts";
import { keyOf, ownerOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { failureOf } from "./api-error.ts";
import type { Mirror } from "./mirror.ts";
import { readSample } from "./objects.ts";
import { objectWant } from "./snapshot-writer.ts";

const SAMPLE_SIZE = 25;
const WORKLOADS_SHOWN = 4;
/** Pod, ReplicaSet or Job, Deployment or CronJob. */
const OWNER_DEPTH = 2;

/**
 * Reads a few failing pods and their owners, so that a problem can be shown long before all pods are in. A crash loop
 * keeps the phase Running, so those pods are found through Warning Events. Resolves to whether it found any.
 */
export async function previewFailures(
  mirror: Mirror,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const sample = async (kind: Kind, fieldSelector: string): Promise<readonly Resource[]> => {
    const served = await mirror.discovery.find(kind, signal);
    if (served.state !== "present") return [];
    const query = { endpoint: served.value, namespace, fieldSelector };
    try {
      return await readSample(mirror.client, query, SAMPLE_SIZE, signal);
    } catch (thrown) {
      failureOf(thrown); // The whole list meets the same failure, and reports it.
      return [];
    }
  };
  const read = async (targets: readonly Target[]): Promise<Resource[]> => {
    const few = [...new Map(targets.map((target) => [keyOf(target), target])).values()].slice(0, WORKLOADS_SHOWN);
    await Promise.all(few.map((target) => mirror.read(objectWant(target), signal)));
    return few.flatMap((target) => mirror.store.stored(keyOf(target)) ?? []);
  };

  const [pending, events] = await Promise.all([
    sample(POD, "status.phase=Pending"),
    sample(EVENT, "involvedObject.kind=Pod,reason=BackOff"),
  ]);
  const crashing = events.map(({ body, namespace }) =>
    targetOf(POD, namespace, stringAt(body, "involvedObject", "name") ?? ""),
  );
  const pods = [...pending, ...(await read(crashing))];
  let owned = pods;
  for (let depth = 0; depth < OWNER_DEPTH; depth++)
    owned = await read(owned.flatMap((object) => ownerOf(object) ?? []));
  for (const pod of pending) if (!mirror.store.stored(pod.id)) mirror.store.put(pod);
  return pods.length > 0;
}
