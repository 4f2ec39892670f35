import { CompactMultimap } from "../model/multimap.ts";
import type { Topic } from "../model/object-index.ts";
import type { Want } from "../model/wants.ts";

/** What one computation read, and what it could not read yet. */
export interface Reads {
  readonly topics: Set<Topic>;
  readonly wants: Map<string, Want>;
}

interface Cell {
  readonly value: unknown;
  readonly topics: readonly Topic[];
  readonly wants: ReadonlyMap<string, Want> | undefined;
}

export function newReads(): Reads {
  return { topics: new Set(), wants: new Map() };
}

/**
 * Results with what they read. A result's key is a topic too, so a change reaches all that was built on it.
 * A child sees its parent's results until it invalidates them, and never changes the parent.
 */
export class Memo {
  private readonly cells: Map<string, Cell> = new Map();
  private readonly outdatedInParent: Set<string> = new Set();
  private readonly running: Set<string> = new Set();
  /** Built on the first change: a single run over a healthy cluster never needs it. */
  private readers: CompactMultimap<Topic, string> | undefined;

  constructor(private readonly parent?: Memo) {}

  get depth(): number {
    return this.running.size;
  }

  get isEmpty(): boolean {
    return this.cells.size === 0 && !this.parent;
  }

  isRunning(key: string): boolean {
    return this.running.has(key);
  }

  get<T>(key: string, caller: Reads | undefined, compute: (reads: Reads) => T): T {
    const cell = this.find(key) ?? this.compute(key, compute);
    caller?.topics.add(key);
    for (const [wantKey, want] of cell.wants ?? []) caller?.wants.set(wantKey, want);
    return cell.value as T;
  }

  /** Drops the results that have these keys or read these topics, and those built on them. Returns their keys. */
  invalidate(changed: Iterable<Topic>): string[] {
    if (this.isEmpty) return [];
    const reached = new Set(changed);
    const dropped: string[] = [];
    for (const topic of reached) {
      for (const key of this.readersOf(topic)) reached.add(key);
      for (const key of this.parent?.readersOf(topic) ?? []) reached.add(key);
      if (this.drop(topic)) dropped.push(topic);
    }
    return dropped;
  }

  private find(key: string): Cell | undefined {
    return this.cells.get(key) ?? (this.outdatedInParent.has(key) ? undefined : this.parent?.cells.get(key));
  }

  private compute(key: string, compute: (reads: Reads) => unknown): Cell {
    const reads = newReads();
    this.running.add(key);
    try {
      const value = compute(reads);
      const cell = { value, topics: [...reads.topics], wants: reads.wants.size > 0 ? reads.wants : undefined };
      // Most objects of a large cluster read nothing and say nothing.
      if (value === undefined && reads.topics.size === 0 && !this.parent) return cell;
      this.cells.set(key, cell);
      this.index(key, cell);
      return cell;
    } finally {
      this.running.delete(key);
    }
  }

  private drop(key: string): boolean {
    if (!this.find(key)) return false;
    for (const topic of this.cells.get(key)?.topics ?? []) this.readers?.delete(topic, key);
    this.cells.delete(key);
    if (this.parent) this.outdatedInParent.add(key);
    return true;
  }

  private readersOf(topic: Topic): Iterable<string> {
    if (!this.readers) {
      this.readers = new CompactMultimap();
      for (const [key, cell] of this.cells) this.index(key, cell);
    }
    return this.readers.get(topic);
  }

  private index(key: string, cell: Cell): void {
    if (this.readers) for (const topic of cell.topics) this.readers.add(topic, key);
  }
}
