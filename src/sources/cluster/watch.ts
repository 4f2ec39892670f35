import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { at, numberAt, parseJson, stringAt } from "../../model/json.ts";
import { unanswered } from "../../model/lookup.ts";
import { messageOf } from "../../model/user-error.ts";
import type { WatchListener } from "../source.ts";
import { ApiError, failureOf, statusError } from "./api-error.ts";
import { type Feed, type Mirror, reasonOf } from "./mirror.ts";
import { adopt } from "./objects.ts";
import { collectionPath, type Query } from "./query.ts";

/** Each watch holds a connection. Feeds past this many, and those that may not be watched, are read again and again. */
const MAX_WATCHES = 128;
const REREADS_AT_ONCE = 4;
const POLL = { leastMs: 10_000, forEachFeedMs: 200, timesItsDuration: 20 };
const BACK_OFF = { firstMs: 250, longestMs: 5000 };
/** A watch that ends sooner counts as a failure, so that it is not reopened in a tight loop. */
const STEADY_WATCH_MS = 3000;
const WATCH_SECONDS = 300;
const HEARTBEAT_MS = 10_000;
const HEARTBEATS_FOR_EACH_DISCOVERY = 6;

const HEARTBEAT: unique symbol = Symbol("heartbeat");

/** What to do next for a feed: resume its watch, read it from the start, or do that after a while. */
type Step = "watch" | "read" | "wait";

const isRefusal = ({ status }: ApiError): boolean => status === 403 || status === 404 || status === 405;

/** Keeps every feed current, those that are read later too, and tells the listener while one is behind. */
export class Watcher {
  private readonly limit = pLimit(REREADS_AT_ONCE);
  private readonly behind = new Map<Feed | typeof HEARTBEAT, string>();
  private readonly open = new Set<AbortController>();
  private followed = 0;

  constructor(
    private readonly mirror: Mirror,
    private readonly listener: WatchListener,
    private readonly signal: AbortSignal,
  ) {}

  start(): void {
    const { mirror, signal } = this;
    if (signal.aborted) return;
    mirror.store.onChange = () => this.listener.changed();
    mirror.onFeed = (feed) => {
      // Asking again and again for what is forbidden would only fill the audit log.
      if (feed.failure?.status !== 403) this.inBackground(feed, this.follow(feed));
    };
    signal.addEventListener("abort", () => {
      mirror.store.onChange = undefined;
      mirror.onFeed = undefined;
      this.dropConnections();
    });
    for (const feed of mirror.feeds.values()) mirror.onFeed(feed);
    this.inBackground(HEARTBEAT, this.beat());
  }

  private async follow(feed: Feed): Promise<void> {
    let step: Step = "watch";
    let hasty = 0;
    let readMs = 0;
    this.followed++;
    while (!this.mirror.isCovered(feed)) {
      const started = Date.now();
      if (step === "read") {
        step = await this.limit(() => this.reread(feed));
        readMs = Date.now() - started;
        if (step === "read") await this.backOff(hasty++);
      } else if (step === "watch" && feed.whole && feed.query && this.open.size < MAX_WATCHES) {
        step = await this.watch(feed, feed.query, hasty > 0);
        if (Date.now() - started < STEADY_WATCH_MS) await this.backOff(hasty++);
        else hasty = 0;
      } else {
        await this.pause(Math.max(POLL.leastMs, this.followed * POLL.forEachFeedMs, readMs * POLL.timesItsDuration));
        step = "read";
      }
    }
    this.followed--;
    this.setBehind(feed, undefined);
  }

  private async reread(feed: Feed): Promise<Step> {
    feed.resourceVersion = undefined;
    try {
      await this.mirror.refresh(feed, this.signal);
      this.setBehind(feed, undefined);
      return "watch";
    } catch (thrown) {
      const error = failureOf(thrown);
      if (isRefusal(error)) feed.whole = false;
      // What was never read, or may no longer be, is reported as unchecked. Only old data makes the view stale.
      if (!feed.whole) this.mirror.store.answer(feed.want, unanswered(reasonOf(feed, error)));
      this.setBehind(feed, feed.whole ? error.message : undefined);
      return feed.whole ? "read" : "wait";
    }
  }

