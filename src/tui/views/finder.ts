import fuzzysort from "fuzzysort";
import type { Status, Tone } from "../status.ts";
import type { Context, KeyResult } from "../view.ts";

export interface Choice {
  /** Has passed the gate. */
  readonly label: string;
  /** A symbol before the label, worked out only for the rows in sight. */
  mark?(): Pick<Status, "symbol" | "tone"> | undefined;
  /** A few words after the label, which the query does not look at. */
  remark?(): { readonly text: string; readonly tone: Tone } | undefined;
  /** From 0 to 1: how a match of this counts against an equally good one. The default is 1. */
  readonly weight?: number;
  choose(context: Context): KeyResult;
}

interface Matches {
  readonly query: string;
  readonly choices: readonly Choice[];
  readonly total: number;
}

const MOST_MATCHES = 200;
const MOST_RANKED = 1000;
const LONGEST_LABEL = 255;
const SLICE_MILLISECONDS = 12;

function holdsInOrder(label: string, word: string): boolean {
  let position = 0;
  for (let index = 0; index < word.length; index++) {
    position = label.indexOf(word.charAt(index), position) + 1;
    if (position === 0) return false;
  }
  return true;
}

/**
 * Ranking every match of a short query takes too long, and short labels would rank best. A long label holds most words
 * as scattered letters, so those count only when no label holds the words whole.
 */
function sift(labels: readonly string[], query: string): { likeliest: number[]; total: number } {
  const words = query.toLowerCase().trim().split(/\s+/);
  const isWhole = (label: string): boolean => words.every((word) => label.includes(word));
  const isScattered = (label: string): boolean => words.every((word) => holdsInOrder(label, word));
  const matches = labels.some(isWhole) ? isWhole : isScattered;
  const shelves = Array.from({ length: LONGEST_LABEL + 1 }, (): number[] => []);
  let total = 0;
  labels.forEach((label, index) => {
    if (!matches(label)) return;
    const shelf = shelves[Math.min(label.length, LONGEST_LABEL)];
    if (shelf && shelf.length < MOST_RANKED) shelf.push(index);
    total++;
  });
  return { likeliest: shelves.flat().slice(0, MOST_RANKED), total };
}

/** Fuzzy search over choices that are taken in a slice at a time, so that a huge cluster never blocks a key. */
export class Finder {
  complete = false;
  private readonly choices: Choice[] = [];
  private readonly labels = new Set<string>();
  private readonly lowerLabels: string[] = [];
  private readonly source: Iterator<Choice>;
  private last: Matches | undefined;

  constructor(
    choices: Iterable<Choice>,
    /** Of choices with one label, only the first is kept. */
    readonly distinct = false,
  ) {
    this.source = choices[Symbol.iterator]();
    this.takeMore();
  }

  /** False when every choice was in already. The matches hold still while the user picks among them. */
  takeMore(isPicking = false): boolean {
    if (this.complete) return false;
    if (!isPicking) this.last = undefined;
    const deadline = performance.now() + SLICE_MILLISECONDS;
    do {
      const next = this.source.next();
      if (next.done) {
        this.complete = true;
        this.last = undefined;
      } else if (!this.distinct || !this.labels.has(next.value.label)) {
        this.labels.add(next.value.label);
        this.choices.push(next.value);
        this.lowerLabels.push(next.value.label.toLowerCase());
      }
    } while (!this.complete && performance.now() < deadline);
    return true;
  }

  find(query: string): Matches {
    if (query.trim() === "") return { query, choices: this.choices, total: this.choices.length };
    if (this.last?.query !== query) {
      const { likeliest, total } = sift(this.lowerLabels, query);
      const candidates = likeliest.flatMap((index) => this.choices[index] ?? []);
      const results = fuzzysort.go(query, candidates, {
        key: "label",
        limit: MOST_MATCHES,
        threshold: 0,
        scoreFn: ({ score, obj }) => score * (obj.weight ?? 1),
      });
      this.last = { query, choices: results.map(({ obj }) => obj), total };
    }
    return this.last;
  }

  /** The matches among all choices, taken in now if need be. */
  findAll(query: string): Matches {
    while (this.takeMore());
    return this.find(query);
  }
}

/** A label in pieces, with those that the query matched told apart. */
export function matchedParts(label: string, query: string): { text: string; matched: boolean }[] {
  const parts = fuzzysort.single(query, label)?.highlight((text) => ({ text, matched: true })) ?? [label];
  return parts.map((part) => (typeof part === "string" ? { text: part, matched: false } : part));
}
