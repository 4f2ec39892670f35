import type { LogPanel } from "../../model/finding.ts";
import { found } from "../../model/lookup.ts";
import type { Fault } from "../world.ts";
import { shortfallFault } from "./availability.ts";
import type { LoggedFailure } from "./crash-log.ts";
import type { Evidence } from "./evidence.ts";
import { failureFault } from "./failure-fault.ts";
import { isBeingReplaced, isInGracePeriod } from "./grace-period.ts";
import type { Explanation } from "./report-results.ts";

export interface ExplainedFailure extends LoggedFailure {
  readonly causes: readonly Explanation[];
  /** The index of the last log line that a cause rests on. */
  readonly line: number | undefined;
  readonly panels: readonly LogPanel[];
}

/** Gives a failure the faults that stop a pod at its stage and in its container. */
export function explainFailure(failure: LoggedFailure, explanations: readonly Explanation[]): ExplainedFailure {
  const { pod, container } = failure;
  // Events expire, and a pod whose volume cannot be built then shows nothing at all.
  const stage = failure.stage === "starting" ? "mount" : failure.stage;
  const causes = explanations.filter((cause) => cause.stage === stage && (cause.container ?? container) === container);
  const lines = causes.flatMap(({ line }) => line ?? []);
  const line = lines.length > 0 ? Math.max(...lines) : undefined;
  const text = found(failure.log);
  const panels: LogPanel[] =
    text === undefined ? [] : [{ type: "log", title: `${pod.name} · ${container}`, text, marked: line }];
  return { ...failure, causes, line, panels };
}

/** One fault for each way in which the pods fail, and one for the workload's status where no pod tells of it. */
export function symptomsOf(
  evidence: Evidence,
  failures: readonly ExplainedFailure[],
  explanations: readonly Explanation[],
): Fault[] {
  const { shortfall } = evidence;
  const symptoms = failures
    .filter((failure) => !isUnderWay(evidence, failure))
    .map((failure) => failureFault(evidence, failure));
  if (!shortfall || (symptoms.length > 0 && shortfall.reason !== "FailedCreate")) return symptoms;
  // With no pod to look at, whatever would keep every pod from starting is the cause.
  const causes = explanations.filter(({ stage, fault }) =>
    shortfall.reason === "FailedCreate"
      ? stage === "create" && /service ?account/i.test(shortfall.message)
      : fault.severity !== "warning",
  );
  const faults = causes.map(({ fault }) => fault);
  return [...symptoms, shortfallFault(evidence, shortfall, faults)];
}

/** Pods that start, or a Job's pod that works, while nothing says that they will fail. */
function isUnderWay({ workload, shortfall, reader }: Evidence, failure: ExplainedFailure): boolean {
  const { stage, causes, since, message, pods } = failure;
  if (shortfall) return false;
  if (stage === "starting")
    return causes.every(({ isPending }) => isPending) && (since === undefined || isInGracePeriod(since, reader));
  if (stage !== "ready") return false;
  const isRollout = !message && causes.length === 0 && pods.every((pod) => isBeingReplaced(pod, workload, reader));
  return isRollout || workload.kind.endsWith("Job");
}
