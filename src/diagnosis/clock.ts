import { isList, isObject, type Json } from "../model/json.ts";
import { EVENT, isKind } from "../model/kinds.ts";
import type { Topic } from "../model/object-index.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Reads } from "./memo.ts";

/** Fields that say when something happened. A deadline, such as `deletionTimestamp` or `notAfter`, is not among them. */
const PAST_TIME =
  /^(?:last\w*Time(?:stamp)?|(?:started|finished|reconciled|deployed)At|(?:creation|first)Timestamp|(?:start|completion|event|refresh)Time|time)$/;
const WITHOUT_TIMES = new Set(["labels", "annotations", "fieldsV1"]);
const DEEPEST = 6;

/** Time as a recorded lookup. Each deadline still to come is a topic, which changes when it passes. */
export class Clock {
  private readonly deadlines: Set<number> = new Set();
  private realTime: number | undefined;
  /** Worked out on the first question, since most runs ask none. */
  private dump: { readonly time: number | undefined } | undefined;

  constructor(private readonly snapshot: Snapshot) {}

  /** The real time at which an answer will change by itself. A dump's never does. */
  get nextDeadline(): number | undefined {
    if (this.deadlines.size === 0 || this.dumpTime() !== undefined) return undefined;
    return [...this.deadlines].reduce((a, b) => Math.min(a, b));
  }

  hasPassed(deadline: number, reads: Reads): boolean {
    if (Number.isNaN(deadline)) return false;
    if (deadline <= this.now()) return true;
    this.deadlines.add(deadline);
    reads.topics.add(topicOf(deadline));
    return false;
  }

  /** Returns the topics of the deadlines that have passed since the last call. */
  advance(realTime: number | undefined, hasNewObjects: boolean): Topic[] {
    this.realTime = realTime;
    if (hasNewObjects) this.dump = undefined;
    const passed = [...this.deadlines].filter((deadline) => deadline <= this.now());
    for (const deadline of passed) this.deadlines.delete(deadline);
    return passed.map(topicOf);
  }

  private now(): number {
    return this.dumpTime() ?? this.realTime ?? Number.NEGATIVE_INFINITY;
  }

  /** A dump has no clock, so its newest timestamp stands for now. Undefined for a cluster, and for files with no status. */
  dumpTime(): number | undefined {
    if (this.snapshot.coverage.asksServer) return undefined;
    if (!this.dump) {
      const objects = [...this.snapshot.objects.byId.values()];
      const observed = newest(
        objects.map((object) => (isKind(object, EVENT) ? object.body : (object.body.status ?? null))),
      );
      const written = (): number => newest(objects.map(({ body }) => body.metadata ?? null));
      this.dump = { time: observed > 0 ? Math.max(observed, written()) : undefined };
    }
    return this.dump.time;
  }
}

function topicOf(deadline: number): Topic {
  return `time:${deadline}`;
}

/** Zero when there is none. */
function newest(value: Json | undefined, depth = 0): number {
  let time = 0;
  if (depth > DEEPEST) return time;
  if (isList(value)) for (const item of value) time = Math.max(time, newest(item, depth + 1));
  if (!isObject(value)) return time;
  for (const name in value) {
    const member = value[name];
    if (typeof member === "string" && PAST_TIME.test(name)) time = Math.max(time, Date.parse(member) || 0);
    else if (typeof member === "object" && !WITHOUT_TIMES.has(name)) time = Math.max(time, newest(member, depth + 1));
  }
  return time;
}
