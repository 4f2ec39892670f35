import { at, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { PodFailure } from "../kit/pods/pod-failures.ts";
import { createdAt, type Revision, revisionsOf } from "../kit/pods/revisions.ts";
import type { WorkloadTemplate } from "./evidence.ts";
import { isInGracePeriod } from "./grace-period.ts";
import { inputsChangedAfter } from "./inputs/changed-inputs.ts";
import { templateChanges } from "./template-changes.ts";

/** The kubelet's longest back-off, and the time that it may take to update a volume. */
export const LONGEST_WAIT: number = 7 * 60_000;

/**
 * Why a failure may be over though its pods still show it: what they were given has changed, and has not failed yet.
 * A marked sentence, or undefined. It stops holding as soon as the new input fails too, or the wait runs out.
 */
export function recoveryOf(
  template: WorkloadTemplate,
  failure: PodFailure,
  all: readonly PodFailure[],
): string | undefined {
  return replacedTemplate(template, failure, all) ?? replacedInput(template, failure);
}

function replacedTemplate(
  template: WorkloadTemplate,
  failure: PodFailure,
  all: readonly PodFailure[],
): string | undefined {
  const { workload, family, reader } = template;
  if (workload.kind !== "Deployment") return undefined;
  const [latest, ...older] = revisionsOf(workload, family, reader);
  const own = older.find(({ pods }) => pods.includes(failure.pod));
  if (!latest || !own) return undefined;
  const isNew = latest.pods.some((pod) => isInGracePeriod(createdAt(pod), reader));
  if (hasFailingPod(latest, all) || !isNew) return undefined;
  const isRestart = templateChanges(own.template, latest.template).length === 0;
  if (isRestart && inputsChangedAfter(failure.since, template).length === 0) return undefined;
  return `It has an older template, and ReplicaSet ${latest.object.name} is replacing it`;
}

export function hasFailingPod(revision: Revision, failures: readonly PodFailure[]): boolean {
  return failures.some((each) => !isStillStarting(each) && each.pods.some((pod) => revision.pods.includes(pod)));
}

/** Every program refuses its probes until it listens. */
export function isStillStarting({ stage, message }: PodFailure): boolean {
  return stage === "starting" || (stage === "ready" && /^$|^Startup|connection refused/.test(message));
}

function replacedInput(
  template: WorkloadTemplate,
  { stage, pod, exit, since, message, restarted }: PodFailure,
): string | undefined {
  let inputs =
    stage === "run" && isRetried(pod) && exit?.reason !== "OOMKilled"
      ? inputsChangedAfter(exit?.finishedAt, template)
      : [];
  // The kubelet's message names the object that it lacked, or a key.
  if ((stage === "mount" || stage === "configure") && /not found|couldn't find key|non-existent/.test(message))
    inputs = inputsChangedAfter(since, template).filter(
      ({ stored }) => message.includes(stored.name) || message.includes("non-existent"),
    );
  // Had the kubelet been backing off, it would have tried again long before such a late change.
  const isStale = (time: string): boolean =>
    stage === "run" && !restarted && Date.parse(time) - Date.parse(exit?.finishedAt ?? "") > LONGEST_WAIT;
  const input = inputs.find(({ time }) => time > (createdAt(pod) ?? "") && !isStale(time));
  if (!input || (!restarted && template.reader.isOlderThan(input.time, LONGEST_WAIT))) return undefined;
  return `${labelOf(input.stored)} changed at ${foreign(input.time)}, and the pod has not failed since. ${nextStep(restarted)}`;
}

export function isRetried({ body }: Resource): boolean {
  return stringAt(body, "spec", "restartPolicy") !== "Never" && at(body, "status", "phase") !== "Failed";
}

export function nextStep(hasRestarted: boolean | undefined): string {
  return hasRestarted ? "It is running again" : "The kubelet tries again within five minutes";
}
