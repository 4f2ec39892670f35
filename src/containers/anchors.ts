import type { Span } from "../model/field-path.ts";

// An anchor is a piece of an error that the program may have been given. These functions know forms, never programs.

const MOST_ANCHORS = 24;
const QUOTED = /"([^"]{1,200})"|(?<![A-Za-z])['`‘]([^'`‘’]{1,200})['`’](?![A-Za-z])|“([^”]{1,200})”/g;
const FLAG = /(?<![\w./-])--?[A-Za-z][\w.-]{0,80}(?<!\.)/g;
/** A word that prose would not hold: it has an underscore, a dot, a dash or a capital inside. */
const IDENTIFIER =
  /(?<![\w./-])[A-Za-z][A-Za-z\d]{0,60}(?:(?:[_.-][A-Za-z\d]{1,60}){1,12}|(?<=[a-z])[A-Z][A-Za-z\d]{1,60})(?![\w/(-])/g;
const PATH = /(?<![\w./:-])(?:\.{0,2}\/)?[\w@+-][\w.@+-]{0,200}(?:\/[\w.@+-]{1,200}){0,30}/g;
/** The fields that a structured logger puts around every message. */
const LOGGER_FIELD =
  /"?\b(?:ts|time|timestamp|level|lvl|severity|caller|logger|source|component|stacktrace)(?:=|":) ?(?:"[^"]*"|[^\s,]+)/g;
const MESSAGE_FIELD = /"?\b(?:msg|message|err|error)"?[=:]"/g;
const SERVER_ANSWER =
  /\b[Cc]onnect(?:ion|ing)? to (?:(?!refused|timed out).){1,300}?\b(?:FATAL|ERROR|ERR)\b:? +(.{0,200}["'`].*)/;

/** The line without what its logger added, so that only the program's own quotes remain. */
export function messageOf(line: string): string {
  const bare = line.replace(LOGGER_FIELD, "");
  if (bare.search(MESSAGE_FIELD) < 0) return bare;
  const unnamed = bare.replace(MESSAGE_FIELD, " ");
  const closingQuote = /"(?=,"|, | \w+=|\}?$)/g;
  return unnamed.replace(closingQuote, (quote, index: number) => (isOpen(unnamed.slice(0, index)) ? quote : ""));
}

/**
 * A client says where it connected before it passes on the server's answer. That address worked, so it is left out:
 * `connection to "db" failed: FATAL: database "shop" does not exist` gives `database "shop" does not exist`.
 */
export function withoutAddress(text: string): string {
  return SERVER_ANSWER.exec(text)?.[1] ?? text;
}

/** Whether the text ends inside quotes that stand around a few words. */
function isOpen(text: string): boolean {
  return /(?:^|[\s=:(,[])"[^"\s][^"]{0,80}$/.test(text);
}

export function quotedIn(text: string): string[] {
  return [...text.matchAll(QUOTED)]
    .map(([, double, single, curly]) => (double ?? single ?? curly ?? "").trim())
    .filter(Boolean);
}

export function flagsIn(text: string): string[] {
  // getopt leaves the dash out: "invalid option -- 'z'".
  return text.replace(/\boption -- ['`]?([A-Za-z])\b'?/, "option -$1").match(FLAG) ?? [];
}

export function identifiersIn(text: string): string[] {
  return text.match(IDENTIFIER) ?? [];
}

/** The words that a program is likely to have read, the most telling first. An error goes from its context to its subject. */
export function anchorsIn(text: string): string[] {
  const last = /:\s?([\w.-]{3,80})(?: \([\w:]{1,80}\))?\s*$/.exec(text)?.[1] ?? [];
  const words = [...quotedIn(text).reverse(), last, ...identifiersIn(text).reverse()].flat();
  return [...new Set(words)].filter((word) => /\w\w/.test(word)).slice(0, MOST_ANCHORS);
}

/** A path or a file's name, with the line number that stands right after it. */
export function pathsIn(text: string): { path: string; line: number | undefined }[] {
  return [...text.matchAll(PATH)].flatMap(({ 0: match, index }) => {
    const path = match.replace(/\.+$/, "");
    if (!/[./]/.test(path)) return [];
    const [, line] =
      /^["'\]]?(?::|\(|[,:]? (?:at |on |near )?line:? |: )(\d{1,6})\b/.exec(text.slice(index + path.length)) ?? [];
    return [{ path, line: line === undefined ? undefined : Number(line) }];
  });
}

/** The numbers of "line 3" and "lineno: 3". */
export function lineNumbersIn(text: string): number[] {
  const matches = [...text.matchAll(/\b(?:line|lineno|row)(?: number)?[ :=#]{1,2}(\d{1,6})\b/gi)];
  return matches.map(([, line]) => Number(line));
}

/** What the program itself suggests in place of a word. */
export function suggestionIn(text: string): string | undefined {
  return /(?:did you mean|perhaps you meant|maybe you meant)\??:?\s+["'`‘]?([\w.-]{1,80}\w)/i.exec(text)?.[1];
}

export const WORDS: RegExp = /\w+(?:[.-]\w+)*/g;
const LIST_OF_CHOICES =
  /(?:one of(?: the following)?|choose from|(?:valid|allowed|possible|available|supported) (?:values|choices|options)(?: are)?):?(.{1,1000})/i;

/** The values that a program lists as those which it accepts. */
export function choicesIn(text: string): string[] {
  return LIST_OF_CHOICES.exec(text)?.[1]?.match(WORDS) ?? [];
}

/** Where a text holds the anchor as a whole, and not as a part of a longer word. At most the first `most` places. */
export function spansOf(anchor: string, text: string, most = 8): Span[] {
  const spans: Span[] = [];
  if (anchor === "") return spans;
  for (let start = text.indexOf(anchor); start >= 0 && spans.length < most; start = text.indexOf(anchor, start + 1)) {
    const end = start + anchor.length;
    const isCut =
      /(?:\w|\w[.-])$/.test(text.slice(Math.max(0, start - 2), start)) ||
      /^(?:\w|[.-]\w)/.test(text.slice(end, end + 2));
    if (!isCut) spans.push({ start, end });
  }
  return spans;
}

export function holdsAnchor(text: string, anchor: string): boolean {
  return spansOf(anchor, text, 1).length > 0;
}

/** `cookie_secret`, `--cookie-secret` and `cookieSecret` all give `cookie` and `secret`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}
