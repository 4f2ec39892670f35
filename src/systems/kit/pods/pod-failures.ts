import { at, type Json, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { conditionOf, type Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { type Warning, warningsOf } from "../status/events.ts";
import { isReady } from "./pod-status.ts";
import { firstFailureOf, isLoopOver, isMildLoop, lengthOfRun, restartLoopOf } from "./restarts.ts";
import { isOwnedByWorkload, newestFirst } from "./workload.ts";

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
  readonly exit?: Exit | undefined;
  /** The failed run is not the current one. */
  readonly restarted?: boolean;
  /** The container is ready between deaths, which are few or far apart. */
  readonly isMild?: boolean;
  /** A marked sentence: what the pods were given has changed since they failed, so the failure may be over. */
  readonly recovery?: string | undefined;
  /** When the first of the pods began to fail. RFC 3339. */
  readonly since?: string | undefined;
}

/** How the failed run ended. */
export interface Exit {
  readonly code: number;
  readonly reason: string;
  /** How long it ran. Zero where that is not known. */
  readonly seconds: number;
  /** RFC 3339. */
  readonly finishedAt: string | undefined;
}

type FailureOfOnePod = Omit<PodFailure, "pod" | "pods">;

const PULL_REASON = /^(?:ErrImage|ImagePull|ImageInspect|InvalidImageName|RegistryUnavailable)/;
const STARTING_REASON = /^(?:ContainerCreating|PodInitializing|)$/;

export function podFailuresOf(pods: readonly Resource[], reader: Reader): PodFailure[] {
  const failures = new Map<string, PodFailure>();
  for (const pod of newestFirst(pods.filter(mayFail))) {
    for (const failure of failuresOfPod(pod, reader)) {
      const key = `${failure.stage} ${failure.container}`;
      const known = failures.get(key) ?? { ...failure, pod, pods: [] };
      const [since] = [known.since, failure.since, notReadySince(pod)].sort();
      known.pods.push(pod);
      failures.set(key, { ...known, since, isMild: Boolean(known.isMild && failure.isMild) });
    }
  }
  return [...failures.values()];
}

/** A ready pod may be between two crashes. */
export function mayFail(pod: Resource): boolean {
  if (at(pod.body, "metadata", "deletionTimestamp")) return false;
  if (isReady(pod)) return containerStatuses(pod).some(restartLoopOf);
  return objectAt(pod.body, "status") !== undefined && stringAt(pod.body, "status", "phase") !== "Succeeded";
}

/** Its workload is judged in its place, so the thousands of such pods in a cluster need no look of their own. */
export function isSoundReplica(object: Resource): boolean {
  return object.kind === "Pod" && isOwnedByWorkload(object) && !mayFail(object);
}

function notReadySince(pod: Resource): string | undefined {
  return (
    conditionOf(pod, "Ready")?.since ??
    stringAt(pod.body, "status", "startTime") ??
    stringAt(pod.body, "metadata", "creationTimestamp")
  );
}

function containerStatuses({ body }: Resource): Json[] {
  return [...listAt(body, "status", "initContainerStatuses"), ...listAt(body, "status", "containerStatuses")];
}

/** The kubelet stops the sidecars once the pod's work is over, so how they end is no failure. */
function stoppedSidecars({ body }: Resource): (Json | undefined)[] {
  const policy = stringAt(body, "spec", "restartPolicy");
  const mains = listAt(body, "status", "containerStatuses");
  const hasEnded = (status: Json): boolean => {
    const code = numberAt(status, "state", "terminated", "exitCode");
    return policy === "Never" ? code !== undefined : policy === "OnFailure" && code === 0;
  };
  if (at(body, "status", "phase") !== "Failed" && !(mains.length > 0 && mains.every(hasEnded))) return [];
  return listAt(body, "spec", "initContainers")
    .filter((container) => at(container, "restartPolicy") === "Always")
    .map((container) => at(container, "name"));
}

function failuresOfPod(pod: Resource, reader: Reader): FailureOfOnePod[] {
  const stopped = stoppedSidecars(pod);
  const statuses = containerStatuses(pod).filter((status) => !stopped.includes(at(status, "name")));
  const phase = stringAt(pod.body, "status", "phase");
  const podReason = stringAt(pod.body, "status", "reason");
  const ofPod = (stage: Stage, { reason, message }: Warning): FailureOfOnePod[] => [
    { stage, container: undefined, reason, message },
  ];
  const said = { reason: podReason ?? phase ?? "", message: stringAt(pod.body, "status", "message") ?? "" };
  if (phase === "Failed" && podReason) return ofPod("sandbox", said);
  const ofContainers = statuses.flatMap((status) => containerFailure(pod, status, reader) ?? []);
  if (ofContainers.length > 0 || isReady(pod)) return ofContainers;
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
  const unready = running.findLast((status) => at(status, "ready") !== true);
  return [{ stage: "ready", container: stringAt(unready, "name"), reason: "", message: "", ...warned(/^Unhealthy$/) }];
}

function containerFailure(pod: Resource, status: Json, reader: Reader): FailureOfOnePod | undefined {
  const isUp = at(status, "ready") === true;
  const loop = restartLoopOf(status);
  const isJudgedByTime = isUp || at(status, "state", "running", "startedAt") !== undefined;
  if (isJudgedByTime && (!loop || isLoopOver(loop, reader))) return undefined;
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
  // The kubelet may show the end of a run, and no back-off, for as long as it waits to start the next.
  const keepsEnding =
    terminated !== undefined &&
    (restarts ?? 0) >= 2 &&
    (stringAt(pod.body, "spec", "restartPolicy") ?? "Always") === "Always" &&
    listAt(pod.body, "status", "containerStatuses").includes(status);
  // One restart does not make a container that is slow to become ready a crash loop.
  if (!waiting && !loop && !keepsEnding && (!code || (restarted && (restarts ?? 0) < 2))) return undefined;
  const run = { seconds: lengthOfRun(last) / 1000, finishedAt: stringAt(last, "finishedAt") };
  const exit = code === undefined ? undefined : { code, reason: stringAt(last, "reason") ?? "", ...run };
  const said = stringAt(last, "message") ?? (reason === "RunContainerError" ? message : "");
  return {
    stage: "run",
    container,
    reason: reason || (exit?.reason ?? ""),
    message: said,
    restarts,
    exit,
    restarted,
    isMild: isUp && loop !== undefined && isMildLoop(pod, loop, reader),
    since: firstFailureOf(pod, status, reader),
  };
}
