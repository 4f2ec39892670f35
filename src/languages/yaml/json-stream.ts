import type { Span } from "../../model/field-path.ts";
import { YAML_LIMITS } from "./fault.ts";

/** A top-level JSON object, with the objects in its `items`. */
export interface JsonValue extends Span {
  readonly items: readonly JsonItem[];
}

export interface JsonItem extends Span {
  /** The value of its member `spec`. */
  readonly spec?: Span | undefined;
}

export type StopReason = "depth" | "count" | "unclosed";

export interface JsonStream {
  readonly values: readonly JsonValue[];
  /** The text around the values, such as a prompt. Each gap runs to the next line that opens an object. */
  readonly gaps: readonly Span[];
  /** Why and where the scan stopped early. `items` are those of the unfinished value. */
  readonly stop?: {
    readonly reason: StopReason;
    readonly at: number;
    readonly items: readonly Span[];
  };
}

const QUOTE = 34;
const BACKSLASH = 92;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const OPEN_MAP = 123;
const CLOSE_MAP = 125;
const SPACE = 32;

/**
 * Finds JSON objects that follow each other by their brackets alone, for JSON.parse to read piece by piece.
 * So a dump of any size is never one tree, and each of its items has a place.
 */
export function scanJson(text: string): JsonStream {
  const values: JsonValue[] = [];
  const gaps: Span[] = [];
  const opening = /^\{\s*"/gm;
  let items: JsonItem[] = [];
  let spec: Span | undefined;
  let [depth, start, itemStart, memberStart, lastKey] = [0, 0, 0, 0, 0];
  let inItems = false;
  const stop = (reason: StopReason, at: number): JsonStream => ({
    values,
    gaps,
    stop: { reason, at, items },
  });
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (depth === 0 && code !== OPEN_MAP) {
      opening.lastIndex = at;
      const end = opening.exec(text)?.index ?? text.length;
      gaps.push({ start: at, end });
      at = end - 1;
    } else if (code === QUOTE) {
      if (depth === 1 || depth === 3) lastKey = at;
      at = closingQuote(text, at);
    } else if (code === OPEN_MAP || code === OPEN_LIST) {
      if (depth === 0) start = at;
      else if (depth === 1) inItems = code === OPEN_LIST && text.startsWith('"items"', lastKey);
      else if (depth === 2) [itemStart, spec] = [at, undefined];
      else if (depth === 3) memberStart = at;
      if (++depth > YAML_LIMITS.depth) return stop("depth", at);
    } else if (code === CLOSE_MAP || code === CLOSE_LIST) {
      if (--depth === 2 && inItems) items.push({ start: itemStart, end: at + 1, spec });
      else if (depth === 3 && text.startsWith('"spec"', lastKey)) spec = { start: memberStart, end: at + 1 };
      else if (depth === 0) {
        values.push({ start, end: at + 1, items });
        items = [];
      }
      if (values.length + items.length > YAML_LIMITS.documents) return stop("count", at);
    }
  }
  return depth === 0 ? { values, gaps } : stop("unclosed", text.trimEnd().length);
}

function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}
