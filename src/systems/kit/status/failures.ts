import { at, type Json, numberAt, stringAt } from "../../../model/json.ts";
import { annotationsOf, type Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { conditionsOf, type JudgedCondition } from "./conditions.ts";
import { warningsOf } from "./events.ts";
import type { FailingStatus } from "./report-status.ts";
import { isFailing, type Phase, phaseMessageOf, phasesOf, statedError } from "./status-fields.ts";
import { saysAtRest, saysFailure, saysProgress, tellsOfProgress } from "./status-words.ts";

/** A sign of failure, in the controller's own words. It is a warning where the object also says that it works. */
export interface StatusFailure extends FailingStatus {
  readonly severity: "error" | "warning";
}

export interface Health {
  /** The most telling first. */
  readonly failures: readonly StatusFailure[];
  /** Its status says that it does its job. */
  readonly works: boolean;
  /** What it says while it is in progress, which may name what it waits for. */
  readonly progress?: string | undefined;
  /** Why a status that is not healthy is no fault. A clause that names no object. */
  readonly unknownBecause?: string | undefined;
}

const MINUTE = 60_000;
/** A controller that keeps failing tries again at least every 17 minutes. */
const RECENT_EVENT = 30 * MINUTE;
const OLD_RUN_HOURS = 6;
const SLOW_PROGRESS = 60 * MINUTE;

const WORKING_PHASE =
  /^(?:cluster|app)? ?(?:ready|running|healthy|active|available|succeeded|completed?|bound|attached|green)$/i;
const FINISH_TIMES = [
  "completionTime",
  "completionTimestamp",
  "finishedAt",
  "finishTime",
  "endTime",
  "stoppedAt",
  "terminationTime",
  "failureTime",
];
const RUNS_ONCE = /(?:Run|Job|Workflow|Backup|Restore|Build)$/;
/** A lost race for an update, which the next try wins, and a policy's verdict on some other object. */
const NO_FAILURE_OF_ITS_OWN = /the object has been modified|^PolicyViolation /;

/** Judges any object by its conditions, its phase and its recent Warning Events. */
export function healthOf(object: Resource, reader: Reader): Health {
  const conditions = conditionsOf(object);
  const statedPhases = phasesOf(object);
  const phases = statedPhases.map(({ text }) => text);
  const overall = conditions.filter(({ polarity, isNested }) => polarity === "overall" && !isNested);
  const works =
    overall.length > 0
      ? overall.every(({ verdict }) => verdict === "healthy")
      : at(object.body, "status", "ready") === true || phases.some((phase) => WORKING_PHASE.test(phase));

  const isUnderWay =
    conditions.some(isWorkingOnIt) || phases.some((phase) => saysProgress(phase) && !WORKING_PHASE.test(phase));
  const isSettling = ({ message, reason, since }: JudgedCondition): boolean =>
    (isUnderWay || tellsOfProgress(message) || tellsOfProgress(reason)) &&
    !(since && reader.isOlderThan(since, SLOW_PROGRESS));
  const failing = conditions.filter((condition) => {
    if (condition.verdict !== "not ready") return condition.verdict === "failing";
    const isOutweighed = works && overall.length > 0 && condition.polarity === "part";
    return !isOutweighed && !isSettling(condition);
  });
  const stated = failing.filter(({ observedGeneration }) => !isStale(object, observedGeneration));
  const ofPhase = phaseFailures(object, statedPhases, works);
  const current = [
    ...stated.map((condition) => conditionFailure(condition, works)),
    ...(isStale(object, undefined) ? [] : ofPhase),
    ...eventFailures(object, overall, works, reader),
  ];
  if (current.length === 0) {
    if (failing.length > 0 || ofPhase.length > 0)
      return { failures: [], works, unknownBecause: "its failing status is about an earlier generation" };
    const isHalted = works || isSuspended(object, conditions, phases);
    return { failures: [], works, ...(isHalted ? {} : progressOf(object, conditions, phases, reader)) };
  }
  if (isSuspended(object, conditions, phases))
    return { failures: [], works, unknownBecause: "it is suspended, so its failing status is frozen" };
  if (isOldRun(object, current, reader))
    return { failures: [], works, unknownBecause: `it is a run that failed more than ${OLD_RUN_HOURS} hours ago` };
  return { failures: current.sort((a, b) => weightOf(b) - weightOf(a)), works };
}

export function statusFailuresOf(object: Resource, reader: Reader): readonly StatusFailure[] {
  return healthOf(object, reader).failures;
}

/** `Progressing` stays True after a rollout, under a reason that says so. */
function isWorkingOnIt({ type, status, reason, polarity }: JudgedCondition): boolean {
  if (polarity === "unknown" && status === "False") return reason === "Pending";
  const isAboutProgress = saysProgress(type) && !/running|started/i.test(type);
  const hasEnded = /available|complete|succe|retry/i.test(reason) || saysFailure(reason);
  return status === "True" && isAboutProgress && !hasEnded;
}

function weightOf({ severity, reason, message }: StatusFailure): number {
  return Number(severity === "error") * 4 + Number(message !== "") * 2 + Number(saysFailure(reason));
}

function conditionFailure(
  { type, status, reason, message, since, polarity }: JudgedCondition,
  works: boolean,
): StatusFailure {
  const severity = works && polarity !== "overall" ? "warning" : "error";
  return { condition: status ? `${type}=${status}` : type, reason, message, since, severity };
}

function phaseFailures(object: Resource, phases: readonly Phase[], works: boolean): StatusFailure[] {
  const phase = phases.find(isFailing);
  if (phase)
    return [{ reason: phase.text, message: phaseMessageOf(object, phase), severity: works ? "warning" : "error" }];
  // Few controllers clear such a field once they have recovered.
  const error = works || phases.length > 0 ? undefined : statedError(object);
  return error ? [{ reason: "an error", message: error, severity: "error" }] : [];
}

function eventFailures(
  object: Resource,
  overall: readonly JudgedCondition[],
  works: boolean,
  reader: Reader,
): StatusFailure[] {
  const recovered = works ? Math.max(...overall.map(({ since }) => Date.parse(since ?? "") || 0)) : 0;
  return warningsOf(object, reader)
    .filter(({ reason, message }) => !NO_FAILURE_OF_ITS_OWN.test(`${reason} ${message}`))
    .filter(({ last }) => !(Date.parse(last) <= recovered) && !reader.isOlderThan(last, RECENT_EVENT))
    .map(({ reason, message, first }) => ({
      reason,
      message,
      since: first || undefined,
      severity: !works && (saysFailure(reason) || saysFailure(message)) ? "error" : "warning",
    }));
}

/** A condition's own generation outranks the status's, which some controllers raise only on success. */
function isStale({ body }: Resource, own: Json | undefined): boolean {
  const observed = Number(own ?? at(body, "status", "observedGeneration"));
  return observed > 0 && observed < (numberAt(body, "metadata", "generation") ?? 0);
}

function progressOf(
  object: Resource,
  conditions: readonly JudgedCondition[],
  phases: readonly string[],
  reader: Reader,
): Pick<Health, "unknownBecause" | "progress"> {
  const waiting = conditions.filter(({ verdict }) => verdict === "in progress" || verdict === "not ready");
  if (waiting.length === 0 && !phases.some(saysProgress)) return {};
  const isSlow = waiting.some(({ since }) => since !== undefined && reader.isOlderThan(since, SLOW_PROGRESS));
  return {
    unknownBecause: isSlow ? "it has been in progress for more than an hour" : "it is still in progress",
    progress: waiting.find(({ message, observedGeneration }) => message !== "" && !isStale(object, observedGeneration))
      ?.message,
  };
}

function isSuspended(object: Resource, conditions: readonly JudgedCondition[], phases: readonly string[]): boolean {
  const spec = (name: string): Json | undefined => at(object.body, "spec", name);
  return (
    ["suspend", "suspended", "pause", "paused", "hibernate", "stopped"].some((name) => spec(name) === true) ||
    spec("replicas") === 0 ||
    spec("running") === false ||
    spec("runStrategy") === "Halted" ||
    Object.entries(annotationsOf(object)).some(
      ([name, value]) =>
        /\/(?:paused?|suspend(?:ed)?|pause-reconciliation|hibernation)$/.test(name) && /^(?:true|on|)$/i.test(value),
    ) ||
    conditions.some(
      ({ type, status, isNested }) =>
        !isNested && status === "True" && /^(?:Reconciliation)?(?:Paused|Suspended)$/.test(type),
    ) ||
    phases.some((phase) => saysAtRest(phase) && /^(?:paused|suspended|hibernat|stopped)/i.test(phase))
  );
}

/** A run that notes no end is dated by its failure, or else by its creation. */
function isOldRun({ kind, body }: Resource, failures: readonly StatusFailure[], reader: Reader): boolean {
  const finished = FINISH_TIMES.map((name) => stringAt(body, "status", name)).find(Boolean);
  const isFinal = failures.some(({ condition }) => condition === "Succeeded=False" || condition === "Failed=True");
  const fallback = failures[0]?.since ?? stringAt(body, "metadata", "creationTimestamp");
  const time = finished ?? (RUNS_ONCE.test(kind) && (isFinal || !failures[0]?.condition) ? fallback : undefined);
  return time !== undefined && reader.isOlderThan(time, OLD_RUN_HOURS * 60 * MINUTE);
}
