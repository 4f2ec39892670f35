import type { Span } from "./field-path.ts";

/** Bytes in a URL or a string literal, a code unit, an HTML entity, or a character that quoting changes. */
const ESCAPE =
  /(?<bytes>(?:(?:%(?:25)*|\\{1,8}x)[0-9a-fA-F]{2})+)|\\{1,8}u(?<unit>[0-9a-fA-F]{4})|&#(?<number>\d{1,5}|x[0-9a-fA-F]{1,4});|&(?<entity>amp|lt|gt|quot|apos);|\\{1,8}(?<letter>[nrt])|[\\"'+\r]/g;
const NAMED: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", n: "\n", r: "\r", t: "\t" };

export interface Unescaped {
  readonly text: string;
  /** Where a span of `text` lies in the original. */
  originalSpan(span: Span): Span;
}

/**
 * One spelling for all the ways in which programs quote a text. Escapes are undone, quotes, backslashes and
 * carriage returns are dropped, and `+` is a space: `it's a/b`, `it\'s a\/b` and `it%27s+a%2Fb` all give `its a/b`.
 */
export function unescaped(original: string): Unescaped {
  /** For each character of `text`, where it was written. */
  const places: Span[] = [];
  let text = "";
  let copied = 0;
  for (const match of original.matchAll(ESCAPE)) {
    const meant = meaningOf(match)
      .replace(/[\\"'\r]/g, "")
      .replaceAll("+", " ");
    text += original.slice(copied, match.index) + meant;
    while (copied < match.index) places.push({ start: copied, end: ++copied });
    copied += match[0].length;
    while (places.length < text.length) places.push({ start: match.index, end: copied });
  }
  const shift = copied - text.length;
  return {
    text: text + original.slice(copied),
    originalSpan: ({ start, end }) => ({
      start: places[start]?.start ?? start + shift,
      end: places[end - 1]?.end ?? end + shift,
    }),
  };
}

function meaningOf({ 0: written, groups: { bytes, unit, number, entity, letter } = {} }: RegExpMatchArray): string {
  if (bytes) return Buffer.from(bytes.replace(/%(?:25(?=[0-9a-fA-F]{2}))*|\\+x/g, ""), "hex").toString();
  if (unit) return String.fromCharCode(Number.parseInt(unit, 16));
  if (number) return String.fromCharCode(Number(`0${number}`));
  const name = entity ?? letter;
  return name ? (NAMED[name] ?? "") : written;
}
