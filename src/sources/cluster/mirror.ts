import { isKind, POD, SECRET } from "../../model/kinds.ts";
import { ABSENT, found, type Lookup, present, unanswered } from "../../model/lookup.ts";
import { topics } from "../../model/object-index.ts";
import { keyOf, type Resource, targetOf } from "../../model/resource.ts";
import { type ConversionWant, type ListWant, type LogWant, type ObjectWant, wantKey } from "../../model/wants.ts";
import { listed } from "../../model/wording.ts";
import { type ApiError, failureOf } from "./api-error.ts";
import type { Client } from "./client.ts";
import type { Discovery } from "./discovery.ts";
import { readLog } from "./logs.ts";
import { readList, readObject } from "./objects.ts";
import { mostObjectsOf } from "./other-kinds.ts";
import {
  avoidsHelmReleases,
  CURRENT_RELEASES,
  isListed,
  isPathSegment,
  NOT_REPLICAS,
  type Query,
  resourceName,
} from "./query.ts";
import { Refusals } from "./refusals.ts";
import type { SnapshotWriter } from "./snapshot-writer.ts";

/** A list or an object that has been asked for, with what is needed to keep it current. */
export interface Feed {
  readonly want: ListWant | ObjectWant;
  /** Undefined while the kind is not served. */
  query?: Query | undefined;
  /** Whether it has been read to its end, at some time. */
  whole: boolean;
  /** Where a watch resumes. */
  resourceVersion?: string | undefined;
  /** Why the first read failed. */
  failure?: ApiError;
  /** The ids in a list by label. */
  members?: Set<string>;
}

type OnCount = (objects: number) => void;

/** Answers wants from the server, and remembers each as a feed. */
export class Mirror {
  /** By want key. */
  readonly feeds = new Map<string, Feed>();
  /** The namespaces in which every kind is listed, also one that is installed later. Undefined stands for all. */
  readonly wholeScopes = new Set<string | undefined>();
  /** Called once a feed's first read has ended. */
  onFeed: ((feed: Feed) => void) | undefined;
  private readonly reading = new Map<string, Promise<Feed>>();
  private readonly refusals = new Refusals();

  constructor(
    readonly client: Client,
    readonly discovery: Discovery,
    readonly store: SnapshotWriter,
  ) {}

  /** A failure becomes an unknown answer. Those who ask for the same thing at once share one request. */
  read(want: Feed["want"], signal: AbortSignal, onCount?: OnCount): Promise<Feed> {
    const key = wantKey(want);
    const known = this.feeds.get(key);
    if (known?.whole && this.store.snapshot.answerTo(want)) return Promise.resolve(known);
    const reading =
      this.reading.get(key) ?? this.readFirst(want, signal, onCount).finally(() => this.reading.delete(key));
    this.reading.set(key, reading);
    return reading;
  }

