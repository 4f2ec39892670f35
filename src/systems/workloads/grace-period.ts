import { numberAt, stringAt } from "../../model/json.ts";
import { annotationValue, conditionOf, type Resource } from "../../model/resource.ts";
import { createdAt } from "../kit/pods/revisions.ts";
import type { Reader } from "../world.ts";

/** Starting takes a while, and is no error until this has passed. */
const GRACE_PERIOD = 5 * 60_000;
/** How long after its deadline the kubelet may take to remove a pod. */
const REMOVAL_TIME = 60_000;

export function isInGracePeriod(since: string | undefined, reader: Reader): boolean {
  return since !== undefined && !reader.isOlderThan(since, GRACE_PERIOD);
}

/** It is on its way out and not overdue, or a rollout has only just made it. */
export function isBeingReplaced(pod: Resource, workload: Resource, reader: Reader): boolean {
  const deadline = stringAt(pod.body, "metadata", "deletionTimestamp");
  if (deadline) return !reader.isOlderThan(deadline, REMOVAL_TIME);
  return isRollingOut(workload) && isInGracePeriod(createdAt(pod), reader);
}

/** Its controller is replacing the pods of an older template. */
export function isRollingOut(workload: Resource): boolean {
  const { kind, body } = workload;
  if (stringAt(body, "spec", "updateStrategy", "type") === "OnDelete") return false;
  if (kind === "StatefulSet")
    return stringAt(body, "status", "updateRevision") !== stringAt(body, "status", "currentRevision");
  if (kind === "DaemonSet") {
    const count = (name: string): number => numberAt(body, "status", name) ?? 0;
    return count("observedGeneration") > 1 && count("updatedNumberScheduled") < count("desiredNumberScheduled");
  }
  const isFirst = (annotationValue(workload, "deployment.kubernetes.io/revision") ?? "1") === "1";
  const reason = conditionOf(workload, "Progressing")?.reason ?? "";
  return !isFirst && /^(?:ReplicaSetUpdated|NewReplicaSetCreated|FoundNewReplicaSet)$/.test(reason);
}
