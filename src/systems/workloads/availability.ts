import { objectLink } from "../../model/graph.ts";
import { at, numberAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { conditionOf, labelOf, labelValue, type Resource } from "../../model/resource.ts";
import { counted } from "../../model/wording.ts";
import { isReady } from "../kit/pods/pod-status.ts";
import { type Family, isIdle, newestFirst } from "../kit/pods/workload.ts";
import { hasCondition } from "../kit/status/conditions.ts";
import { warningsOf } from "../kit/status/events.ts";
import type { Fault, Reader } from "../world.ts";
import { admissionBlocker } from "./blockers/admission.ts";
import type { Evidence } from "./evidence.ts";
import { isBeingReplaced, isInGracePeriod, isRollingOut } from "./grace-period.ts";

/** What a workload's own status says is wrong. Its text is foreign. */
export interface Shortfall {
  readonly reason: string;
  readonly message: string;
  readonly since?: string | undefined;
  /** How many pods it lacks. */
  readonly pods: number;
  /** It may be no more than a start or a replacement in progress. */
  readonly mayPass?: boolean;
}

export function shortfallOf(workload: Resource, family: Family, reader: Reader): Shortfall | undefined {
  const { children } = family;
  if (workload.kind === "Pod") return undefined;
  if (workload.kind === "CronJob") return children[0] && jobShortfall(children[0], reader);
  if (workload.kind === "Job") return jobShortfall(workload, reader);
  if (isIdle(workload)) return undefined;
  const count = (name: string): number => numberAt(workload.body, "status", name) ?? 0;
  const isDaemon = workload.kind === "DaemonSet";
  const wanted = isDaemon ? count("desiredNumberScheduled") : (numberAt(workload.body, "spec", "replicas") ?? 1);
  const ready = count(isDaemon ? "numberReady" : "readyReplicas");
  const existing = count(isDaemon ? "currentNumberScheduled" : "replicas");
  const pods = Math.max(0, wanted - ready);
  // A Deployment also shows the refusal of an older ReplicaSet, until the new one has taken over.
  const isOlderRefused = children.slice(1).some((set) => hasCondition(set, "ReplicaFailure"));
  const hasMovedOn =
    isOlderRefused && Boolean(numberAt(children[0]?.body, "status", "replicas")) && isRollingOut(workload);
  const refused = [...(hasMovedOn ? [] : [workload]), ...children.slice(0, 1)]
    .map((object) => conditionOf(object, "ReplicaFailure"))
    .find((condition) => condition?.status === "True");
  if (refused) return { ...refused, reason: "FailedCreate", pods };
  const event = existing < wanted ? failedCreate([workload, ...children.slice(0, 1)], reader) : undefined;
  if (event) return { ...event, pods };
  const progress = conditionOf(workload, "Progressing");
  if (progress?.status === "False") return { ...progress, pods };
  const available = conditionOf(workload, "Available");
  const isUnobserved = existing === 0 && count("observedGeneration") === 0;
  if (available ? available.status !== "False" : pods === 0 || isUnobserved) return undefined;
  const replaced = family.pods.filter(
    (pod) => (!isReady(pod) || at(pod.body, "metadata", "deletionTimestamp")) && isBeingReplaced(pod, workload, reader),
  );
  const isReplacement = replaced.length > 0 && replaced.length >= pods;
  if (isReplacement && (ready > 0 || isRollingOut(workload))) return undefined;
  // A condition's own time is often a dump's newest, so there it would never grow old.
  const mayPass = isReplacement || (reader.coverage.asksServer && isInGracePeriod(available?.since, reader));
  return {
    ...(available ?? { reason: "Unavailable", message: `${ready} of ${wanted} pods are ready` }),
    pods,
    mayPass,
  };
}

function jobShortfall(job: Resource, reader: Reader): Shortfall | undefined {
  const failed = conditionOf(job, "Failed");
  if (failed?.status === "True") return { ...failed, message: `Job ${job.name}: ${failed.message}`, pods: 0 };
  const hasPods = ["active", "succeeded"].some((name) => numberAt(job.body, "status", name));
  const event = hasPods ? undefined : failedCreate([job], reader);
  return event && { ...event, pods: 1 };
}

function failedCreate(objects: readonly Resource[], reader: Reader): Pick<Shortfall, "reason" | "message"> | undefined {
  return objects.flatMap((object) => warningsOf(object, reader)).find(({ reason }) => reason === "FailedCreate");
}

/** How bad the failures of a workload's pods are, for those who use it. Undefined for a Job or a bare Pod. */
export function outageOf({ workload, family }: Evidence): string | undefined {
  if (/^Pod$|Job$/.test(workload.kind)) return undefined;
  const count = (name: string): number | undefined => numberAt(workload.body, "status", name);
  const wanted = count("desiredNumberScheduled") ?? numberAt(workload.body, "spec", "replicas") ?? 1;
  const serving = family.pods.filter((pod) => isReady(pod) && !at(pod.body, "metadata", "deletionTimestamp"));
  const ready = Math.max(serving.length, count("readyReplicas") ?? count("numberReady") ?? 0);
  if (ready === 0) return "no replica ready";
  const hashOf = (pod: Resource | undefined): string | undefined =>
    pod && (labelValue(pod, "pod-template-hash") ?? labelValue(pod, "controller-revision-hash"));
  const newest = hashOf(newestFirst(family.pods)[0]);
  const areAllOld = serving.length > 0 && serving.every((pod) => hashOf(pod) !== newest);
  if (areAllOld) return `rollout stuck, ${counted(ready, "old pod still serves", "old pods still serve")}`;
  return ready < wanted ? `${ready} of ${wanted} replicas ready` : undefined;
}

export function shortfallFault(evidence: Evidence, shortfall: Shortfall, causes: readonly Fault[]): Fault {
  const { workload } = evidence;
  const { reason, message, since, pods, mayPass } = shortfall;
  const said = foreign([reason, message.trim()].filter(Boolean).join(": "));
  const blocker = reason === "FailedCreate" && causes.length === 0 ? admissionBlocker(evidence, message) : undefined;
  const statement = `${labelOf(workload)} ${workload.kind.endsWith("Job") ? "has failed" : "is not available"}: ${said}`;
  return {
    code: "not-ready",
    severity: mayPass ? "warning" : "error",
    subject: "status",
    title: reason === "FailedCreate" ? "its pods cannot be created" : foreign(reason || "unavailable"),
    message: statement,
    unexplained: blocker && {
      field: blocker.field,
      title: blocker.title,
      message: blocker.explanation ? `${blocker.explanation}. ${statement}` : statement,
    },
    fixes: blocker?.fixes,
    outage: outageOf(evidence),
    chain: [objectLink(workload, { status: "broken", detail: said })],
    causes,
    pods,
    since,
    observed: true,
  };
}