  /** Resolves when the watch ends. */
  private async watch(feed: Feed, query: Query, troubled: boolean): Promise<Step> {
    this.signal.throwIfAborted();
    const connection = new AbortController();
    let opened = false;
    const onOpen = (): void => {
      opened = true;
      this.setBehind(feed, undefined);
    };
    this.open.add(connection);
    const error = await this.stream(feed, query, onOpen, connection.signal).catch(failureOf);
    this.open.delete(connection);
    if (!error) return "watch";
    if (isRefusal(error)) return "wait";
    if (error.status === 410) return "read";
    // Load balancers cut quiet connections, which is no news unless it happens again.
    if (!opened || troubled) this.setBehind(feed, error.message);
    await this.pause(Math.min(error.reply?.retryAfterMs ?? 0, POLL.leastMs));
    // 504 is for a version newer than the server's own, as after a restore.
    return error.status === 504 || error.failure === "lasting" ? "read" : "watch";
  }

  private async stream(feed: Feed, query: Query, onOpen: () => void, signal: AbortSignal): Promise<undefined> {
    // A get gives no version to watch from, but a list of that one name does.
    if (feed.resourceVersion === undefined) await this.limit(() => this.mirror.syncList(feed, query, signal));
    // Spread out, so that all watches do not end together.
    const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
    const { resourceVersion } = feed;
    const path = collectionPath(query, { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds });
    const call = { path, silenceMs: timeoutSeconds * 1000 + HEARTBEAT_MS, onOpen };
    await this.mirror.client.lines(call, (line) => this.apply(feed, query, line), signal);
  }

  private apply(feed: Feed, query: Query, line: string): void {
    const event = parseJson(line);
    const type = stringAt(event, "type");
    const body = at(event, "object");
    if (type === undefined) throw new ApiError("lasting", "the server sent a damaged event");
    if (type === "ERROR") throw statusError(numberAt(body, "code") ?? 500, body);
    feed.resourceVersion = stringAt(body, "metadata", "resourceVersion") ?? feed.resourceVersion;
    const object = type === "BOOKMARK" ? undefined : adopt(query.endpoint, body);
    if (!object) return;
    if (type === "DELETED") this.inBackground(feed, this.mirror.departed(feed, object, this.signal));
    else {
      feed.members?.add(object.id);
      this.mirror.store.put(object);
    }
  }

  /** A quiet watch and a dead connection look the same, so ask the server something small. It also finds new CRDs. */
  private async beat(): Promise<void> {
    for (let beats = 1; ; beats++) {
      await this.pause(this.behind.has(HEARTBEAT) ? BACK_OFF.firstMs * 4 : HEARTBEAT_MS);
      try {
        await this.mirror.client.text("/version", this.signal, { brief: true });
        this.setBehind(HEARTBEAT, undefined);
        if (beats % HEARTBEATS_FOR_EACH_DISCOVERY === 0) await this.mirror.discovery.refresh(this.signal);
      } catch (thrown) {
        const error = failureOf(thrown);
        const lost = error.failure === "silence" || error.failure === "connection";
        this.setBehind(HEARTBEAT, lost ? error.message : undefined);
        if (error.failure === "silence") this.dropConnections(error);
      }
    }
  }

  private dropConnections(error?: ApiError): void {
    for (const connection of this.open) connection.abort(error);
  }

  private setBehind(what: Feed | typeof HEARTBEAT, reason: string | undefined): void {
    const [before] = this.behind.values();
    if (reason === undefined) this.behind.delete(what);
    else this.behind.set(what, reason);
    const [after] = this.behind.values();
    if (after !== before && !this.signal.aborted) this.listener.stale(after);
  }

  /** Work that ends by a bug must not leave the view looking current. */
  private inBackground(what: Feed | typeof HEARTBEAT, work: Promise<void>): void {
    work.catch((thrown) => this.setBehind(what, `watching stopped: ${messageOf(thrown)}`));
  }

  private backOff(failures: number): Promise<void> {
    return this.pause(Math.min(BACK_OFF.longestMs, BACK_OFF.firstMs * 2 ** failures) * (0.5 + Math.random() / 2));
  }

  private pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.signal });
  }
}
