import { stringAt } from "../../model/json.ts";
import type { Evidence } from "./evidence.ts";
import type { ExplainedFailure } from "./explain.ts";
import { isStillStarting } from "./recovery.ts";

/** Until then, a workload that is not ready says nothing of itself. */
const FIRST_START = 60_000;

/** It was created less than a minute ago, and its pods show nothing but that they are starting. */
export function isOnFirstStart(evidence: Evidence, failures: readonly ExplainedFailure[]): boolean {
  const { workload, shortfall, reader } = evidence;
  const created = stringAt(workload.body, "metadata", "creationTimestamp");
  // An object that was restored from a backup is new, while its failure is not.
  const times = [shortfall, ...failures].flatMap((each) => each?.since ?? []);
  if (!reader.coverage.asksServer || created === undefined || times.length === 0) return false;
  if (shortfall && !shortfall.reason.endsWith("Unavailable")) return false;
  if (!failures.every((failure) => isStillStarting(failure) && failure.causes.length === 0)) return false;
  return [created, ...times].every((time) => !reader.isOlderThan(time, FIRST_START));
}
