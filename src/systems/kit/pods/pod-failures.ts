import { at, type Json, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { conditionOf, type Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { type Warning, warningsOf } from "../status/events.ts";
import { isReady } from "./pod-status.ts";
import { newestFirst } from "./workload.ts";

/** How far a pod got. `starting` has no sign of trouble yet; `ready` runs and fails its readiness probe. */
export type Stage = "create" | "schedule" | "starting" | "mount" | "sandbox" | "pull" | "configure" | "run" | "ready";

/** Pods of one workload that fail in one way. Its text is foreign. */
export interface PodFailure {
  readonly stage: Stage;
  readonly container: string | undefined;
  /** The one of `pods` that the other members describe, as a rule the newest. */
  readonly pod: Resource;
  readonly pods: Resource[];
  readonly reason: string;
  readonly message: string;
  readonly restarts?: number | undefined;
  readonly exit?: { readonly code: number; readonly reason: string } | undefined;
  /** The failed run is not the current one. */
  readonly restarted?: boolean;
}

type FailureOfOnePod = Omit<PodFailure, "pod" | "pods">;

const PULL_REASON = /^(?:ErrImage|ImagePull|ImageInspect|InvalidImageName|RegistryUnavailable)/;
const STARTING_REASON = /^(?:ContainerCreating|PodInitializing|)$/;

export function failuresOf(pods: readonly Resource[], reader: Reader): PodFailure[] {
  const failures = new Map<string, PodFailure>();
  for (const pod of newestFirst(pods.filter(mayFail))) {
    for (const failure of failuresOfPod(pod, reader)) {
      const key = `${failure.stage} ${failure.container}`;
      if (!failures.has(key)) failures.set(key, { ...failure, pod, pods: [] });
      failures.get(key)?.pods.push(pod);
    }
  }
  return [...failures.values()];
}

export function mayFail(pod: Resource): boolean {
  if (isReady(pod) || at(pod.body, "metadata", "deletionTimestamp")) return false;
  return objectAt(pod.body, "status") !== undefined && stringAt(pod.body, "status", "phase") !== "Succeeded";
}

function failuresOfPod(pod: Resource, reader: Reader): FailureOfOnePod[] {
  const statuses = ["initContainerStatuses", "containerStatuses"].flatMap((list) => listAt(pod.body, "status", list));
  const phase = stringAt(pod.body, "status", "phase");
  const podReason = stringAt(pod.body, "status", "reason");
  const ofPod = (stage: Stage, { reason, message }: Warning): FailureOfOnePod[] => [
    { stage, container: undefined, reason, message },
  ];
  const said = { reason: podReason ?? phase ?? "", message: stringAt(pod.body, "status", "message") ?? "" };
  if (phase === "Failed" && podReason) return ofPod("sandbox", said);
  const ofContainers = statuses.flatMap((status) => containerFailure(status) ?? []);
  if (ofContainers.length > 0) return ofContainers;
  if (phase === "Failed") return ofPod("sandbox", said);
  const scheduled = conditionOf(pod, "PodScheduled");
  if (scheduled?.status === "False") return scheduled.reason === "SchedulingGated" ? [] : ofPod("schedule", scheduled);
  if (statuses.length > 0 && phase !== "Pending" && statuses.every((status) => at(status, "ready") === true)) {
    const ready = conditionOf(pod, "Ready");
    return ready ? ofPod("ready", ready) : [];
  }
  const warnings = warningsOf(pod, reader);
  const warned = (pattern: RegExp): Warning | undefined => warnings.find(({ reason }) => pattern.test(reason));
  const running = statuses.filter((status) => at(status, "state", "running") || at(status, "state", "terminated"));
  if (running.length === 0) {
    const mount =
      warnings.find(({ message }) => message.startsWith("MountVolume.")) ??
      warned(/^Failed(?:Mount|AttachVolume|MapVolume)$/);
    const sandbox = warned(/^FailedCreatePodSandBox$|^NetworkNotReady$/);
    if (mount) return ofPod("mount", mount);
    return sandbox ? ofPod("sandbox", sandbox) : ofPod("starting", { reason: "", message: "" });
  }
  const container = stringAt(
    running.findLast((status) => at(status, "ready") !== true),
    "name",
  );
  return [{ stage: "ready", container, reason: "", message: "", ...warned(/^Unhealthy$/) }];
}

function containerFailure(status: Json): FailureOfOnePod | undefined {
  if (at(status, "ready") === true) return undefined;
  const container = stringAt(status, "name") ?? "";
  const restarts = numberAt(status, "restartCount");
  const waiting = objectAt(status, "state", "waiting");
  const reason = stringAt(waiting, "reason") ?? "";
  const message = stringAt(waiting, "message") ?? "";
  if (waiting && reason !== "CrashLoopBackOff" && reason !== "RunContainerError") {
    if (STARTING_REASON.test(reason)) return undefined;
    return { stage: PULL_REASON.test(reason) ? "pull" : "configure", container, reason, message };
  }
  const terminated = objectAt(status, "state", "terminated");
  const last = terminated ?? objectAt(status, "lastState", "terminated");
  const code = numberAt(last, "exitCode");
  const restarted = at(status, "state", "running") !== undefined;
  // One restart long ago does not make a container that is slow to become ready a crash loop.
  if (!waiting && (!code || (restarted && (restarts ?? 0) < 2))) return undefined;
  const exit = code === undefined ? undefined : { code, reason: stringAt(last, "reason") ?? "" };
  const said = stringAt(last, "message") ?? (reason === "RunContainerError" ? message : "");
  return { stage: "run", container, reason: reason || (exit?.reason ?? ""), message: said, restarts, exit, restarted };
}
