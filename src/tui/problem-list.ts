import { isSymptom } from "../model/codes.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { type Finding, isRootCause } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import { groupBy } from "../model/multimap.ts";
import { labelOf } from "../model/resource.ts";
import type { SessionState } from "../sources/session-state.ts";
import { passes } from "./keys/filter.ts";
import { placeOrTop } from "./keys/movement.ts";
import { latest } from "./lookups.ts";
import { memoLast } from "./memo.ts";
import { type End, GONE, RESOLVED, RESTARTED, SEVERITIES, type Status } from "./status.ts";
import { lastCrashOf, pagedFor, podsOf, workloadsOf } from "./workloads.ts";

export interface Problem {
  readonly finding: Finding;
  /** The gate of the finding's own run, which knows secret values that have changed since. */
  readonly gate: Gate;
  readonly resolved: boolean;
  /** How it went, which need not be by a repair. */
  readonly end?: End;
  /** When it was seen to end, in milliseconds. */
  readonly endedAt?: number;
  /** It ended a while ago, and will soon leave the list. */
  readonly faded?: boolean;
  /** Problems of one workload share this, and stand together. */
  readonly group: string;
}

/** The root causes on screen, with those that were repaired while the user watched. */
export interface ProblemList {
  readonly problems: readonly Problem[];
  /** Resolved problems that have left the list. A view that was opened on one still says how it ended. */
  readonly past: readonly Problem[];
  /** A finding's id. Until there is one, the worst problem is the selected one. */
  readonly selected?: string | undefined;
  /** The list comes from a whole reading, so a problem that goes from it was repaired. */
  readonly settled: boolean;
}

export const NO_PROBLEMS: ProblemList = { problems: [], past: [], settled: false };
export const UNCHECKED_GROUP = "Not checked";
const MOST_RESOLVED = 20;
const FADES_AFTER_MILLISECONDS = 5000;
const SHAKY_MILLISECONDS = 60_000;
const GOES_AFTER_MILLISECONDS = 15_000;

export function isSettled({ phase }: SessionState): boolean {
  return phase === "ready" || phase === "watching";
}

export function selectedIndex({ problems, selected }: ProblemList): number {
  return placeOrTop(problems, ({ finding }) => finding.id === selected);
}

export function selectedProblem(list: ProblemList): Problem | undefined {
  return list.problems[selectedIndex(list)];
}

export function statusOf({ finding, end }: Problem): Status {
  return end ?? SEVERITIES[finding.severity];
}

/** How a problem ended. Undefined while it lasts. */
export function endOf({ problems, past }: ProblemList, finding: Finding): End | undefined {
  return [...problems, ...past].find((problem) => problem.resolved && problem.finding.id === finding.id)?.end;
}

/** The unrepaired findings of the same workload, this one included. */
export function siblingsOf({ problems }: ProblemList, finding: Finding): Finding[] {
  const group = groupOf(finding);
  return problems.filter((problem) => problem.group === group && !problem.resolved).map((problem) => problem.finding);
}

/** The title. Where that names only a symptom, the line of the log that tells the fault follows. */
export function headlineOf({ title, code, chain }: Finding): string {
  const line = isSymptom(code) ? chain.findLast(({ kind }) => kind === "log")?.detail : undefined;
  return line ? `${title}: "${line}"` : title;
}

function groupOf(finding: Finding): string {
  return finding.code === "unverified" ? UNCHECKED_GROUP : labelOf(pagedFor(finding));
}

/** A container without probes is ready for a moment between any two crashes. */
function howEnded(finding: Finding, diagnosis: Diagnosis, now: number): End {
  const { object, code } = finding;
  if (object && !latest(diagnosis, object)) return GONE;
  const pods = isSymptom(code) ? workloadsOf({ finding }).flatMap((workload) => podsOf(diagnosis, workload)) : [];
  return now - lastCrashOf(pods) < SHAKY_MILLISECONDS ? RESTARTED : RESOLVED;
}

function inGroups(problems: readonly Problem[]): Problem[][] {
  return [...groupBy(problems, ({ group }) => group).values()];
}

