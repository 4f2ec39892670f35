import { type Data, entriesOf } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import { quoteGo } from "../go/quote.ts";
import type { Template } from "../syntax/parse.ts";

export function isFieldName(key: string): boolean {
  return /^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(key);
}

/** A call to put in the place of an operand, in parentheses unless the operand is a whole command. */
export function asOperand({ source, dialect }: Template, { start, end }: Span, call: string): string {
  const before = source.slice(Math.max(0, start - 200), start).replace(/-?\s*$/, "");
  const after = source.slice(end, end + 200).replace(/^\s*-?/, "");
  const opens = before.endsWith(dialect.left) || /(?:[(=]|(?<![.$\w])(?:if|with|range))$/.test(before);
  return opens && (after.startsWith(dialect.right) || /^[|)]/.test(after)) ? call : `(${call})`;
}

/** Reads these keys below `base`, which is empty for dot, with `index` from the first that is no field name. */
export function lookupText(template: Template, span: Span, base: string, keys: readonly (string | number)[]): string {
  const firstOdd = keys.findIndex((key) => typeof key === "number" || !isFieldName(key));
  const plain =
    base +
    keys
      .slice(0, firstOdd < 0 ? undefined : firstOdd)
      .map((key) => `.${key}`)
      .join("");
  if (firstOdd < 0) return plain;
  const indexed = keys.slice(firstOdd).map((key) => (typeof key === "number" ? key : quoteGo(key)));
  return asOperand(template, span, `index ${plain || "."} ${indexed.join(" ")}`);
}

/** Joins the words that one key of the data spells with dots. Undefined when the data has no such path. */
export function keysIn(data: Data | undefined, words: readonly string[]): string[] | undefined {
  if (words.length === 0) return [];
  const entries = entriesOf(data) ?? {};
  for (let taken = 1; taken <= words.length; taken++) {
    const key = words.slice(0, taken).join(".");
    const others = Object.hasOwn(entries, key) ? keysIn(entries[key], words.slice(taken)) : undefined;
    if (others) return [key, ...others];
  }
  return undefined;
}
