import type { Lookup } from "../model/lookup.ts";
import type { Topic } from "../model/object-index.ts";
import type { Resource } from "../model/resource.ts";
import type { Changes, Snapshot } from "../model/snapshot.ts";
import { bugReason } from "../model/user-error.ts";
import type { System } from "../systems/system.ts";
import { Clock } from "./clock.ts";
import { describe } from "./describe.ts";
import type { Description } from "./description.ts";
import { type Context, RecordingReader } from "./lookups/reader.ts";
import { Memo, newReads } from "./memo.ts";
import { type Offer, ProvisionIndex } from "./provisions.ts";
import type { Registry } from "./registry.ts";
import { Store } from "./store.ts";
import { NO_YIELDS, planYields, type YieldPlan } from "./yields.ts";

const DESCRIPTION = "describe:";
/** Each round goes one level further down a tree of yields. */
const MOST_ROUNDS = 24;

/** The descriptions of a snapshot's objects, kept current by recomputing only what read a change. */
export class Analysis implements Context {
  readonly store: Store;
  readonly memo: Memo;
  readonly clock: Clock;
  readonly provisions: ProvisionIndex;
  /** By object id. In a trial, only what was described again; an entry of undefined means that nothing is left. */
  readonly descriptions: Map<string, Description | undefined> = new Map();
  private readonly yielders: Map<string, Description>;
  private plan: YieldPlan;
  private readonly followed: Set<string>;
  private readonly queue: Set<string> = new Set();

  constructor(
    snapshot: Snapshot,
    readonly registry: Registry,
    /** Which objects to describe even when nothing leads to them. */
    private readonly isWanted: (object: Resource) => boolean,
    private readonly parent?: Analysis,
  ) {
    this.store = parent?.store.copy() ?? new Store(snapshot);
    this.memo = new Memo(parent?.memo);
    this.clock = parent?.clock ?? new Clock(snapshot);
    this.provisions = new ProvisionIndex(parent?.provisions);
    this.yielders = new Map(parent?.yielders);
    this.plan = parent?.plan ?? NO_YIELDS;
    this.followed = new Set(parent?.followed);
  }

  /** A copy in which edits can be tried. */
  trial(): Analysis {
    return new Analysis(this.store.snapshot, this.registry, this.isWanted, this);
  }

  /** A reader for questions outside any description. */
  readerFor(object: Resource): RecordingReader {
    return new RecordingReader(this, object, newReads());
  }

  notice({ topics, ids }: Changes): void {
    const changed = new Set<Topic>(topics);
    for (const id of ids) {
      const object = this.store.byId(id);
      const systems = object ? this.systemsFor(object) : [];
      for (const topic of this.provisions.set(id, object ? this.offersOf(object, systems) : [])) changed.add(topic);
      if (!this.memo.isEmpty) changed.add(DESCRIPTION + id);
      // In the first round, an object that no system describes has no earlier description to withdraw either.
      if (systems.length > 0 || !this.memo.isEmpty) this.queue.add(id);
    }
    for (const key of this.memo.invalidate(changed)) {
      if (key.startsWith(DESCRIPTION)) this.queue.add(key.slice(DESCRIPTION.length));
    }
  }

  put(object: Resource): void {
    this.notice({ topics: new Set(this.store.add(object)), ids: new Set([object.id]) });
  }

  remove(id: string): void {
    this.notice({
      topics: new Set([...this.store.withdraw(id), ...this.store.setHidden(id, true)]),
      ids: new Set([id]),
    });
  }

  overrideAnswer(wantKey: string, answer: Lookup<unknown>): void {
    this.store.overrideAnswer(wantKey, answer);
    this.notice({ topics: new Set([wantKey]), ids: new Set() });
  }

  /** Whether the object has been described, or will be when the analysis settles. */
  covers(object: Resource): boolean {
    return this.followed.has(object.id) || this.isWanted(object);
  }

  /** Has an object described although it is not wanted for itself. */
  follow({ id }: Resource): void {
    if (this.followed.has(id)) return;
    const object = this.store.byId(id);
    if (!object || this.isWanted(object)) return;
    this.followed.add(id);
    this.queue.add(id);
  }

  /** Describes what has changed, and what that yields, until nothing changes. */
  settle(): void {
    for (let round = 1; round <= MOST_ROUNDS && this.queue.size > 0; round++) {
      this.drain();
      // Objects that apply each other would hide each other for ever.
      this.adopt(planYields(this.yielders.values(), this.store.snapshot, this.plan, round < MOST_ROUNDS / 2));
    }
    this.drain();
  }

  private drain(): void {
    for (const id of this.queue) {
      this.queue.delete(id);
      const object = this.store.byId(id);
      const description = object && this.covers(object) ? this.describe(object) : undefined;
      if (description || this.parent) this.descriptions.set(id, description);
      else this.descriptions.delete(id);
      if (description?.yields.length) this.yielders.set(id, description);
      else this.yielders.delete(id);
      if (!object) this.followed.delete(id);
      for (const other of description?.follows ?? []) this.follow(other);
    }
  }

  private describe(object: Resource): Description | undefined {
    if (this.systemsFor(object).length === 0) return undefined;
    return this.memo.get(DESCRIPTION + object.id, undefined, (reads) => describe(this, object, reads));
  }

  private systemsFor(object: Resource): readonly System[] {
    const systems = this.registry.systemsFor(object);
    return systems.some((system) => system.isCoveredByOwner?.(object)) ? [] : systems;
  }

  private adopt(plan: YieldPlan): void {
    const topics = new Set<Topic>();
    const ids = new Set<string>();
    const record = (id: string, changed: readonly Topic[]): void => {
      ids.add(id);
      for (const topic of changed) topics.add(topic);
    };
    for (const id of this.plan.objects.keys()) if (!plan.objects.has(id)) record(id, this.store.withdraw(id));
    for (const [id, object] of plan.objects)
      if (this.plan.objects.get(id) !== object) record(id, this.store.add(object));
    for (const id of this.plan.hides) if (!plan.hides.has(id)) record(id, this.store.setHidden(id, false));
    for (const id of plan.hides) if (!this.plan.hides.has(id)) record(id, this.store.setHidden(id, true));
    this.plan = plan;
    if (ids.size > 0) this.notice({ topics, ids });
  }

  private offersOf(producer: Resource, systems: readonly System[]): Offer[] {
    return systems.flatMap((system) => {
      try {
        return (system.provides?.(producer) ?? []).map((provision) => ({ producer, provision }));
      } catch (thrown) {
        this.provisions.bugs.set(producer, bugReason(`${system.name} checks`, thrown));
        return [];
      }
    });
  }
}