/** The list after a new diagnosis. Resolved problems sink to the end, unless the user is looking at them. */
export function followProblems(list: ProblemList, session: SessionState, now: number): ProblemList {
  const { diagnosis } = session;
  if (!diagnosis) return NO_PROBLEMS;
  const { findings, gate } = diagnosis;
  const open = findings
    .filter(isRootCause)
    .map((finding): Problem => ({ finding, gate, resolved: false, group: groupOf(finding) }));
  const present = new Set(findings.map(({ id }) => id));
  const gone = (list.settled ? list.problems : [])
    .filter(({ finding }) => finding.severity !== "info" && !present.has(finding.id))
    .sort((a, b) => Number(b.finding.id === list.selected) - Number(a.finding.id === list.selected))
    .slice(0, MOST_RESOLVED)
    .map((problem) => ({ endedAt: now, ...problem, resolved: true, end: howEnded(problem.finding, diagnosis, now) }));

  // A symptom that gives way to another on the same workload was not repaired, and an open problem leads its group.
  const failing = new Set(open.map(({ group }) => group));
  const ended = gone.filter(({ finding, group }) => !(isSymptom(finding.code) && failing.has(group)));
  const groups = inGroups([...open, ...ended]);
  const current = selectedProblem(list);
  const sunk = groups.findIndex((members) =>
    members.every(({ resolved, group }) => resolved && group === current?.group),
  );
  if (sunk >= 0) {
    const place = inGroups(list.problems).findIndex((members) => members[0]?.group === current?.group);
    groups.splice(place, 0, ...groups.splice(sunk, 1));
  }

  const problems = groups.flat();
  const settled = session.phase !== "loading";
  const kept = [...problems, ...gone].find(({ finding }) => finding.id === list.selected);
  // A symptom that has just been explained hands the selection to its cause.
  const cause = findings.find(({ id }) => id === list.selected)?.causedBy[0];
  const worst = settled && problems[0]?.finding.severity !== "info" ? problems[0]?.finding.id : undefined;
  const past = list.past.filter(({ finding }) => !present.has(finding.id));
  return { problems, past, settled, selected: (kept && restingPlace(problems, kept).finding.id) ?? cause ?? worst };
}

/** A resolved problem hands the cursor on while its workload still fails. */
export function restingPlace(problems: readonly Problem[], problem: Problem): Problem {
  if (!problem.resolved) return problem;
  const hit = new Set([problem.group, ...(problem.finding.impact.workloads ?? []).map(labelOf)]);
  const stillFails = ({ resolved, group, finding }: Problem): boolean =>
    !resolved && [group, ...(finding.impact.workloads ?? []).map(labelOf)].some((label) => hit.has(label));
  return problems.find(stillFails) ?? problem;
}

/** When the next resolved problem fades or goes. */
export function nextFading({ problems }: ProblemList): number | undefined {
  const times = problems.flatMap(({ endedAt, faded }) =>
    endedAt === undefined ? [] : endedAt + (faded ? GOES_AFTER_MILLISECONDS : FADES_AFTER_MILLISECONDS),
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}

export function fadeProblems(list: ProblemList, now: number): ProblemList {
  const isOlder = ({ endedAt = now }: Problem, age: number): boolean => now - endedAt >= age;
  const gone = list.problems.filter((problem) => isOlder(problem, GOES_AFTER_MILLISECONDS));
  const problems = list.problems
    .filter((problem) => !gone.includes(problem))
    .map((problem) => (isOlder(problem, FADES_AFTER_MILLISECONDS) ? { ...problem, faded: true } : problem));
  const selected = gone.some(({ finding }) => finding.id === list.selected) ? problems[0]?.finding.id : list.selected;
  return { ...list, problems, selected, past: [...list.past, ...gone].slice(-MOST_RESOLVED) };
}

/** The problems whose workloads, object, code, words or chain pass a filter. */
export const filtered = memoLast((list: ProblemList, filter: string): ProblemList => {
  const textOf = ({ finding, group, gate }: Problem): string => {
    const { resource, impact, code, severity, message, chain } = finding;
    // The chain holds what kubectl would show, such as a pod's name and CrashLoopBackOff.
    const links = chain.flatMap(({ label, detail = "" }) => [label, detail]);
    const names = [resource, ...(impact.workloads ?? [])].map(labelOf);
    return gate.text([group, ...names, code, severity, headlineOf(finding), message, ...links].join(" "));
  };
  return filter === "" ? list : { ...list, problems: list.problems.filter((each) => passes(filter, textOf(each))) };
});
