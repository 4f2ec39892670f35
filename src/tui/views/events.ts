import type { Diagnosis } from "../../model/diagnosis.ts";
import type { Gate } from "../../model/gate.ts";
import { type JsonObject, numberAt, stringAt } from "../../model/json.ts";
import { ownerOf, type Resource } from "../../model/resource.ts";
import { passes } from "../keys/filter.ts";
import { movementKeys } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import type { Context, KeyResult, Subject, ViewType } from "../view.ts";
import { podsOf, workloadsOf } from "../workloads.ts";

export interface EventsState {
  readonly subject: Subject;
  /** The Events of these, and of their pods, are shown. They share a namespace. */
  readonly objects: readonly Resource[];
  readonly cursor: number;
}

/** An Event in words that have passed the gate. */
export interface EventRow {
  readonly isWarning: boolean;
  readonly reason: string;
  /** "Pod web-0" */
  readonly about: string;
  readonly message: string;
  readonly count: number;
  /** When it last happened, in milliseconds. NaN where it does not say. */
  readonly time: number;
}

const MOST_EVENTS = 500;
const TIMES = [["series", "lastObservedTime"], ["lastTimestamp"], ["eventTime"], ["metadata", "creationTimestamp"]];

function aboutOf(event: JsonObject): string {
  return `${stringAt(event, "involvedObject", "kind")} ${stringAt(event, "involvedObject", "name")}`;
}

function timeOf(event: JsonObject): number {
  return Date.parse(TIMES.map((path) => stringAt(event, ...path)).find(Boolean) ?? "");
}

/** Where a user may list Events and not watch them, those that the diagnosis read stand in. */
const rowsFor = memoLast(
  (streamed: readonly JsonObject[] | undefined, objects: readonly Resource[], diagnosis: Diagnosis, gate: Gate) => {
    const pods = objects.flatMap((object) => podsOf(diagnosis, object));
    const owners = objects[0]?.kind === "Pod" ? [] : pods.flatMap((pod) => ownerOf(pod) ?? []);
    const wanted = new Set([...objects, ...pods, ...owners].map(({ kind, name }) => `${kind} ${name}`));
    const isStored = ({ kind, namespace }: Resource): boolean =>
      kind === "Event" && namespace === objects[0]?.namespace;
    const events = streamed ?? [...diagnosis.objects()].filter(isStored).map(({ body }) => body);
    return events
      .filter((event) => wanted.has(aboutOf(event)))
      .sort((a, b) => (timeOf(b) || 0) - (timeOf(a) || 0))
      .slice(0, MOST_EVENTS)
      .map(
        (event): EventRow => ({
          isWarning: event.type !== "Normal",
          reason: gate.foreign(stringAt(event, "reason") ?? ""),
          about: gate.text(aboutOf(event)),
          message: gate.foreign(stringAt(event, "message") ?? "").trim(),
          count: numberAt(event, "series", "count") ?? numberAt(event, "count") ?? 1,
          time: timeOf(event),
        }),
      );
  },
);

/** Newest first. */
export function eventRows({ objects }: EventsState, { streamed, diagnosis, gate, filter }: Context): EventRow[] {
  const isRefused = streamed?.remark !== undefined && !streamed.isLive;
  return rowsFor(isRefused ? undefined : streamed?.events, objects, diagnosis, gate).filter(
    ({ isWarning, reason, about, message }) =>
      passes(filter, `${isWarning ? "warning" : "normal"} ${reason} ${about} ${message}`),
  );
}

export const eventsView: ViewType<EventsState> = {
  name: "Events",
  filters: true,
  bindings: movementKeys<EventsState>({
    verb: "move",
    help: "Select an event",
    at: (state, context) => Math.min(state.cursor, eventRows(state, context).length - 1),
    last: (state, context) => eventRows(state, context).length - 1,
    moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
  }),
  subject: ({ subject }) => subject,
  // The Events of what has no namespace are kept in `default`.
  follows: ({ objects }) => ({ type: "events", namespace: objects[0]?.namespace ?? "default" }),
};

export function openEvents(subject: Subject): KeyResult {
  const [first, ...others] = new Set([...workloadsOf(subject), ...(subject.resource ? [subject.resource] : [])]);
  if (!first) return { notice: "The selection is no object that was read." };
  const objects = [first, ...others.filter(({ namespace }) => namespace === first.namespace)];
  return { open: { type: eventsView, state: { subject, objects, cursor: 0 } } };
}
