import { bestLines } from "../../containers/last-error.ts";
import { containerNamed, type PodSpec } from "../../containers/pod-spec.ts";
import type { Code, Severity } from "../../model/codes.ts";
import { type Link, objectLink, partLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf } from "../../model/resource.ts";
import { counted } from "../../model/wording.ts";
import type { PodFailure } from "../kit/pods/pod-failures.ts";
import { containerStatusOf, isReady, statusWord } from "../kit/pods/pod-status.ts";
import { warningsOf } from "../kit/status/events.ts";
import type { Fault, Reader } from "../world.ts";
import { adviceFor, hintFor, isLeftBehind, memoryLimit } from "./advice.ts";
import { outageOf } from "./availability.ts";
import type { Blocker } from "./blockers/blocker.ts";
import { kubeletBlocker } from "./blockers/kubelet.ts";
import { schedulingBlocker } from "./blockers/scheduling.ts";
import type { Evidence } from "./evidence.ts";
import type { ExplainedFailure } from "./explain.ts";
import { isInGracePeriod } from "./grace-period.ts";
import { historyOf } from "./history.ts";
import { restartAfter } from "./restart.ts";

const LAST_LINES = 3;
const LONGEST_LINE = 2000;

const EXIT_MEANINGS: Readonly<Record<number, string>> = {
  0: "it ends without an error, and is expected to keep running",
  126: "the command is not executable",
  127: "the command was not found",
  137: "killed",
  139: "segmentation fault",
  143: "asked to stop",
};

/** A line of evidence below the pod in a finding's chain. */
type Note = readonly [label: string, detail: string, kind: "note" | "log"];

/** Says how the pods fail. With no cause, it also gives their Events, their last log lines and what changed. */
export function failureFault(evidence: Evidence, failure: ExplainedFailure): Fault {
  const { workload, spec, reader } = evidence;
  const { pod, pods, stage, container, restarts, since } = failure;
  const status = foreign(statusWord(pod));
  const isBetweenCrashes = stage === "run" && statusWord(pod) === "Running";
  const isOom = failure.exit?.reason === "OOMKilled";
  const code: Code = stage === "run" ? "pod-crashloop" : stage === "ready" ? "not-ready" : "pod-blocked";
  const history = historyOf(evidence, failure);
  const changes = failure.recovery ? [] : history.sentences;
  const blocker = blockerOf(evidence, failure);
  const noteLink = ([label, detail, kind]: Note): Link => ({
    ...partLink(pod, kind, label, { detail, status: "effect" }),
    id: `${pod.key}#${label} ${container}`,
  });
  const chainWith = (notes: readonly Note[]): Link[] => [
    ...(workload === pod ? [] : [objectLink(workload, { status: "effect" })]),
    objectLink(pod, {
      status: "broken",
      detail: `${status}${restarts ? ` (${restarts})` : ""}${pods.length > 1 ? `, and ${pods.length - 1} more` : ""}`,
    }),
    ...notes.map(noteLink),
    ...changes.map((change, index) => noteLink([`change ${index + 1}`, change, "note"])),
  ];
  const who = workload === pod ? labelOf(pod) : `${counted(pods.length, "pod")} of ${labelOf(workload)}`;
  const isInitializing = statusWord(pod).startsWith("Init:");
  const state = stage === "ready" && !isInitializing ? `${status} but not ready` : `in ${status}`;
  const [is, has] = pods.length === 1 ? ["is", "has"] : ["are", "have"];
  const [past, present] =
    restarts === 1 ? ["crashed once", "has crashed once"] : ["kept restarting", "keeps restarting"];
  const predicate = isBetweenCrashes ? `${is} Running, but ${has} ${past}` : `${is} ${state}`;
  const headline = isBetweenCrashes ? present : status;
  const symptom = `${who} ${predicate}${since ? ` since ${foreign(since)}` : ""}${detailOf(spec, failure)}`;
  const title = isOom ? `OOMKilled: ${container} runs out of memory` : titleOf(headline, failure);
  const tellsNothing = !isOom && !blocker && (stage === "run" || (stage === "ready" && !failure.message));
  const verdict = history.trigger ? "This rests on what changed just before it began" : "Cause not found";
  const fault: Fault = {
    code,
    severity: severityOf(failure, reader),
    subject: `${stage} ${container ?? "pod"}`,
    field: containerNamed(spec, container)?.field,
    title,
    message: paragraph([symptom]),
    chain: chainWith(tellingLine(failure)),
    panels: failure.panels,
    causes: [...failure.causes.map((cause) => cause.fault), ...(blocker?.waitsFor ? [{ on: blocker.waitsFor }] : [])],
    pods: pods.filter((each) => !isReady(each)).length,
    since,
    observed: true,
  };
  if (failure.recovery && failure.causes.every(({ isPending }) => isPending)) {
    const message = paragraph([`${labelOf(workload)} is recovering`, symptom, failure.recovery]);
    return { ...fault, severity: "warning", title: "recovering", message };
  }
  const rollbacks = stage === "starting" ? [] : history.rollbacks;
  const ownFixes = failure.causes.length > 0 ? [] : [...adviceFor(evidence, failure), ...(blocker?.fixes ?? [])];
  return {
    ...fault,
    unexplained: {
      field: blocker?.field ?? history.field,
      title:
        blocker?.title ??
        (!tellsNothing ? title : history.trigger ? `fails since ${history.trigger}` : `${headline}, cause not found`),
      message: paragraph([
        ...(blocker?.explanation ? [blocker.explanation] : []),
        symptom,
        ...(tellsNothing ? [verdict] : []),
        ...changes,
      ]),
      chain: [
        ...chainWith(eventsAndLastLines(failure, reader)),
        noteLink(["see more with", hintFor(evidence, failure), "note"]),
      ],
    },
    fixes: ownFixes,
    rollbacks: (atFault) =>
      rollbacks.filter(
        ({ edits }) =>
          (edits?.[0]?.resource ?? workload).key === atFault.key ||
          (failure.causes.length === 0 && atFault === workload),
      ),
    outage:
      stage === "starting" ? undefined : (outageOf(evidence) ?? (isReady(pod) ? "up between crashes" : undefined)),
    restartAfter: (edited) => restartAfter(edited, workload, failure, reader),
  };
}

