import fuzzysort, { type Prepared } from "fuzzysort";
import { type Line, type Segment, styled } from "../text/line.ts";
import type { Context, Outcome } from "../view.ts";

export interface Choice {
  /** Has passed the gate. */
  readonly label: string;
  /** A symbol before the label, worked out only for the rows in sight. */
  mark?(): Segment;
  choose(context: Context): Outcome;
}

interface Matches {
  readonly query: string;
  readonly choices: readonly Choice[];
  readonly total: number;
}

const MOST_MATCHES = 200;
const SLICE_MILLISECONDS = 12;

/** Fuzzy search over choices that are taken in a slice at a time, so that a huge cluster never blocks a key. */
export class Finder {
  complete = false;
  private readonly choices: Choice[] = [];
  private readonly targets: { readonly text: Prepared; readonly choice: Choice }[] = [];
  private readonly source: Iterator<Choice>;
  private last: Matches | undefined;

  constructor(choices: Iterable<Choice>) {
    this.source = choices[Symbol.iterator]();
    this.takeMore();
  }

  /** False when every choice was in already. */
  takeMore(): boolean {
    if (this.complete) return false;
    const deadline = performance.now() + SLICE_MILLISECONDS;
    do {
      const next = this.source.next();
      if (next.done) {
        this.complete = true;
        this.last = undefined;
      } else {
        this.choices.push(next.value);
        this.targets.push({ text: fuzzysort.prepare(next.value.label), choice: next.value });
      }
    } while (!this.complete && performance.now() < deadline);
    return true;
  }

  find(query: string): Matches {
    if (query.trim() === "") return { query, choices: this.choices, total: this.choices.length };
    if (this.last?.query !== query) {
      const results = fuzzysort.go(query, this.targets, { key: "text", limit: MOST_MATCHES, threshold: 0 });
      this.last = { query, choices: results.map(({ obj }) => obj.choice), total: results.total };
    }
    return this.last;
  }

  /** The matches among all choices, taken in now if need be. */
  findAll(query: string): Matches {
    while (this.takeMore());
    return this.find(query);
  }
}

export function highlighted(label: string, query: string, selected: boolean): Line {
  const parts = fuzzysort.single(query, label)?.highlight((text) => styled(text, "marked")) ?? [label];
  return parts.map((part) => (typeof part === "string" ? styled(part, selected ? "selected" : "plain") : part));
}
