import { type Functions, fn } from "../functions/define.ts";
import { fromLatin1, toLatin1 } from "../go/bytes.ts";
import { joinWithinLimit, spend } from "../limits.ts";

// These count and cut bytes.

const SPACES = /[\t-\r \x85\xa0]+/g;
const ELLIPSIS = "...";

/** Keeps `width` bytes, ellipses included, around the offset. */
function abbreviate(offset: number, width: number, text: string): string {
  const bytes = toLatin1(text);
  if (width < 4 || (offset > 0 && width < 7) || bytes.length <= width) return text;
  const room = width - ELLIPSIS.length;
  const start = Math.min(offset, bytes.length - room);
  if (start <= 4) return fromLatin1(bytes.slice(0, room)) + ELLIPSIS;
  const reachesEnd = start + room === bytes.length;
  return (
    ELLIPSIS +
    (reachesEnd
      ? fromLatin1(bytes.slice(start))
      : fromLatin1(bytes.slice(start, start + room - ELLIPSIS.length)) + ELLIPSIS)
  );
}

function wrap(text: string, wanted: number, lineBreak: string, cutsWords: boolean): string {
  const bytes = toLatin1(text);
  const width = Math.max(1, wanted);
  const lines: string[] = [];
  let start = 0;
  while (bytes.length - start > width) {
    spend(1 / 4);
    const lastSpace = bytes[start] === " " ? 0 : bytes.slice(start, start + width + 1).lastIndexOf(" ");
    const end = lastSpace >= 0 ? start + lastSpace : cutsWords ? start + width : bytes.indexOf(" ", start + width);
    if (end < 0) break;
    if (end > start) lines.push(bytes.slice(start, end));
    start = bytes[end] === " " ? end + 1 : end;
  }
  return fromLatin1(joinWithinLimit([...lines, bytes.slice(start)], toLatin1(lineBreak || "\n")));
}

/** Sprig reads each byte as a character here, and so garbles any that is not ASCII. */
function withoutSpaces(text: string): string {
  const packed = toLatin1(text).replace(SPACES, "");
  return packed === toLatin1(text) ? text : packed;
}

export const WORDS: Functions = {
  abbrev: fn(["int", "string"], (width, text) => abbreviate(0, width, text)),
  abbrevboth: fn(["int", "int", "string"], abbreviate),
  wrap: fn(["int", "string"], (width, text) => wrap(text, width, "\n", false)),
  wrapWith: fn(["int", "string", "string"], (width, lineBreak, text) => wrap(text, width, lineBreak, true)),
  nospace: fn(["string"], withoutSpaces),
  initials: fn(["string"], (text) =>
    toLatin1(text)
      .split(SPACES)
      .map((word) => word.charAt(0))
      .join(""),
  ),
};