function blockerOf(evidence: Evidence, failure: ExplainedFailure): Blocker | undefined {
  if (failure.causes.some(({ isPending }) => !isPending)) return undefined;
  if (isLeftBehind(evidence.workload, failure.pod)) {
    const explanation = "The template has changed, but a StatefulSet does not replace a pod that is not ready";
    return { field: evidence.spec.field, title: "a stuck pod keeps its old template", explanation };
  }
  return failure.stage === "schedule" ? schedulingBlocker(evidence, failure) : kubeletBlocker(evidence, failure);
}

function paragraph(sentences: readonly string[]): string {
  return `${sentences.map((sentence) => sentence.replace(/\.(?=\W?$)/, "")).join(". ")}.`;
}

function titleOf(status: string, { stage, reason }: PodFailure): string {
  if (stage === "ready") return "running, but not ready";
  return stage === "mount" || stage === "schedule" || (stage === "sandbox" && reason) ? foreign(reason) : status;
}

/** A start has a grace period. So has a pod that stops being ready, unless a dump states it: a dump shows no end. */
function severityOf({ stage, pod, container, since, isMild }: PodFailure, reader: Reader): Severity {
  if (stage !== "ready" && stage !== "starting") return isMild ? "warning" : "error";
  const status = containerStatusOf(pod, container);
  const startedAt = stringAt(status, "state", "running", "startedAt");
  const wasReady = since !== undefined && startedAt !== undefined && startedAt < since;
  return (!wasReady || reader.coverage.asksServer) && isInGracePeriod(since, reader) ? "warning" : "error";
}

function detailOf(spec: PodSpec, { stage, container, reason, message, exit, restarts }: PodFailure): string {
  const said = message.trim() ? `: ${foreign(message.trim())}` : "";
  const waitsFor = stage === "ready" ? containerNamed(spec, container) : undefined;
  if (waitsFor?.role === "init") return `: init container ${container} has not finished`;
  if (stage !== "run") {
    const subject = container === undefined ? foreign(reason) : `container ${container}`;
    return said || reason || container ? `: ${subject}${said}` : "";
  }
  const again = restarts ? `, after ${counted(restarts, "restart")}` : "";
  if (exit?.reason === "OOMKilled") {
    const limit = memoryLimit(spec, container);
    return `: container ${container} is OOMKilled ${limit ? `at its memory limit of ${limit}` : "by its node"}${again}`;
  }
  const meaning = exit && EXIT_MEANINGS[exit.code];
  return `: container ${container} exits${exit ? ` with code ${exit.code}` : ""}${meaning ? ` (${meaning})` : ""}${again}${said}`;
}

function eventsAndLastLines(failure: ExplainedFailure, reader: Reader): Note[] {
  const { log } = failure;
  const oldestFirst = warningsOf(failure.pod, reader).toReversed();
  const events = new Map(oldestFirst.map(({ reason, message }) => [reason, message]));
  const notes: Note[] = [...events]
    .filter(([, message]) => !failure.message || !message.includes(failure.message))
    .map(([reason, message]) => [`event ${foreign(reason)}`, foreign(message), "note"]);
  if (log && log.state !== "present")
    notes.push(["log", `not read: ${log.state === "unknown" ? log.reason : "there is none"}`, "log"]);
  for (const [index, line] of bestLines(found(log) ?? "", LAST_LINES))
    notes.push([`log line ${index + 1}`, quoteLine(line), "log"]);
  return notes;
}

function tellingLine({ log, line: index }: ExplainedFailure): Note[] {
  const line = index === undefined ? undefined : found(log)?.split("\n")[index];
  return line ? [["log", quoteLine(line), "log"]] : [];
}

/** Cutting a line could cut a secret in it short, so that it is no longer recognised. */
function quoteLine(line: string): string {
  return line.length > LONGEST_LINE ? `a line of ${line.length} characters` : foreign(line.trim());
}
