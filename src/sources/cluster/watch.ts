import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { at, numberAt, parseJson, stringAt } from "../../model/json.ts";
import { unanswered } from "../../model/lookup.ts";
import { messageOf } from "../../model/user-error.ts";
import { wantKey } from "../../model/wants.ts";
import type { WatchListener } from "../source.ts";
import { ApiError, failureOf, PassedOver, statusError } from "./api-error.ts";
import { type Feed, type Mirror, reasonOf } from "./mirror.ts";
import { adopt } from "./objects.ts";
import { otherEndpoints } from "./other-kinds.ts";
import { acceptOf, collectionPath, type Query } from "./query.ts";
import { WatchBudget } from "./watch-budget.ts";

const REREADS_AT_ONCE = 4;
const POLL = { leastMs: 10_000, forEachFeedMs: 200, timesItsDuration: 20 };
const BACK_OFF = { firstMs: 250, longestMs: 5000 };
/** A watch that ends sooner counts as a failure, so that it is not reopened in a tight loop. */
const STEADY_WATCH_MS = 3000;
const WATCH_SECONDS = 300;
const HEARTBEAT_MS = 10_000;
const DISCOVERY_MS = 4000;

const HEARTBEAT: unique symbol = Symbol("heartbeat");

/** What to do next for a feed: resume its watch, read it from the start, or do that after a while. */
type Step = "watch" | "read" | "wait";

const isRefusal = ({ status }: ApiError): boolean => status === 403 || status === 404 || status === 405;

/** Keeps every feed current, those that are read later too, and tells the listener while one is behind. */
export class Watcher {
  private readonly limit = pLimit(REREADS_AT_ONCE);
  private readonly behind = new Map<Feed | typeof HEARTBEAT, string>();
  private readonly open = new Set<AbortController>();
  private readonly budget: WatchBudget;
  /** Emits `changed` when the server's kinds have. */
  private readonly kinds = new EventEmitter().setMaxListeners(0);
  /** The keys of the lists that were opened for a new kind. */
  private readonly installed = new Set<string>();
  private polled = 0;

  constructor(
    private readonly mirror: Mirror,
    private readonly listener: WatchListener,
    private readonly signal: AbortSignal,
  ) {
    this.budget = new WatchBudget(mirror);
  }

  start(): void {
    const { mirror, signal } = this;
    if (signal.aborted) return;
    mirror.store.onChange = () => this.listener.changed();
    mirror.onFeed = (feed) => {
      // Asking again and again for what is forbidden would only fill the audit log.
      if (feed.failure?.status === 403 || feed.failure instanceof PassedOver) return;
      if (this.installed.has(wantKey(feed.want))) this.budget.installed.add(feed);
      this.inBackground(feed, this.follow(feed));
    };
    signal.addEventListener("abort", () => {
      mirror.store.onChange = undefined;
      mirror.onFeed = undefined;
      this.dropConnections();
    });
    for (const feed of this.budget.byPriority(mirror.feeds.values())) mirror.onFeed(feed);
    this.inBackground(HEARTBEAT, this.followKinds());
    this.inBackground(HEARTBEAT, this.beat());
  }

  private async follow(feed: Feed): Promise<void> {
    let step: Step = "watch";
    let hasty = 0;
    let readMs = 0;
    while (!this.mirror.isCovered(feed)) {
      const started = Date.now();
      if (step === "read") {
        step = await this.limit(() => this.reread(feed));
        readMs = Date.now() - started;
        if (step === "read") await this.backOff(hasty++);
      } else if (step === "watch" && feed.whole && feed.query && this.budget.take(feed)) {
        step = await this.watch(feed, feed.query, hasty > 0).finally(() => this.budget.release(feed));
        if (Date.now() - started < STEADY_WATCH_MS) await this.backOff(hasty++);
        else hasty = 0;
      } else {
        await this.waitToRead(feed, readMs);
        step = "read";
      }
    }
    this.setBehind(feed, undefined);
  }

  /** A kind that is not served costs no request, and is read as soon as it is. */
  private async waitToRead(feed: Feed, readMs: number): Promise<void> {
    if (!feed.query) {
      await once(this.kinds, "changed", { signal: this.signal });
      this.budget.installed.add(feed);
      return;
    }
    if (this.budget.installed.has(feed)) return this.pause(Math.max(DISCOVERY_MS, readMs * POLL.timesItsDuration));
    this.polled++;
    // The count is whole only once every feed has come here.
    await this.pause(POLL.leastMs);
    await this.pause(
      Math.max(0, Math.max(this.polled * POLL.forEachFeedMs, readMs * POLL.timesItsDuration) - POLL.leastMs),
    );
    this.polled--;
  }

  /** Notices a CRD that is installed or removed. An unchanged answer has no body. */
  private async followKinds(): Promise<void> {
    const { mirror, signal } = this;
    for (;;) {
      await this.pause(DISCOVERY_MS);
      // The heartbeat says when the server cannot be reached.
      if (!(await mirror.discovery.refresh(signal).catch((thrown) => !failureOf(thrown)))) continue;
      await mirror.learnKinds(signal);
      this.kinds.emit("changed");
      for (const namespace of mirror.wholeScopes) {
        for (const { group, kind } of await otherEndpoints(mirror.discovery, namespace, signal)) {
          const want = { type: "list", kind: { group, kind }, namespace } as const;
          if (mirror.feeds.has(wantKey(want))) continue;
          this.installed.add(wantKey(want));
          this.inBackground(
            HEARTBEAT,
            this.limit(async () => void (await mirror.read(want, signal))),
          );
        }
      }
      this.listener.changed();
    }
  }

  private async reread(feed: Feed): Promise<Step> {
    feed.resourceVersion = undefined;
    try {
      await this.mirror.refresh(feed, this.signal);
      this.setBehind(feed, undefined);
      return "watch";
    } catch (thrown) {
      const error = failureOf(thrown);
      if (isRefusal(error) || error instanceof PassedOver) feed.whole = false;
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
    const call = { path, silenceMs: timeoutSeconds * 1000 + HEARTBEAT_MS, onOpen, accept: acceptOf(query, "watch") };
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

  /** A quiet watch and a dead connection look the same, so ask the server something small. */
  private async beat(): Promise<void> {
    for (;;) {
      await this.pause(this.behind.has(HEARTBEAT) ? BACK_OFF.firstMs * 4 : HEARTBEAT_MS);
      try {
        await this.mirror.client.text("/version", this.signal, { brief: true });
        this.setBehind(HEARTBEAT, undefined);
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
