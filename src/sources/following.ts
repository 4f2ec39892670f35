import type { JsonObject } from "../model/json.ts";
import { EVENT } from "../model/kinds.ts";
import { topics } from "../model/object-index.ts";
import type { LogWant } from "../model/wants.ts";
import type { Source } from "./source.ts";

/** What a person reads as it happens. It goes to the screen alone, and never into the snapshot. */
export type Stream = LogWant | { readonly type: "events"; readonly namespace: string };

/** What has arrived of a stream. */
export interface Streamed {
  /** A log's last lines. They are raw: show them through `gate.foreign`. */
  readonly lines?: readonly string[];
  /** How many lines before those have been let go. */
  readonly dropped?: number;
  readonly events?: readonly JsonObject[];
  /** More may come at any time. */
  readonly isLive: boolean;
  /** Why there is nothing, or nothing newer. Foreign text. */
  readonly remark?: string | undefined;
}

export type StreamListener = (streamed: Streamed) => void;

/** Tells the listener of each change until the signal aborts. A source that cannot follow gives what it holds, once. */
export async function follow(
  source: Source,
  stream: Stream,
  listener: StreamListener,
  signal: AbortSignal,
): Promise<void> {
  if (source.follow) return source.follow(stream, listener, signal);
  const { snapshot } = source;
  await source.fetch(stream.type === "log" ? [stream] : [], signal);
  if (stream.type === "events") {
    const events = snapshot.objects.under(topics.inNamespace(EVENT, stream.namespace));
    return listener({ events: events.map(({ body }) => body), isLive: false });
  }
  const log = snapshot.answerTo(stream);
  if (log?.state === "present") return listener({ lines: linesOf(log.value), isLive: false });
  listener({ isLive: false, remark: log?.state === "unknown" ? log.reason : "the input holds no such log" });
}

export function linesOf(log: string): string[] {
  return log.trim() === "" ? [] : log.trimEnd().split("\n");
}
