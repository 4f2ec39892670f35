import { setTimeout as sleep } from "node:timers/promises";
import { at, isObject, type JsonObject, parseJson, stringAt } from "../../model/json.ts";
import type { LogWant } from "../../model/wants.ts";
import { linesOf, type Stream, type Streamed, type StreamListener } from "../following.ts";
import { failureOf } from "./api-error.ts";
import type { Client } from "./client.ts";
import { logPath, readLog } from "./logs.ts";
import { isPathSegment, withParameters } from "./query.ts";

const FIRST_LINES = 500;
const MOST_LINES = 5000;
const LONGEST_LINE = 20_000;
/** However fast a container writes, the screen hears of it this often. */
const TELL_EVERY_MS = 150;
const RECONNECT_MS = 2000;
/** The kubelet's timestamps have one length, so they sort as text. */
const STAMPED = /^(\d{4}-\d\d-\d\dT\S+) /;

/** One kind of stream: where to ask, what to do with each line, and all that has come so far. */
interface Collector {
  readonly path: string;
  /** What a Role must allow. */
  readonly needs: string;
  opened(): void;
  add(line: string): void;
  collected(): Pick<Streamed, "lines" | "dropped" | "events">;
}

/** Each connection starts with the log's tail, of which only what is newer than the last line is kept. */
function logCollector(want: LogWant): Collector {
  const lines: string[] = [];
  let [dropped, newest, known] = [0, "", ""];
  const trim = (): void => {
    dropped += lines.splice(0, lines.length - MOST_LINES).length;
  };
  return {
    path: withParameters(logPath(want), {
      container: want.container,
      follow: true,
      timestamps: true,
      tailLines: FIRST_LINES,
    }),
    needs: "get on pods/log",
    opened(): void {
      known = newest;
    },
    add(line): void {
      const stamp = STAMPED.exec(line)?.[1];
      if (stamp === undefined || stamp <= known) return;
      if (stamp > newest) newest = stamp;
      lines.push(line.slice(stamp.length + 1, LONGEST_LINE));
      if (lines.length > 2 * MOST_LINES) trim();
    },
    collected(): Pick<Streamed, "lines" | "dropped"> {
      trim();
      return { lines: [...lines], dropped };
    },
  };
}

/** A watch that names no version starts with every Event that there is. */
function eventCollector(namespace: string): Collector {
  const events = new Map<string | undefined, JsonObject>();
  return {
    path: withParameters(`/api/v1/namespaces/${encodeURIComponent(namespace)}/events`, { watch: true }),
    needs: "watch on events",
    opened: () => events.clear(),
    add(line): void {
      const change = parseJson(line);
      const event = at(change, "object");
      if (!isObject(event) || event.kind !== "Event") return;
      if (at(change, "type") === "DELETED") events.delete(stringAt(event, "metadata", "name"));
      else events.set(stringAt(event, "metadata", "name"), event);
    },
    collected: () => ({ events: [...events.values()] }),
  };
}

function reasonOf(thrown: unknown, needs: string): string {
  const { status, message } = failureOf(thrown);
  return status === 403 ? `forbidden: needs ${needs}` : message;
}

async function previousRun(client: Client, want: LogWant, signal: AbortSignal): Promise<Streamed> {
  try {
    const log = await readLog(client, want, signal);
    if (log.state === "present") return { lines: linesOf(log.value), isLive: false };
    return { isLive: false, remark: "the node holds no earlier run of this container" };
  } catch (thrown) {
    return { isLive: false, remark: reasonOf(thrown, "get on pods/log") };
  }
}

/** A log ends whenever its container does, so this asks again until the signal aborts or the server refuses. */
export async function followStream(
  client: Client,
  stream: Stream,
  listener: StreamListener,
  signal: AbortSignal,
): Promise<void> {
  if (![stream.namespace, stream.type === "log" ? stream.pod : "events"].every(isPathSegment))
    return listener({ isLive: false, remark: "no object can have this name" });
  if (stream.type === "log" && stream.previous) return listener(await previousRun(client, stream, signal));
  const collector = stream.type === "log" ? logCollector(stream) : eventCollector(stream.namespace);
  let timer: NodeJS.Timeout | undefined;
  const tell = (isLive: boolean, remark?: string): void => {
    clearTimeout(timer);
    timer = undefined;
    if (!signal.aborted) listener({ ...collector.collected(), isLive, remark });
  };
  const tellSoon = (): void => {
    timer ??= setTimeout(() => tell(true), TELL_EVERY_MS).unref();
  };
  const onOpen = (): void => {
    collector.opened();
    tellSoon();
  };
  const onLine = (line: string): void => {
    collector.add(line);
    tellSoon();
  };
  for (;;) {
    try {
      collector.add(await client.lines({ path: collector.path, silenceMs: 0, onOpen }, onLine, signal));
      tell(true, stream.type === "log" ? "the container is not running; its next run will show here" : undefined);
    } catch (thrown) {
      const isRefused = failureOf(thrown).status === 403;
      tell(!isRefused, reasonOf(thrown, collector.needs));
      if (isRefused) return;
    }
    await sleep(RECONNECT_MS, undefined, { signal });
  }
}
