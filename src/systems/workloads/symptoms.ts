import { lastWords } from "../../containers/log-lines.ts";
import type { PodSpec } from "../../containers/pod-spec.ts";
import type { Code } from "../../model/codes.ts";
import type { LogPanel } from "../../model/finding.ts";
import type { Proposal } from "../../model/fix.ts";
import { type Link, objectLink, partLink } from "../../model/graph.ts";
import { numberAt, stringAt } from "../../model/json.ts";
import { found, type Lookup } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { conditionOf, labelOf, labelsOf, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { counted } from "../../model/wording.ts";
import type { Failure } from "../kit/pods/pod-failures.ts";
import { statusWord } from "../kit/pods/pod-status.ts";
import { warningsOf } from "../kit/status/events.ts";
import type { Fault, World } from "../world.ts";
import { recentChanges } from "./history.ts";
import type { Suspect } from "./references.ts";

const LAST_LINES = 3;
const LONGEST_LINE = 2000;
/** Starting takes a while, and is no error until this has passed. */
const GRACE_MILLISECONDS = 5 * 60_000;

const EXIT_MEANINGS: Readonly<Record<number, string>> = {
  0: "it ends without an error, and is expected to keep running",
  126: "the command is not executable",
  127: "the command was not found",
  137: "killed",
  139: "segmentation fault",
  143: "asked to stop",
};

type Clue = readonly [label: string, detail: string, kind: "note" | "log"];

/** A failure with what was read about it. */
export interface Incident {
  readonly failure: Failure;
  readonly log: Lookup<string> | undefined;
  /** The index of the log line that a fault rests on. */
  telling?: number | undefined;
}

export interface Patient {
  readonly workload: Resource;
  readonly spec: PodSpec;
  readonly children: readonly Resource[];
}

export function isRecent(since: string | undefined): boolean {
  return since !== undefined && Date.now() - Date.parse(since) < GRACE_MILLISECONDS;
}

export function causesOf(
  { stage, container }: Pick<Failure, "stage" | "container">,
  suspects: readonly Suspect[],
): Fault[] {
  // Events expire, and a pod whose volume cannot be built then shows nothing at all.
  const wanted = stage === "starting" ? "mount" : stage;
  return suspects
    .filter((suspect) => suspect.stage === wanted && (suspect.container ?? container) === container)
    .map(({ fault }) => fault);
}

export function logPanel({ failure, log, telling }: Incident): LogPanel[] {
  const text = found(log);
  return text === undefined
    ? []
    : [{ type: "log", title: `${failure.pod.name} · ${failure.container}`, text, marked: telling }];
}

export function reportFailure(patient: Patient, incident: Incident, causes: readonly Fault[], world: World): void {
  const { workload, spec, children } = patient;
  const { failure } = incident;
  const { pod, pods, stage, container, restarts } = failure;
  const status = foreign(statusWord(pod));
  const isOom = failure.exit?.reason === "OOMKilled";
  const code: Code = stage === "run" ? "pod-crashloop" : stage === "ready" ? "not-ready" : "pod-blocked";
  const since = pods.flatMap((member) => failingSince(member) ?? []).sort()[0];
  const changes = recentChanges(workload, spec, children, pod, world);
  const note = ([label, detail, kind]: Clue): Link => ({
    ...partLink(pod, kind, label, { detail, status: "effect" }),
    id: `${pod.key}#${label} ${container}`,
  });
  const chainWith = (clues: readonly Clue[]): Link[] => [
    ...(workload === pod ? [] : [objectLink(workload, { status: "effect" })]),
    objectLink(pod, {
      status: "broken",
      detail: `${status}${restarts ? ` (${restarts})` : ""}${pods.length > 1 ? `, and ${pods.length - 1} more` : ""}`,
    }),
    ...clues.map(note),
    ...changes.map((change, index) => note([`change ${index + 1}`, change, "note"])),
  ];
  const who = workload === pod ? labelOf(pod) : `${counted(pods.length, "pod")} of ${labelOf(workload)}`;
  const isInitializing = statusWord(pod).startsWith("Init:");
  const state = stage === "ready" && !isInitializing ? `${status} but not ready` : `in ${status}`;
  const symptom = `${who} ${pods.length === 1 ? "is" : "are"} ${state}${since ? ` since ${foreign(since)}` : ""}${explain(spec, failure)}`;
  const title = isOom ? `OOMKilled: ${container} runs out of memory` : titleOf(status, failure);
  const tellsNothing = !isOom && (stage === "run" || (stage === "ready" && !failure.message));
  world.report({
    code,
    severity: (stage === "ready" || stage === "starting") && isRecent(since) ? "warning" : "error",
    subject: `${stage} ${container ?? "pod"}`,
    field: spec.containers.find(({ name }) => name === container)?.field,
    title,
    message: paragraph([symptom]),
    chain: chainWith(tellingLine(incident)),
    unexplained: {
      title: tellsNothing ? `${status}, cause not found` : title,
      message: paragraph([symptom, ...(tellsNothing ? ["Cause not found"] : []), ...changes]),
      chain: chainWith(cluesOf(incident, world)),
    },
    fixes: causes.length > 0 ? [] : adviceFor(patient, failure, world),
    panels: logPanel(incident),
    causes,
    pods: pods.length,
    since,
    observed: true,
  });
}

function paragraph(sentences: readonly string[]): string {
  return `${sentences.map((sentence) => sentence.replace(/\.(?=\W?$)/, "")).join(". ")}.`;
}

function titleOf(status: string, { stage, reason }: Failure): string {
  if (stage === "ready") return "running, but not ready";
  return stage === "mount" || stage === "schedule" || (stage === "sandbox" && reason) ? foreign(reason) : status;
}

function failingSince(pod: Resource): string | undefined {
  return (
    conditionOf(pod, "Ready")?.since ??
    stringAt(pod.body, "status", "startTime") ??
    stringAt(pod.body, "metadata", "creationTimestamp")
  );
}

function memoryLimit(spec: PodSpec, container: string | undefined): string | undefined {
  return stringAt(spec.containers.find(({ name }) => name === container)?.body, "resources", "limits", "memory");
}

function explain(spec: PodSpec, { stage, container, reason, message, exit, restarts }: Failure): string {
  const said = message.trim() ? `: ${foreign(message.trim())}` : "";
  const waitsFor = stage === "ready" ? spec.containers.find(({ name }) => name === container) : undefined;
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

function cluesOf({ failure, log }: Incident, world: World): Clue[] {
  const events = new Map(
    warningsOf(failure.pod, world)
      .toReversed()
      .map(({ reason, message }) => [reason, message]),
  );
  const clues: Clue[] = [...events]
    .filter(([, message]) => !failure.message || !message.includes(failure.message))
    .map(([reason, message]) => [`event ${foreign(reason)}`, foreign(message), "note"]);
  if (log && log.state !== "present")
    clues.push(["log", `not read: ${log.state === "unknown" ? log.reason : "there is none"}`, "log"]);
  for (const [index, line] of lastWords(found(log) ?? "", LAST_LINES))
    clues.push([`log line ${index + 1}`, quoteLine(line), "log"]);
  return clues;
}

function tellingLine({ log, telling }: Incident): Clue[] {
  const line = telling === undefined ? undefined : found(log)?.split("\n")[telling];
  return line ? [["log", quoteLine(line), "log"]] : [];
}

/** Cutting a line could cut a secret in it short, so that it is no longer recognised. */
function quoteLine(line: string): string {
  return line.length > LONGEST_LINE ? `a line of ${line.length} characters` : foreign(line.trim());
}

/** A StatefulSet's pod from before the last edit. With a partition, it is meant to be. */
function isLeftBehind({ kind, body }: Resource, pod: Resource): boolean {
  const [wanted, own] = [stringAt(body, "status", "updateRevision"), labelsOf(pod)["controller-revision-hash"]];
  if (kind !== "StatefulSet" || !wanted || !own || own === wanted) return false;
  return !numberAt(body, "spec", "updateStrategy", "rollingUpdate", "partition");
}

function adviceFor({ workload, spec }: Patient, failure: Failure, world: World): Proposal[] {
  const kubectl = world.kubectl(workload.namespace);
  const { pod, container } = failure;
  if (isLeftBehind(workload, pod)) {
    return [
      {
        title: `Delete pod ${pod.name}, which still has an older template`,
        status: "advice",
        command: `${kubectl} delete pod ${shellQuote(pod.name)}`,
        caveat: "A StatefulSet does not replace a pod that is not ready. Its claims stay.",
      },
    ];
  }
  const limit =
    failure.exit?.reason === "OOMKilled"
      ? /^(\d+(?:\.\d+)?)([A-Za-z]*)$/.exec(memoryLimit(spec, container) ?? "")
      : null;
  const field = spec.containers.find(({ name }) => name === container)?.field;
  if (limit && field && workload !== pod && workload.kind !== "Job") {
    const doubled = `${Number(limit[1]) * 2}${limit[2]}`;
    return [
      {
        title: `Raise the memory limit of ${container}, say to ${doubled}`,
        status: "advice",
        edits: [{ op: "set", resource: workload, path: [...field, "resources", "limits", "memory"], value: doubled }],
        caveat: "How much it needs is not known, and a leak will fill any limit.",
      },
    ];
  }
  if (failure.stage === "run" && container) {
    const command = `${kubectl} logs ${shellQuote(pod.name)} -c ${shellQuote(container)}${failure.restarted ? " --previous" : ""}`;
    return [{ title: "Read the whole log", status: "advice", command }];
  }
  return [
    { title: "Read the pod's events", status: "advice", command: `${kubectl} describe pod ${shellQuote(pod.name)}` },
  ];
}
