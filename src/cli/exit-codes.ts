import type { Severity } from "../model/codes.ts";
import type { Finding } from "../model/finding.ts";

export const EXIT = { clean: 0, findings: 1, couldNotRun: 2 } as const;

export const THRESHOLDS = ["error", "warning", "info", "never"] as const;
export type Threshold = Severity | "never";

export function exitCodeFor(findings: readonly Finding[], threshold: Threshold): number {
  if (threshold === "never") return EXIT.clean;
  const fails = findings.some(({ severity }) => THRESHOLDS.indexOf(severity) <= THRESHOLDS.indexOf(threshold));
  return fails ? EXIT.findings : EXIT.clean;
}
