import { getOrAdd } from "../../model/collections.ts";
import type { LogPanel } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { at, listAt, numberAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import type { Stream, Streamed } from "../../sources/following.ts";
import { passes } from "../keys/filter.ts";
import { cycled, movementKeys } from "../keys/movement.ts";
import { panelsOf } from "../lookups.ts";
import { memoLast } from "../memo.ts";
import type { Context, KeyResult, Subject, ViewType } from "../view.ts";
import { containerStatusesOf, podsOf, workloadsOf } from "../workloads.ts";
import { openPicker } from "./picker.ts";

/** One container of one pod. */
interface Logger {
  readonly pod: Resource;
  readonly container: string;
  /** What the diagnosis read of it, where it fails. */
  readonly read: LogPanel | undefined;
}

export interface LogsState {
  readonly subject: Subject;
  readonly loggers: readonly Logger[];
  readonly chosen: number;
  readonly previous: boolean;
  /** A line's number, counted from the first that arrived. At the `end`, it follows what comes. */
  readonly cursor: number | "telling" | "end";
}

const BLOCK_LINES = 50;

/**
 * Passes lines through the gate only when they are asked for. Each block goes with the one before it, since a secret
 * may span lines.
 */
const gated = memoLast((lines: readonly string[], gate: Gate): ((index: number) => string) => {
  const blocks = new Map<number, string[]>();
  return (index) => {
    const from = Math.max(0, index - (index % BLOCK_LINES) - BLOCK_LINES);
    const to = index - (index % BLOCK_LINES) + BLOCK_LINES;
    const block = getOrAdd(blocks, to, () => gate.foreign(lines.slice(from, to).join("\n")).split("\n"));
    return block[index - from] ?? "";
  };
});

/** The lines that pass the filter, by their numbers. */
export interface LogLines {
  readonly numbers: readonly number[];
  readonly telling: number | undefined;
  textOf(number: number): string;
}

const linesFor = memoLast(
  (streamed: Streamed | undefined, read: LogPanel | undefined, gate: Gate, filter: string): LogLines => {
    const { lines = [], dropped = 0 } = streamed ?? {};
    const shown = gated(lines, gate);
    // The raw line is quick to rule out. The gated one decides, so that a filter tells nothing about a hidden value.
    const holds = (index: number): boolean => passes(filter, lines[index] ?? "") && passes(filter, shown(index));
    const indexes = [...lines.keys()].filter((index) => filter === "" || holds(index));
    const line = read?.text.split("\n")[read.marked ?? -1]?.trim();
    const telling = line ? lines.findLastIndex((other) => other.trim() === line) : -1;
    return {
      numbers: indexes.map((index) => index + dropped),
      telling: telling < 0 ? undefined : telling + dropped,
      textOf: (number) => shown(number - dropped),
    };
  },
);

export function logLines({ loggers, chosen }: LogsState, { streamed, gate, filter }: Context): LogLines {
  return linesFor(streamed, loggers[chosen]?.read, gate, filter);
}

/** The cursor's place among the lines that pass the filter. */
export function placeOf({ cursor }: LogsState, { numbers, telling }: LogLines): number {
  const wanted = cursor === "telling" ? telling : cursor;
  const place = typeof wanted === "number" ? numbers.findIndex((number) => number >= wanted) : -1;
  return place < 0 ? numbers.length - 1 : place;
}

export function isAtEnd({ cursor }: LogsState, { telling }: LogLines): boolean {
  return cursor === "end" || (cursor === "telling" && telling === undefined);
}

export function atPlace(state: LogsState, { numbers }: LogLines, place: number): KeyResult<LogsState> {
  return { state: { ...state, cursor: place >= numbers.length - 1 ? "end" : (numbers[place] ?? "end") } };
}

/** A container that failed and runs again has told why in its previous run. */
function choose(state: Pick<LogsState, "subject" | "loggers">, chosen: number): LogsState {
  const { pod, container, read } = state.loggers[chosen] ?? {};
  const status = pod && containerStatusesOf(pod).find((each) => at(each, "name") === container);
  const hasRestarted = (numberAt(status, "restartCount") ?? 0) > 0 && at(status, "state", "running") !== undefined;
  const previous = hasRestarted && read?.marked !== undefined && at(status, "ready") !== true;
  return { ...state, chosen, previous, cursor: "telling" };
}

function pickLogger(state: LogsState, { gate }: Context): KeyResult {
  const choices = state.loggers.map(({ pod, container, read }, index) => ({
    label: gate.text(`${pod.name} · ${container}`),
    remark: () => read && ({ text: "✗ fails", tone: "error" } as const),
    choose: () => ({ replace: { type: logsView, state: choose(state, index) } }),
  }));
  return { open: openPicker("Containers", choices, { cursor: state.chosen }) };
}

export const logsView: ViewType<LogsState> = {
  name: "Logs",
  filters: true,
  bindings: [
    ...movementKeys<LogsState>({
      verb: "move",
      help: "Select a line; on the last one, new lines are followed",
      at: (state, context) => placeOf(state, logLines(state, context)),
      last: (state, context) => logLines(state, context).numbers.length - 1,
      moveTo: (state, place, context) => atPlace(state, logLines(state, context), place),
    }),
    {
      keys: ["p"],
      help: "The previous run, or this one again",
      hint: ({ previous }) => ["p", previous ? "this run" : "previous"],
      run: (state) => ({ state: { ...state, previous: !state.previous, cursor: "telling" } }),
    },
    {
      keys: ["F"],
      help: "Follow this run's new lines",
      hint: (state, context) =>
        context.streamed?.isLive && !isAtEnd(state, logLines(state, context)) ? ["F", "follow"] : undefined,
      run: (state) => ({ state: { ...state, previous: false, cursor: "end" } }),
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous container, through all of the pods",
      when: ({ loggers }) => loggers.length > 1,
      hint: () => ["tab", "container"],
      run: (state, _, key) => ({ state: choose(state, cycled(state.chosen, state.loggers.length, key)) }),
    },
    {
      keys: ["l"],
      help: "Pick a container from a list",
      hint: ({ loggers }) => (loggers.length > 2 ? ["l", "pick"] : undefined),
      run: pickLogger,
    },
    {
      keys: ["f"],
      help: "To the line that tells the fault",
      when: (state, context) => logLines(state, context).telling !== undefined,
      hint: ({ cursor }) => (cursor === "telling" ? undefined : ["f", "to the fault"]),
      run: (state) => ({ state: { ...state, cursor: "telling" } }),
    },
  ],
  subject: ({ subject, loggers, chosen }) => ({ finding: subject.finding, resource: loggers[chosen]?.pod }),
  follows({ loggers, chosen, previous }): Stream | undefined {
    const { pod, container = "" } = loggers[chosen] ?? {};
    return pod && { type: "log", namespace: pod.namespace ?? "default", pod: pod.name, container, previous };
  },
};

/** Opens on the container whose log tells of the fault; else on the first that is no init container. */
export function openLogs(subject: Subject, { diagnosis }: Context, previous = false): KeyResult {
  const panels = new Map(panelsOf(diagnosis, subject, "log").map((panel) => [panel.title, panel]));
  const loggers = workloadsOf(subject)
    .flatMap((workload) => podsOf(diagnosis, workload))
    .flatMap((pod) =>
      ["containers", "initContainers", "ephemeralContainers"]
        .flatMap((list) => listAt(pod.body, "spec", list))
        .map((each) => stringAt(each, "name") ?? "")
        .map((container) => ({ pod, container, read: panels.get(`${pod.name} · ${container}`) })),
    );
  if (loggers.length === 0) return { notice: "The selection has no pod. Press w for the workloads, or : to search." };
  const best = loggers.find(({ read }) => read?.marked !== undefined) ?? loggers.find(({ read }) => read);
  const state = choose({ subject, loggers }, best ? loggers.indexOf(best) : 0);
  return { open: { type: logsView, state: previous ? { ...state, previous } : state } };
}
