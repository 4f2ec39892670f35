import type { Lookup } from "../model/lookup.ts";
import { ObjectIndex, type Topic, topicsOf } from "../model/object-index.ts";
import type { Resource } from "../model/resource.ts";
import type { Snapshot } from "../model/snapshot.ts";

/** The snapshot as diagnosis sees it: with yielded or edited objects laid over it, and some of its own hidden. */
export class Store {
  private readonly added: ObjectIndex = new ObjectIndex();
  private readonly hidden: Set<string> = new Set();
  private readonly answers: Map<string, Lookup<unknown>> = new Map();

  constructor(readonly snapshot: Snapshot) {}

  copy(): Store {
    const copy = new Store(this.snapshot);
    for (const resource of this.added.byId.values()) copy.added.put(resource);
    for (const id of this.hidden) copy.hidden.add(id);
    return copy;
  }

  byId(id: string): Resource | undefined {
    return this.added.byId.get(id) ?? (this.hidden.has(id) ? undefined : this.snapshot.objects.byId.get(id));
  }

  under(topic: Topic): Resource[] {
    const stored = this.snapshot.objects.under(topic);
    if (this.hidden.size === 0 && this.added.byId.size === 0) return stored;
    return [...stored.filter(({ id }) => this.shows(id)), ...this.added.under(topic)];
  }

  *all(): Generator<Resource> {
    for (const resource of this.snapshot.objects.byId.values()) if (this.shows(resource.id)) yield resource;
    yield* this.added.byId.values();
  }

  /** With the hidden ones, whose secrets are secrets still. */
  everything(): Resource[] {
    return [...this.snapshot.objects.byId.values(), ...this.added.byId.values()];
  }

  answer(wantKey: string): Lookup<unknown> | undefined {
    return this.answers.get(wantKey) ?? this.snapshot.answers.get(wantKey)?.answer;
  }

  overrideAnswer(wantKey: string, answer: Lookup<unknown>): void {
    this.answers.set(wantKey, answer);
  }

  /** Lays an object over the snapshot. This and the next two return the topics that changed. */
  add(resource: Resource): Topic[] {
    return [...this.topicsAt(resource.id), ...this.added.put(resource)];
  }

  withdraw(id: string): Topic[] {
    return this.added.remove(id);
  }

  setHidden(id: string, hidden: boolean): Topic[] {
    if (hidden) this.hidden.add(id);
    else this.hidden.delete(id);
    return this.topicsAt(id);
  }

  private topicsAt(id: string): Topic[] {
    const stored = this.snapshot.objects.byId.get(id);
    return stored ? topicsOf(stored) : [];
  }

  private shows(id: string): boolean {
    return !this.hidden.has(id) && !this.added.byId.has(id);
  }
}
