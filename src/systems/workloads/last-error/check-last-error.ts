import type { ErrorLine } from "../../../containers/last-error.ts";
import type { Clue } from "../../../containers/log-lines.ts";
import { found } from "../../../model/lookup.ts";
import type { CheckResult } from "../check.ts";
import { wasKilled } from "../crash-log.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { isInGracePeriod } from "../grace-period.ts";
import { groundCapability } from "./capabilities.ts";
import { groundCertificate, isFailedHandshake } from "./certificates.ts";
import { groundConnection, isConnectionFailure } from "./connections.ts";
import { groundDeniedRequest, isDeniedRequest } from "./denied-requests.ts";
import { groundFile, groundPosition } from "./file-lines.ts";
import { type Grounder, type Grounding, type LastError, lastErrorOf } from "./grounding.ts";
import { groundLogin, isRefusedLogin } from "./logins.ts";
import { groundListener, isListenFailure } from "./ports.ts";
import { groundRoot } from "./process-user.ts";
import { groundFlag, groundMisspeltKey, groundPath, groundVariable, groundWord } from "./quoted-inputs.ts";
import { groundServiceLink } from "./service-links.ts";
import { isStartError, startFault } from "./start-errors.ts";
import { groundWrite, isAboutAccess } from "./writes.ts";

/**
 * Failures that the system or a server answers with. The words around such an answer only say what the program was
 * doing, so no other lookup is tried on them.
 */
const REFUSALS: readonly (readonly [tells: (line: ErrorLine) => boolean, Grounder])[] = [
  [isDeniedRequest, groundDeniedRequest],
  [isFailedHandshake, groundCertificate],
  [isRefusedLogin, groundLogin],
  [isListenFailure, groundListener],
  [isConnectionFailure, groundConnection],
  [isAboutAccess, groundWrite],
];

/** For an error about an input, from the most exact anchor to the least. */
const INPUT_GROUNDERS: readonly Grounder[] = [
  groundWrite,
  groundPosition,
  groundRoot,
  groundMisspeltKey,
  groundPath,
  groundFile,
  groundFlag,
  groundVariable,
  groundWord,
];

/** Looks the last error of a crashing or stuck container up in what the container was given. */
export function checkLastError(evidence: ContainerEvidence): CheckResult[] {
  const { failures, view, crash, reader } = evidence;
  const failure =
    crash?.failure ?? failures.find(({ stage, container }) => stage === "ready" && container === view.container.name);
  if (!failure) return [];
  if (crash && isStartError(failure.message)) {
    const fault = startFault(evidence, failure.message);
    return fault ? [{ fault: { ...fault, observed: true }, explains: "run" }] : [];
  }
  // The file that the log misses has been mounted since, so the log is out of date.
  const isBack = ({ kind, name = "" }: Clue): boolean =>
    kind === "missing" && name.startsWith("/") && view.files.resolve(name).state === "present";
  if (crash?.clues.some((clue) => clue.isFinal && isBack(clue))) return [];
  const log = crash?.text ?? found(failure.log) ?? "";
  const hasStopped = crash !== undefined && !wasKilled(failure);
  const error = lastErrorOf(evidence, log, !hasStopped);
  const grounding = error && ground(error, hasStopped);
  if (!grounding) return [];
  const severity = failure.isMild || (!crash && isInGracePeriod(failure.since, reader)) ? "warning" : "error";
  const fault = { ...grounding.fault, severity, observed: true } as const;
  return [{ fault, explains: failure.stage, line: grounding.line.index, isFallback: true, isLastResort: true }];
}

function ground(error: LastError, hasStopped: boolean): Grounding | undefined {
  const setting = groundServiceLink(error) ?? groundCapability(error);
  if (setting) return setting;
  for (const line of error.lines) {
    const grounder = REFUSALS.find(([tells]) => tells(line))?.[1];
    if (grounder) return grounder(error);
  }
  // A running program also complains of what its clients send, which says nothing of what it was given.
  const whileRunning = isStuckInitContainer(error) ? [groundFlag] : [];
  for (const grounder of hasStopped ? INPUT_GROUNDERS : whileRunning) {
    const grounding = grounder(error);
    if (grounding) return grounding;
  }
  return undefined;
}

/** An init container has no clients. Where its log ends in a complaint or repeats one, it retries what cannot work. */
function isStuckInitContainer({ view, lines, log }: LastError): boolean {
  if (view.container.role !== "init") return false;
  const isRepeated = ({ raw }: ErrorLine): boolean => log.indexOf(raw) < log.lastIndexOf(raw);
  return lines.some((line, index) => line.isComplaint && (index === 0 || isRepeated(line)));
}
