import { type Coverage, coverageOf, type Extent } from "./coverage.ts";
import type { Notice } from "./finding.ts";
import { KindCatalogue } from "./kind-catalogue.ts";
import type { Lookup } from "./lookup.ts";
import { ObjectIndex, type Topic, topics } from "./object-index.ts";
import type { Resource } from "./resource.ts";
import { type Answers, type Want, wantKey } from "./wants.ts";

export interface Answered {
  readonly want: Want;
  readonly answer: Lookup<unknown>;
}

export interface Changes {
  /** Topics and want keys. */
  readonly topics: ReadonlySet<Topic>;
  /** The ids of objects that were put or removed. */
  readonly ids: ReadonlySet<string>;
}

/** All that has been read. Sources write to it; diagnosis reads it, and asks it what has changed. */
export class Snapshot {
  readonly objects: ObjectIndex = new ObjectIndex();
  readonly kinds: KindCatalogue = new KindCatalogue(() => this.changes?.topics.add(topics.kinds));
  /** By want key. */
  readonly answers: Map<string, Answered> = new Map();
  /** By any key that the source likes, so that it can withdraw a notice. */
  readonly notices: Map<string, Notice> = new Map();
  /** A source lowers it while loading when it has to leave something out. */
  coverage: Coverage;
  /** The state before a change, where only what the change does is to be reported. */
  baseline: Snapshot | undefined;
  /** Undefined until someone first asks, since everything is new to them anyway. */
  private changes: { topics: Set<Topic>; ids: Set<string> } | undefined;

  constructor(
    extent: Extent,
    /** The flags that point kubectl at the same cluster, such as `["--context", "prod"]`. */
    readonly kubectlFlags: readonly string[] = [],
  ) {
    this.coverage = coverageOf(extent);
  }

  put(resource: Resource): void {
    this.kinds.learnFrom(resource);
    this.changed(resource.id, this.objects.put(resource));
  }

  remove(id: string): void {
    this.changed(id, this.objects.remove(id));
  }

  answer<W extends Want>(want: W, answer: Lookup<Answers[W["type"]]>): void {
    const key = wantKey(want);
    this.answers.set(key, { want, answer });
    this.changes?.topics.add(key);
  }

  /** Drops an answer that has gone stale, so that diagnosis asks again if it still cares. */
  forget(want: Want): void {
    const key = wantKey(want);
    if (this.answers.delete(key)) this.changes?.topics.add(key);
  }

  answerTo<W extends Want>(want: W): Lookup<Answers[W["type"]]> | undefined {
    return this.answers.get(wantKey(want))?.answer as Lookup<Answers[W["type"]]> | undefined;
  }

  /** What has changed since the last call. The first call starts the record, and returns nothing. */
  takeChanges(): Changes {
    const taken = this.changes ?? { topics: new Set<Topic>(), ids: new Set<string>() };
    this.changes = { topics: new Set(), ids: new Set() };
    return taken;
  }

  private changed(id: string, changed: readonly Topic[]): void {
    if (!this.changes) return;
    this.changes.ids.add(id);
    for (const topic of changed) this.changes.topics.add(topic);
  }
}
