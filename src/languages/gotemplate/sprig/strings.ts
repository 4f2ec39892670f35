import { type Functions, fn, type TemplateFunction } from "../functions/define.ts";
import { byteLength, compareText, sliceBytes } from "../go/bytes.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { reveal } from "../go/marks.ts";
import { formatValue } from "../go/printf.ts";
import { quoteGo } from "../go/quote.ts";
import { GoList, GoMap, isNil, type Plain, stringList } from "../go/values.ts";
import { joinWithinLimit, spend, spendOnText } from "../limits.ts";

function isSpace(character: string): boolean {
  return /\p{White_Space}/u.test(character);
}

/** The characters of a text, for a function that works through them one by one. */
export function charactersOf(text: string): string[] {
  spend(text.length / 16);
  return [...text];
}

function trimWhere(text: string, drops: (character: string) => boolean): string {
  const characters = charactersOf(text);
  const kept = (character: string): boolean => !drops(character);
  return characters.slice(Math.max(0, characters.findIndex(kept)), characters.findLastIndex(kept) + 1).join("");
}

function repeat(count: number, text: string): string {
  if (count < 0) throw new WrongType("strings: negative Repeat count");
  spendOnText(count * text.length);
  return text === "" ? "" : text.repeat(count);
}

function indent(width: number, text: string): string {
  const margin = repeat(width, " ");
  return margin + joinWithinLimit(text.split("\n"), `\n${margin}`);
}

function replace(old: string, replacement: string, text: string): string {
  return joinWithinLimit(old === "" ? ["", ...charactersOf(text), ""] : text.split(old), replacement);
}

function split(separator: string, text: string, most = -1): string[] {
  const parts = separator === "" ? charactersOf(text) : text.split(separator);
  spend(parts.length / 16);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

function numbered(parts: readonly string[]): GoMap {
  return new GoMap(
    parts.map((part, index) => [`_${index}`, part]),
    "map[string]string",
  );
}

function substring(start: number, end: number, text: string): string {
  const length = byteLength(text);
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 || end > length ? length : end];
  const outOfRange = (bounds: string): never => {
    throw new FunctionError(`runtime error: slice bounds out of range ${bounds}`);
  };
  if (to < 0) outOfRange(`[:${to}]`);
  if (to > length) outOfRange(`[:${to}] with length ${length}`);
  if (from > to) outOfRange(`[${from}:${to}]`);
  return sliceBytes(text, from, to);
}

function nonNilTexts(values: readonly Plain[]): string[] {
  return values.filter((value) => !isNil(value)).map(formatValue);
}

function toStrings(value: Plain): string[] {
  if (value instanceof GoList) spend(value.items.length / 4);
  return nonNilTexts(value instanceof GoList ? value.items.map(reveal) : [value]);
}

/** Writes each argument that is not nil, with spaces between. */
function spaced(write: (text: string) => string): TemplateFunction {
  return fn(["...any"], (values) => joinWithinLimit(nonNilTexts(values).map(write), " "));
}

const trimAll = fn(["string", "string"], (cut, text) => {
  const dropped = new Set(charactersOf(cut));
  return trimWhere(text, (character) => dropped.has(character));
});

export const STRINGS: Functions = {
  hello: fn([], () => "Hello!"),
  trim: fn(["string"], (text) => (/[\u0085\ufeff]/.test(text) ? trimWhere(text, isSpace) : text.trim())),
  trimAll,
  trimall: trimAll,
  trimPrefix: fn(["string", "string"], (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: fn(["string", "string"], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  trunc: fn(["int", "string"], (count, text) => (count < 0 ? sliceBytes(text, count) : sliceBytes(text, 0, count))),
  substr: fn(["int", "int", "string"], substring),
  repeat: fn(["int", "string"], repeat),
  contains: fn(["string", "string"], (part, text) => text.includes(part)),
  hasPrefix: fn(["string", "string"], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn(["string", "string"], (suffix, text) => text.endsWith(suffix)),
  quote: spaced((text) => quoteGo(text)),
  squote: spaced((text) => `'${text}'`),
  cat: spaced((text) => text),
  indent: fn(["int", "string"], indent),
  nindent: fn(["int", "string"], (width, text) => `\n${indent(width, text)}`),
  replace: fn(["string", "string", "string"], replace),
  plural: fn(["string", "string", "int"], (one, many, count) => (count === 1 ? one : many)),
  toString: fn(["any"], (value) => formatValue(value)),
  toStrings: fn(["any"], (value) => stringList(toStrings(value))),
  join: fn(["string", "any"], (separator, list) => joinWithinLimit(toStrings(list), separator)),
  sortAlpha: fn(["any"], (list) => stringList(isNil(list) ? ["<nil>"] : toStrings(list).sort(compareText))),
  split: fn(["string", "string"], (separator, text) => numbered(split(separator, text))),
  splitn: fn(["string", "int", "string"], (separator, most, text) => numbered(split(separator, text, most))),
  splitList: fn(["string", "string"], (separator, text) => stringList(split(separator, text))),
};
