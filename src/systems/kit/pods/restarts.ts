import { at, type Json, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

const MINUTE = 60_000;
const FIRST_BACK_OFF = 10_000;
const LONGEST_BACK_OFF = 5 * MINUTE;
/** After a run this long, the kubelet forgets the container's back-off. */
const BACK_OFF_RESET = 10 * MINUTE;
/** Deaths further apart than this are separate accidents. */
const LONGEST_FAILED_RUN = 24 * 60 * MINUTE;
/** A run this many times as long as the failed one has outlived whatever ended that. */
const RUNS_TO_RECOVER = 3;

/** A container that is running, after it has died again and again, or once and only just now. */
export interface RestartLoop {
  readonly startedAt: string;
  /** How long this run must last, in milliseconds, for the loop to be over. */
  readonly recovery: number;
  readonly restarts: number;
  /** It serves for a long time between deaths. */
  readonly isSlow: boolean;
}

/**
 * Reads a container's status. One that ran for 90 seconds, waited 5 minutes and runs again has recovered after
 * 3 × 90 s + 5 min. Undefined when the status shows no loop, or does not say when this run began.
 */
export function restartLoopOf(status: Json): RestartLoop | undefined {
  const restarts = numberAt(status, "restartCount") ?? 0;
  if (restarts < (at(status, "ready") === true ? 1 : 2)) return undefined;
  const startedAt = stringAt(status, "state", "running", "startedAt");
  const last = objectAt(status, "lastState", "terminated");
  // A node that restarts ends every container with the reason Unknown.
  if (!startedAt || !last || /Unknown$/.test(stringAt(last, "reason") ?? "")) return undefined;
  const run = lengthOfRun(last);
  const isSlow = run > BACK_OFF_RESET;
  // A program may end its long runs on purpose, to be started afresh.
  const isPlanned = last.exitCode === 0 && last.reason !== "OOMKilled";
  if (run > LONGEST_FAILED_RUN || (isSlow && restarts < 3) || (isPlanned && (isSlow || restarts < 2))) return undefined;
  const waited = Date.parse(startedAt) - timeAt(last, "finishedAt");
  const backOff = Math.min(LONGEST_BACK_OFF, Math.max(FIRST_BACK_OFF, waited || backOffAfter(restarts)));
  return { startedAt, recovery: RUNS_TO_RECOVER * run + backOff, restarts, isSlow };
}

/** A dump's newest timestamp is often the restart itself, so there a single crash would never grow old. */
export function isLoopOver({ startedAt, recovery, restarts }: RestartLoop, reader: Reader): boolean {
  return (restarts < 2 && !reader.coverage.asksServer) || reader.isOlderThan(startedAt, recovery);
}

/**
 * Whether a loop may well be over, or does little harm. Many programs die a few times until their database is up, and
 * a dump without the pod's Events may show nothing later than the start that worked.
 */
export function isMildLoop(pod: Resource, { restarts, isSlow }: RestartLoop, reader: Reader): boolean {
  if (isSlow || restarts < 3) return true;
  return !reader.coverage.asksServer && backOffAfter(restarts) < LONGEST_BACK_OFF && reader.events(pod).length === 0;
}

/**
 * When a container began to fail, as far as is known: a status keeps only its last run. Where its restarts fill the
 * pod's whole life, it has failed from the start.
 */
export function firstFailureOf(pod: Resource, status: Json, reader: Reader): string | undefined {
  const restarts = numberAt(status, "restartCount") ?? 0;
  const last = objectAt(status, "lastState", "terminated") ?? objectAt(status, "state", "terminated");
  const started = stringAt(pod.body, "status", "startTime");
  const life = timeAt(last, "finishedAt") - Date.parse(started ?? "");
  if (restarts >= 2 && life <= restarts * 2 * (lengthOfRun(last) + backOffAfter(restarts))) return started;
  const name = stringAt(status, "name");
  const uid = at(pod.body, "metadata", "uid");
  const backOffs = reader
    .events(pod)
    .filter(({ body }) => (at(body, "involvedObject", "uid") ?? uid) === uid)
    .filter(({ body }) => stringAt(body, "message")?.startsWith(`Back-off restarting failed container ${name} `))
    .map(({ body }) => stringAt(body, "firstTimestamp"));
  // A run that was itself a restart began after an earlier death.
  const lastKnown = stringAt(last, restarts >= 2 && lengthOfRun(last) > 0 ? "startedAt" : "finishedAt");
  return [lastKnown, ...backOffs].sort()[0];
}

function backOffAfter(restarts: number): number {
  return Math.min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** (restarts - 1));
}

/** Zero for a container that could not be started, whose `startedAt` is absent or in 1970. */
export function lengthOfRun(terminated: Json | undefined): number {
  const started = timeAt(terminated, "startedAt");
  return (started > 0 && timeAt(terminated, "finishedAt") - started) || 0;
}

function timeAt(state: Json | undefined, name: string): number {
  return Date.parse(stringAt(state, name) ?? "");
}
