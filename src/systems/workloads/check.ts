import type { Stage } from "../kit/pods/pod-failures.ts";
import type { Fault, Need } from "../world.ts";
import type { ContainerEvidence, Evidence } from "./evidence.ts";

/** A check reads the evidence and returns what it finds. It reports nothing, and sees no other check's results. */
export type Check = (evidence: Evidence) => CheckResult[];

/** A fault, or a reference that becomes one if it cannot be resolved. */
export type CheckResult = ({ readonly fault: Fault } | { readonly need: Need }) & {
  /** It is the cause of the pods that fail at this stage. */
  readonly explains?: Stage | undefined;
  /** Without one, it explains the failure of any container. */
  readonly container?: string | undefined;
  /** The index of the log line that it rests on. */
  readonly line?: number | undefined;
  /** It rests on the log alone, and is dropped when another result explains the same failure. */
  readonly isFallback?: boolean;
  /** A fallback that names the place of a fault but not its kind. Every other fallback goes before it. */
  readonly isLastResort?: boolean;
};

/** Makes a check of the whole workload from a check of one container. */
export function eachContainer(check: (evidence: ContainerEvidence) => CheckResult[]): Check {
  return ({ containers }) =>
    containers.flatMap((evidence) =>
      check(evidence).map((result) => ({ ...result, container: evidence.view.container.name })),
    );
}
