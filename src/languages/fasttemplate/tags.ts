import type { Span } from "../../model/field-path.ts";

export interface Tag {
  /** With its braces. */
  readonly span: Span;
  /** What is looked up: all between the braces, trimmed. */
  readonly name: string;
}

export interface Scan {
  readonly tags: readonly Tag[];
  /** The offset of a `{{` that no `}}` follows: the only error that the engine knows. */
  readonly endless?: number;
}

/** The tags as the engine sees them. One runs to the next `}}`, across lines and across further `{{`. */
export function scanTags(text: string): Scan {
  const tags: Tag[] = [];
  if (!hasClosedLine(text)) return { tags };
  for (let start = text.indexOf("{{"); start >= 0; ) {
    const close = text.indexOf("}}", start + 2);
    if (close < 0) return { tags, endless: start };
    tags.push({ span: { start, end: close + 2 }, name: text.slice(start + 2, close).trim() });
    start = text.indexOf("{{", close + 2);
  }
  return { tags };
}

/** A text is left alone unless some one line has `{{` and, later, `}}`. */
function hasClosedLine(text: string): boolean {
  return text.split("\n").some((line) => {
    const open = line.indexOf("{{");
    return open >= 0 && line.includes("}}", open + 2);
  });
}

/** A tag whose writer left out a brace. */
export interface BrokenTag {
  readonly span: Span;
  /** Empty when no name follows the braces. */
  readonly name: string;
  /** The tag as it was meant, where that can be told. */
  readonly mended?: string;
}

const NAMED_OPENING = /\{\{(-?[ \t]*)([\w.$][\w./[\]-]{0,252})([ \t]*-?\} ?\}?)?/y;
const HALF_OPENED = /(?<![{$])\{( ?)([\w.][\w./[\]-]{0,252}) ?\}\}/g;

/**
 * Every tag that lacks a brace, also those that the engine passes in silence. Other engines' text may hold a lone `{{`
 * on purpose, so one counts only if it ends in a single brace, names a parameter, or breaks the run.
 */
export function brokenTags(text: string, isParameter: (name: string) => boolean): BrokenTag[] {
  const { tags, endless } = scanTags(text);
  const swallowing = new Set(
    tags.flatMap(({ name, span }) =>
      name.includes("{{") && isParameter(name.slice(name.lastIndexOf("{{") + 2).trim()) ? [span.start] : [],
    ),
  );
  const broken: BrokenTag[] = [];
  for (const start of unclosedOpenings(text)) {
    NAMED_OPENING.lastIndex = start;
    const [whole = "{{", padding = "", name = "", closing] = NAMED_OPENING.exec(text) ?? [];
    const span = { start, end: start + whole.trimEnd().length };
    const escapes = /^\{\{-? ?["`]\{\{/.test(text.slice(start, start + 7));
    if (closing !== undefined) broken.push({ span, name, mended: `{{${padding}${name}${closing.split("}")[0]}}}` });
    else if (name !== "" && isParameter(name)) broken.push({ span, name, mended: `${whole}${padding}}}` });
    else if (start === endless || (swallowing.has(start) && !escapes)) broken.push({ span, name });
  }
  return [...broken, ...halfOpened(text, isParameter)].sort((a, b) => a.span.start - b.span.start);
}

/** The offsets of each `{{` that meets another `{{`, or the end, before any `}}`. */
function unclosedOpenings(text: string): number[] {
  const openings: number[] = [];
  let open: number | undefined;
  for (const { 0: braces, index } of text.matchAll(/\{\{|\}\}/g)) {
    if (braces === "{{" && open !== undefined) openings.push(open);
    open = braces === "{{" ? index : undefined;
  }
  return open === undefined ? openings : [...openings, open];
}

/** `{name}}`, unless its last brace closes a flow map that began before it. */
function halfOpened(text: string, isParameter: (name: string) => boolean): BrokenTag[] {
  const matches = [...text.matchAll(HALF_OPENED)].filter((match) => isParameter(match[2] ?? ""));
  if (matches.length === 0 || text.split("{").length >= text.split("}").length) return [];
  return matches.map(({ 0: whole, 2: name = "", index }) => ({
    span: { start: index, end: index + whole.length },
    name,
    mended: `{${whole}`,
  }));
}
