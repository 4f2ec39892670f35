import { type Clue, cluesIn } from "../../containers/log-lines.ts";
import { type PodSpec, readPodSpec } from "../../containers/pod-spec.ts";
import { type ContainerView, mayHideFault, type PodView, viewPod } from "../../containers/pod-view.ts";
import { at, type Json, listAt, numberAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import { type PodFailure, podFailuresOf } from "../kit/pods/pod-failures.ts";
import { isReady } from "../kit/pods/pod-status.ts";
import { type Family, holderFinder, isFinished, isIdle, newestFirst, podSpecOf } from "../kit/pods/workload.ts";
import { warningsOf } from "../kit/status/events.ts";
import type { Reader } from "../world.ts";
import { type Shortfall, shortfallOf } from "./availability.ts";
import { type LoggedFailure, wasKilled, withLogs } from "./crash-log.ts";
import { isAboutToChange } from "./pending-change.ts";
import { recoveryOf } from "./recovery.ts";

/** A workload, its pod spec and the objects that it has made. */
export interface WorkloadTemplate {
  readonly workload: Resource;
  readonly spec: PodSpec;
  readonly family: Family;
  readonly reader: Reader;
}

/** A workload's template, and what its status, pods, Events and logs show. */
export interface WorkloadEvidence extends WorkloadTemplate {
  readonly shortfall: Shortfall | undefined;
  readonly failures: readonly LoggedFailure[];
  /** Raw: what the kubelet and the controllers say of pods that cannot start. */
  readonly messages: readonly string[];
  /** Its pods are ready, or it wants none. A fault that we merely infer is then none, or not yet one. */
  readonly isRunning: boolean;
  /** A file may hold only a patch to a workload, in which anything can seem to be missing. */
  readonly isPatch: boolean;
}

export interface Evidence extends WorkloadEvidence {
  /** In the order in which they start. Empty for a patch, and for a running workload that can hide no fault. */
  readonly containers: readonly ContainerEvidence[];
}

/** What one container is given, and its crash if it has one that a file or a variable could explain. */
export interface ContainerEvidence extends WorkloadEvidence {
  readonly pod: PodView;
  readonly view: ContainerView;
  readonly crash: Crash | undefined;
}

export interface Crash {
  readonly failure: LoggedFailure;
  /** Raw: the log, then the runtime's message. Undefined when there is neither. */
  readonly text: string | undefined;
  readonly clues: readonly Clue[];
  /** The container as the failing pod has it, which may be older than the template. */
  readonly asRun: Json | undefined;
}

export function gatherEvidence(workload: Resource, family: Family, reader: Reader): Evidence {
  const spec = podSpecOf(workload);
  const shortfall = shortfallOf(workload, family, reader);
  const logged = withLogs(podFailuresOf(currentPods(workload, family, shortfall), reader), reader);
  const failures = logged.map((failure) => {
    const recovery = recoveryOf({ workload, spec, family, reader }, failure, logged);
    // The log tells of inputs that are gone, and would blame those that replaced them.
    return recovery ? { ...failure, recovery, log: undefined } : failure;
  });
  const hasReadyPods =
    family.isSummarised || family.pods.some(isReady) || Boolean(numberAt(workload.body, "status", "readyReplicas"));
  const hasWorked = (hasReadyPods && !shortfall && failures.length === 0) || hasSucceeded(family);
  const evidence: WorkloadEvidence = {
    workload,
    spec,
    family,
    shortfall,
    failures,
    messages: messagesOf(failures, shortfall, reader),
    isRunning: isIdle(workload) || (hasWorked && !isAboutToChange(workload, spec, reader)),
    isPatch: failures.length === 0 && !isWhole(workload, spec),
    reader,
  };
  const isSound =
    evidence.isRunning && failures.length === 0 && !mayHideFault(spec, holderFinder(reader, workload.namespace));
  if (evidence.isPatch || isSound) return { ...evidence, containers: [] };
  const pod = podViewOf(evidence);
  const containers = pod.containers.map((view) => ({ ...evidence, pod, view, crash: crashOf(view, failures) }));
  return { ...evidence, containers };
}

/** A live pod's security context, with what admission has added to the template's. */
export function admittedContext({ pods: [pod] }: Family): Json | undefined {
  return at(pod?.body, "spec", "securityContext");
}

export function podViewOf({ workload, spec, family, reader }: WorkloadTemplate): PodView {
  const [pod] = newestFirst(family.pods);
  const admitted = pod &&
    workload.served && { template: readPodSpec(workload.served, spec.field), pod: podSpecOf(pod) };
  return viewPod(workload.body, spec, holderFinder(reader, workload.namespace), admitted);
}

function isWhole(workload: Resource, spec: PodSpec): boolean {
  const needsSelector = /^(?:Deployment|StatefulSet|DaemonSet|ReplicaSet)$/.test(workload.kind);
  const hasSelector = !needsSelector || at(workload.body, "spec", "selector") !== undefined;
  return hasSelector && spec.containers.length > 0 && spec.containers.every(({ body }) => stringAt(body, "image"));
}

function hasSucceeded({ children: [latest] }: Family): boolean {
  return latest?.kind === "Job" && isFinished(latest);
}

/** A pod that was evicted, or whose Job tried again, stays in the list. It counts only while nothing replaces it. */
function currentPods(
  workload: Resource,
  { pods, children }: Family,
  shortfall: Shortfall | undefined,
): readonly Resource[] {
  if (workload.kind === "Pod") return pods;
  const job = workload.kind === "CronJob" ? children[0] : workload.kind === "Job" ? workload : undefined;
  if (job && isFinished(job)) return [];
  const alive = pods.filter(({ body }) => at(body, "status", "phase") !== "Failed");
  if (job) return shortfall || (alive.length === 0 && !numberAt(job.body, "status", "succeeded")) ? pods : alive;
  return shortfall && alive.length === 0 ? pods : alive;
}

function messagesOf(failures: readonly PodFailure[], shortfall: Shortfall | undefined, reader: Reader): string[] {
  const blocked = failures.filter(({ stage }) => stage === "mount" || stage === "configure" || stage === "pull");
  return [
    ...(shortfall?.reason === "FailedCreate" ? [shortfall.message] : []),
    ...blocked.flatMap(({ stage, pod, reason, message }) => {
      // Older events may tell of what has been repaired since, so the newest word on each matter decides.
      if (stage === "configure") return [message];
      const newest = new Map<string, string>();
      for (const warning of warningsOf(pod, reader)) {
        const matter = /for volume "[^"]*"/.exec(warning.message)?.[0] ?? warning.reason;
        if ((warning.reason === "FailedMount") === (stage === "mount") && !newest.has(matter))
          newest.set(matter, warning.message);
      }
      return [`${reason} ${message}`, ...newest.values()];
    }),
  ];
}

function crashOf({ container: { name, role } }: ContainerView, failures: readonly LoggedFailure[]): Crash | undefined {
  const failure = failures.find(({ stage, container }) => stage === "run" && container === name);
  if (!failure || failure.recovery || failure.exit?.reason === "OOMKilled") return undefined;
  const text = [found(failure.log)?.trimEnd(), failure.message].filter(Boolean).join("\n") || undefined;
  const asRun = listAt(failure.pod.body, "spec", role === "main" ? "containers" : "initContainers").find(
    (container) => at(container, "name") === name,
  );
  const clues = cluesIn(text ?? "").map((clue) => (wasKilled(failure) ? { ...clue, isFinal: false } : clue));
  return { failure, text, clues, asRun };
}
