import type { Access } from "../../languages/shell/machine.ts";
import type { Stage } from "../kit/pods/pod-failures.ts";
import type { Fault, Reader } from "../world.ts";
import type { CheckResult } from "./check.ts";
import type { ContainerEvidence, Evidence } from "./evidence.ts";
import { checkFiles } from "./files/check-files.ts";

export { asEffects } from "./links.ts";

/** One container, with the results that the checks of its files have gathered. */
export interface Subject extends ContainerEvidence {
  readonly world: Reader;
  readonly suspects: { fault: Fault; stage: Stage; container: string }[];
  readonly results: CheckResult[];
  isFallback: boolean;
}

export function checkPodFiles({ containers }: Evidence): CheckResult[] {
  const stops = new Map<Access, Fault>();
  return containers.flatMap((evidence) => {
    const subject: Subject = { ...evidence, world: evidence.reader, suspects: [], results: [], isFallback: false };
    checkFiles(subject, stops);
    const inherited = subject.suspects.filter(({ fault }) =>
      subject.results.every((result) => !("fault" in result) || result.fault !== fault),
    );
    return [
      ...subject.results,
      ...inherited.map(({ fault, stage, container }) => ({ fault, explains: stage, container })),
    ];
  });
}

export function accuse(
  subject: Subject,
  fault: Fault,
  { stage = "run", explains, line }: { stage?: Stage; explains: boolean; line?: number | undefined },
): Fault {
  const container = subject.view.container.name;
  subject.results.push({
    fault,
    explains: explains ? stage : undefined,
    container,
    line,
    isFallback: subject.isFallback,
  });
  if (explains) subject.suspects.push({ fault, stage, container });
  return fault;
}

/** What is found after this question is a fallback. */
export function isExplained(subject: Subject): boolean {
  subject.isFallback = true;
  return subject.suspects.some(({ stage }) => stage === "run");
}
