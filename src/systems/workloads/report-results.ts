import type { Stage } from "../kit/pods/pod-failures.ts";
import type { Fault, World } from "../world.ts";
import type { CheckResult } from "./check.ts";

/** A reported fault, and the failure that it explains. */
export interface Explanation extends Pick<CheckResult, "container" | "line"> {
  readonly fault: Fault;
  readonly stage: Stage;
  /** It becomes a finding only if a producer turns out to fail. */
  readonly isPending: boolean;
}

/** Reports what the checks find, and returns those of the faults that would make a pod fail. */
export function reportResults(results: readonly CheckResult[], world: World): Explanation[] {
  const explanations: Explanation[] = [];
  const reported = new Set<Fault>();
  const report = (result: CheckResult): void => {
    const { explains: stage, container, line } = result;
    const { fault, state } = "need" in result ? world.need(result.need) : { fault: result.fault, state: "absent" };
    if ("fault" in result && !reported.has(result.fault)) reported.add(world.report(result.fault));
    if (fault && stage) explanations.push({ fault, stage, container, line, isPending: state !== "absent" });
  };
  for (const result of results) if (!result.isFallback) report(result);
  // Of several fallbacks for one failure, the one that rests on the latest line of the log stands.
  const fallbacks = results
    .filter(({ isFallback }) => isFallback)
    .sort((a, b) => Number(a.isLastResort ?? 0) - Number(b.isLastResort ?? 0) || (b.line ?? -1) - (a.line ?? -1));
  for (const result of fallbacks) {
    if (!explanations.some(({ stage, container }) => stage === result.explains && container === result.container))
      report(result);
  }
  return explanations;
}
