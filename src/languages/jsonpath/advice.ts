import { foreign } from "../../model/marks.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { TraceError } from "../../model/trace.ts";
import { listed } from "../../model/wording.ts";
import { goTypeOf, type Item, keysOf } from "./item.ts";
import { escapeKey, type Operation } from "./syntax.ts";

type Field = Extract<Operation, { type: "field" }>;

/** Why a field is in none of the items. `following` are the operations after it. */
export function explainMissing(
  field: Field,
  items: readonly Item[],
  following: readonly Operation[],
): Partial<TraceError> {
  const name = foreign(field.name);
  const [first] = items;
  if (!first || first.data === null) return { explanation: `there is no value here to look up ${name} in` };
  if (Array.isArray(first.data)) return { explanation: `this is a list: choose [0] or [*] before ${name}` };
  if (typeof first.data !== "object")
    return { explanation: `this is a ${goTypeOf(first)}, so it has no field ${name}` };

  const available = [...new Set(items.flatMap(keysOf))];
  const missing = { path: first.path, name: field.name, available };
  const dotted = dottedKey(field, following, available);
  if (dotted) {
    const text = escapeKey(dotted.key);
    return {
      missing,
      explanation: `a dot starts a new step, so the key ${dotted.key} must be written ${text}`,
      repairs: [{ title: `Write ${text}`, span: { start: field.nameSpan.start, end: dotted.end }, text }],
    };
  }
  const meant = didYouMean(field.name, available);
  return {
    missing,
    explanation: `there is no ${name}; ${available.length > 0 ? `there is ${listed(available)}` : "the map is empty"}`,
    repairs: meant === undefined ? [] : [{ title: `Use ${meant}`, span: field.nameSpan, text: escapeKey(meant) }],
  };
}

/** The key that this field and the next ones spell when their dots are taken literally. */
function dottedKey(
  field: Field,
  following: readonly Operation[],
  available: readonly string[],
): { key: string; end: number } | undefined {
  let key = field.name;
  for (const next of following) {
    if (next.type !== "field") return undefined;
    key += `.${next.name}`;
    if (available.includes(key)) return { key, end: next.nameSpan.end };
  }
  return undefined;
}

export function explainWord(
  { word, span }: Extract<Operation, { type: "word" }>,
  items: readonly Item[],
): Partial<TraceError> {
  if (!items.some((item) => keysOf(item).includes(word)))
    return {
      explanation: `${foreign(word)} is no path and no keyword; a path starts with a dot, and text takes quotes`,
    };
  return {
    explanation: `a path starts with a dot: .${word}`,
    repairs: [{ title: `Write .${word}`, span, text: `.${word}` }],
  };
}
