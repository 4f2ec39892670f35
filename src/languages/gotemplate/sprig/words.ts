import { type Functions, fn } from "../functions/define.ts";
import { fromBytes, toBytes } from "../go/bytes.ts";
import { joinWithinLimit, spend } from "../limits.ts";

// These count and cut bytes, so they work on a text with one character for each byte.

const SPACES = /[\t-\r \x85\xa0]+/g;
const ELLIPSIS = "...";

function spread(text: string): string {
  return toBytes(text).toString("latin1");
}

function gather(bytes: string): string {
  return fromBytes(Buffer.from(bytes, "latin1"));
}

/** Keeps `width` bytes, ellipses included, around the offset. */
function abbreviate(offset: number, width: number, text: string): string {
  const bytes = spread(text);
  if (width < 4 || (offset > 0 && width < 7) || bytes.length <= width) return text;
  const room = width - ELLIPSIS.length;
  const start = Math.min(offset, bytes.length - room);
  if (start <= 4) return gather(bytes.slice(0, room)) + ELLIPSIS;
  const reachesEnd = start + room === bytes.length;
  return (
    ELLIPSIS +
    (reachesEnd ? gather(bytes.slice(start)) : gather(bytes.slice(start, start + room - ELLIPSIS.length)) + ELLIPSIS)
  );
}

function wrap(text: string, wanted: number, lineBreak: string, cutsWords: boolean): string {
  const bytes = spread(text);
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
  return gather(joinWithinLimit([...lines, bytes.slice(start)], spread(lineBreak || "\n")));
}

/** Sprig reads each byte as a character here, and so garbles any that is not ASCII. */
function withoutSpaces(text: string): string {
  const packed = spread(text).replace(SPACES, "");
  return packed === spread(text) ? text : packed;
}

export const WORDS: Functions = {
  abbrev: fn(["int", "string"], (width, text) => abbreviate(0, width, text)),
  abbrevboth: fn(["int", "int", "string"], abbreviate),
  wrap: fn(["int", "string"], (width, text) => wrap(text, width, "\n", false)),
  wrapWith: fn(["int", "string", "string"], (width, lineBreak, text) => wrap(text, width, lineBreak, true)),
  nospace: fn(["string"], withoutSpaces),
  initials: fn(["string"], (text) =>
    spread(text)
      .split(SPACES)
      .map((word) => word.charAt(0))
      .join(""),
  ),
};
