import { distance } from "fastest-levenshtein";
import { type Data, entriesOf, Hidden, isDataList } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Run } from "./run.ts";

export interface Completion {
  /** The word that a candidate replaces. */
  readonly span: Span;
  /** Best first. */
  readonly candidates: readonly string[];
}

const WORD_START = /(?:[\w-]|\\\.)*$/;
const FLAT_WORD_START = /[\w./-]*$/;
const PATH_BEFORE = /(?:\.(?:[\w-]|\\\.)+|\[\d+\])*(?=\.$)/;
const PATH_STEP = /\.((?:[\w-]|\\\.)+)|\[(\d+)\]/g;
const LONGEST_EXPRESSION = 400;

function dataAt(root: Data | undefined, path: string): Data | undefined {
  let data = root;
  for (const [, key, index] of path.matchAll(PATH_STEP)) {
    const list = data instanceof Hidden ? data.value : data;
    if (key !== undefined) data = entriesOf(data)?.[key.replaceAll("\\.", ".")];
    else data = isDataList(list) ? list[Number(index)] : undefined;
  }
  return data;
}

function keysOf(data: Data | undefined): string[] {
  return Object.keys(entriesOf(data) ?? {});
}

/** Names that start with the word, else those that hold it, else all of them, nearest first. */
function ranked(word: string, names: readonly string[]): string[] {
  const lower = word.toLowerCase();
  const holding = names.filter((name) => name.toLowerCase().includes(lower));
  const likeliest = didYouMean(word, names);
  const rank = (name: string): number => {
    if (name.startsWith(word)) return name === word ? -3 : -2;
    return name === likeliest ? -1 : distance(lower, name.toLowerCase());
  };
  const ranks = new Map((holding.length > 0 ? holding : names).map((name) => [name, rank(name)]));
  return [...ranks.keys()].sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0) || a.localeCompare(b));
}

/** The keys or functions that could stand in the place of the word at the cursor. */
export function completionAt({ template, inputSet, trace }: Run, cursor: number): Completion {
  const { text, language } = template;
  const data = template.inputSets[inputSet]?.data;
  const before = text.slice(Math.max(0, cursor - LONGEST_EXPRESSION), cursor);
  // These engines have one flat list of names, in which a dot is a letter like any other.
  const flat = language === "fasttemplate" || language === "envsubst";
  const word = (flat ? FLAT_WORD_START : WORD_START).exec(before)?.[0] ?? "";
  const tail = (flat ? /^[\w./-]*/ : /^[\w-]*/).exec(text.slice(cursor))?.[0] ?? "";
  const span = { start: cursor - word.length, end: cursor + tail.length };
  if (flat) return { span, candidates: ranked(word, keysOf(data)) };

  const path = PATH_BEFORE.exec(before.slice(0, before.length - word.length))?.[0];
  if (path === undefined) {
    const functions = word === "" ? [] : (template.functions?.() ?? []);
    return { span, candidates: ranked(word, functions).filter((name) => name[0] === word[0]) };
  }
  // Inside `range` or `with` the dot has moved, and only the run knows what it holds.
  const missing = trace.error?.missing;
  const keys = missing?.name === word + tail ? missing.available : keysOf(dataAt(data, path));
  const written = language === "jsonpath" ? keys.map((key) => key.replaceAll(".", "\\.")) : keys;
  return { span, candidates: ranked(word, written) };
}