  /** Fills the catalogue of kinds from discovery, and notes the groups that do not answer. */
  async learnKinds(signal: AbortSignal): Promise<void> {
    const { kinds, notices } = this.store.snapshot;
    for (const kind of await this.discovery.kinds(signal)) kinds.declare(kind);
    const silent = this.wholeScopes.size > 0 ? await this.discovery.silentGroups(signal) : [];
    notices.delete("silent groups");
    if (silent.length === 0) return;
    notices.set("silent groups", {
      code: "unverified",
      severity: "info",
      resource: { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", name: "*" },
      subject: "unavailable",
      message: `Could not check the kinds of ${listed(silent)}: the API is unavailable`,
    });
  }

  async readLog(want: LogWant, signal: AbortSignal): Promise<void> {
    const request = (): Promise<Lookup<string>> => readLog(this.client, want, signal);
    const answer = await this.refusals.unlessHopeless("pods/log", want.namespace, request).catch((thrown) => {
      const { status, message } = failureOf(thrown);
      return unanswered(status === 403 ? "forbidden: needs get on pods/log" : `logs cannot be read: ${message}`);
    });
    this.store.answerAbout(targetOf(POD, want.namespace, want.pod), want, answer);
  }

  async readConversion(want: ConversionWant, signal: AbortSignal): Promise<void> {
    const { target, apiVersion } = want;
    const served = found(await this.discovery.find(target, signal));
    const query = served && { endpoint: { ...served, apiVersion }, namespace: target.namespace, name: target.name };
    const object = await (query && readObject(this.client, query, signal).catch(() => signal.throwIfAborted()));
    const answer = object ? present(object.body) : unanswered(`the server does not give it as ${apiVersion}`);
    this.store.answerAbout(target, want, answer);
  }

  /** Reads a feed from the start, and answers its want. It throws an ApiError, and then leaves the answer as it was. */
  async refresh(feed: Feed, signal: AbortSignal, onCount?: OnCount): Promise<void> {
    const { want } = feed;
    const served = await this.discovery.find(want.type === "list" ? want.kind : want.target, signal);
    const former = feed.query;
    feed.query = undefined;
    if (served.state === "absent" && former) for (const id of this.heldFor(feed, former).keys()) this.store.remove(id);
    if (served.state !== "present") return this.store.answer(want, served);

    const endpoint = served.value;
    const namespace = endpoint.namespaced ? (want.type === "list" ? want : want.target).namespace : undefined;
    const name = want.type === "object" ? want.target.name : undefined;
    if ([namespace, name].some((part) => part !== undefined && !isPathSegment(part)))
      return this.store.answer(want, name === undefined ? present(true) : ABSENT);
    if (endpoint.namespaced && name !== undefined && namespace === undefined)
      return this.store.answer(want, unanswered("its namespace is not known"));

    const labelSelector = want.type === "list" ? want.labelSelector : undefined;
    const mostObjects = name === undefined ? mostObjectsOf(endpoint) : undefined;
    const query = { endpoint, namespace, name, labelSelector, mostObjects };
    feed.query = query;
    let exists = true;
    if (name !== undefined) exists = await this.syncObject({ ...query, name }, signal);
    else if (!this.isCovered(feed)) await this.syncList(feed, query, signal, onCount);
    feed.whole = true;
    this.store.answer(want, exists ? present(true) : ABSENT);
  }

  /** Whether a wider list, which is whole, holds all of this feed. */
  isCovered({ want, query }: Feed): boolean {
    if (!query) return false;
    const { endpoint: kind, namespace, labelSelector } = query;
    if (want.type === "object" ? !isListed(want.target) : !avoidsHelmReleases(kind, labelSelector)) return false;
    const isOfJob = isKind(kind, POD) && labelSelector?.includes("controller-uid=");
    return [undefined, namespace]
      .flatMap((scope) =>
        [undefined, ...(isOfJob ? [NOT_REPLICAS] : [])].map((wider) =>
          wantKey({ type: "list", kind, namespace: scope, labelSelector: wider }),
        ),
      )
      .some((key) => key !== wantKey(want) && this.feeds.get(key)?.whole);
  }

  /** Makes the snapshot hold what the list holds, and notes the version to watch from. */
  async syncList(feed: Feed, query: Query, signal: AbortSignal, onCount?: OnCount): Promise<void> {
    const before = this.heldFor(feed, query);
    const onPage = (objects: readonly Resource[], total: number): void => {
      for (const object of objects) {
        this.store.put(object);
        // A list that expires starts again, and what its first pages held may be gone by then.
        before.set(object.id, this.store.stored(object.id) ?? object);
      }
      onCount?.(total);
    };
    const { ids, resourceVersion } = await readList(this.client, query, onPage, signal);
    feed.resourceVersion = resourceVersion;
    if (query.labelSelector) feed.members = ids;
    for (const [id, object] of before)
      if (!ids.has(id) && this.store.stored(id) === object) await this.departed(feed, object, signal);
  }

  /** An object has left a feed. One that has left a list by label may only have lost the label, so ask. */
  async departed(feed: Feed, object: Resource, signal: AbortSignal): Promise<void> {
    feed.members?.delete(object.id);
    if (!feed.members || !feed.query || object.isMetadataOnly) return this.store.remove(object.id);
    const query = { endpoint: feed.query.endpoint, namespace: object.namespace, name: object.name };
    await this.syncObject(query, signal).catch(() => this.store.remove(object.id));
  }

  private async readFirst(want: Feed["want"], signal: AbortSignal, onCount: OnCount | undefined): Promise<Feed> {
    const feed: Feed = { want, whole: false };
    let releases: Promise<unknown> | undefined;
    const onPage = (count: number): void => {
      // A whole list of Secrets answers every question by label, so the releases that it leaves out are read beside it.
      if (want.type === "list" && isKind(want.kind, SECRET) && !want.labelSelector) {
        releases ??= this.read({ ...want, labelSelector: CURRENT_RELEASES }, signal);
        releases.catch(() => {}); // It is awaited below, unless the run is aborted first.
      }
      onCount?.(count);
    };
    try {
      await this.refresh(feed, signal, onPage);
    } catch (thrown) {
      feed.failure = failureOf(thrown);
      this.store.answer(want, unanswered(reasonOf(feed, feed.failure)));
    }
    if (!this.feeds.has(wantKey(want)) && !this.isCovered(feed)) {
      this.feeds.set(wantKey(want), feed);
      this.onFeed?.(feed);
    }
    await releases;
    return feed;
  }

  /** Resolves to whether the object exists. */
  private async syncObject(query: Query & { name: string }, signal: AbortSignal): Promise<boolean> {
    const { endpoint, namespace, name } = query;
    const id = keyOf(targetOf(endpoint, namespace, name));
    const before = this.store.stored(id);
    const request = (): Promise<Resource | undefined> => readObject(this.client, query, signal);
    const object = await this.refusals.unlessHopeless(resourceName(endpoint), namespace, request);
    // What a watch has brought in the meantime is at least as new.
    if (this.store.stored(id) === before) {
      if (object) this.store.put(object);
      else this.store.remove(id);
    }
    return this.store.stored(id) !== undefined;
  }

  /** What the snapshot holds of a list, by id. */
  private heldFor({ members }: Feed, { endpoint, namespace, name, labelSelector }: Query): Map<string, Resource> {
    const ids = name === undefined ? [...(members ?? [])] : [keyOf(targetOf(endpoint, namespace, name))];
    const topic = namespace === undefined ? topics.ofKind(endpoint) : topics.inNamespace(endpoint, namespace);
    const held =
      name !== undefined || labelSelector
        ? ids.flatMap((id) => this.store.stored(id) ?? [])
        : this.store.snapshot.objects.under(topic).filter(isListed);
    return new Map(held.map((object) => [object.id, object]));
  }
}

/** Why a feed could not be read, as a clause that folds: for a refusal, the permission that would allow it. */
export function reasonOf({ want, query }: Feed, { status, message }: ApiError): string {
  if (status !== 403 || !query) return message;
  return `forbidden: needs ${want.type === "list" ? "list" : "get"} on ${resourceName(query.endpoint)}`;
}
