import { type FieldPath, type Span, spliceText } from "../../model/field-path.ts";
import type { Change } from "../../model/fix.ts";
import type { Json } from "../../model/json.ts";

export type Splice = Extract<Change, { op: "splice" }>;

const SHORTEST_ANCHOR = 16;
const LONGEST_ANCHOR = 200;

/** JSON without the control and direction characters that JSON.stringify lets through. */
export function asciiSafeJson(value: Json): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufdd0-\ufdd3]/g, escaped);
}

/**
 * A jq filter that gives the string at a path with the splices made, and quotes none of its secrets.
 * The splices come from the back. Each finds its place by the text around it, so fixes can be pasted in any order.
 */
export function spliceFilter(
  path: FieldPath,
  old: string,
  splices: readonly Splice[],
  secrets: readonly Span[],
): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `[${asciiSafeJson(step)}]`,
  );
  const filters = [steps.join("").replace(/^\[/, ".[")];
  let text = old;
  let limit = old.length;
  for (const { span, text: replacement } of splices) {
    const free = {
      start: Math.max(0, ...secrets.filter(({ start }) => start < span.end).map(({ end }) => end)),
      end: Math.min(limit, ...secrets.filter(({ end }) => end > span.start).map(({ start }) => start)),
    };
    const anchor = free.start <= span.start && span.end <= free.end ? uniqueAround(text, span, free) : undefined;
    if (anchor) {
      const rewritten = text.slice(anchor.start, span.start) + replacement + text.slice(span.end, anchor.end);
      filters.push(
        `split(${asciiSafeJson(text.slice(anchor.start, anchor.end))})`,
        `join(${asciiSafeJson(rewritten)})`,
      );
    } else {
      const codePoints = (offset: number): number => [...text.slice(0, offset)].length;
      const edit = `.[:${codePoints(span.start)}] + ${asciiSafeJson(replacement)} + .[${codePoints(span.end)}:]`;
      filters.push(`if length == ${codePoints(text.length)} then ${edit} else error("the field has changed") end`);
    }
    text = spliceText(text, span, replacement);
    limit = span.start;
  }
  return filters.join(" | ");
}

/** Widens a span, inside `free`, until its text occurs once and reads as whole words. */
function uniqueAround(text: string, span: Span, free: Span): Span | undefined {
  let { start, end } = span;
  const isWord = (offset: number): boolean => /[\w\ud800-\udfff]/.test(text[offset] ?? "");
  const isUnique = (): boolean =>
    end > start && text.indexOf(text.slice(start, end)) === text.lastIndexOf(text.slice(start, end));
  while (end - start < span.end - span.start + LONGEST_ANCHOR) {
    while (start > free.start && isWord(start - 1) && isWord(start)) start--;
    while (end < free.end && isWord(end - 1) && isWord(end)) end++;
    const isWhole = start === free.start && end === free.end;
    if (isUnique() && (end - start >= SHORTEST_ANCHOR || isWhole || text[start - 1] === "\n")) return { start, end };
    if (isWhole) return undefined;
    // To the left first: the end of a line often closes a quote that another fix will touch.
    if (start > free.start && (text[start - 1] !== "\n" || end === free.end || text[end] === "\n")) start--;
    else if (end < free.end) end++;
    else start--;
  }
  return undefined;
}
