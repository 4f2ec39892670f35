import type { Span } from "../../../model/field-path.ts";
import { actionsIn, type SpanReplacement } from "./actions.ts";

export interface YamlRepair {
  readonly title: string;
  /** What is wrong with the line, to follow "line 3 ". */
  readonly fault: string;
  readonly span: Span;
  readonly replacements: readonly SpanReplacement[];
  readonly closesQuote: boolean;
}

const MOST_TRIED = 8;
const BEFORE_VALUE = /^ *(?:- +)*(?:(?:[^\s'"#:][^:#]*|"[^"]*"|'[^']*'): +)?/;
const CLOSED = /^"(?:[^"\\]|\\.)*"|^'(?:[^']|'')*'(?!')/;

/** Edits to a template that may make its output YAML, those nearest to the parser's complaint first. */
export function yamlRepairs(text: string, near: number): YamlRepair[] {
  const repairs: YamlRepair[] = [];
  let lineStart = 0;
  for (const line of withoutActions(text).split("\n")) {
    const before = BEFORE_VALUE.exec(line)?.[0] ?? "";
    const value = line.slice(before.length).trimEnd();
    const span = { start: lineStart + before.length, end: lineStart + before.length + value.length };
    const holdsComplaint = lineStart <= near && near <= lineStart + line.length;
    if (/^["']/.test(value) && !CLOSED.test(value)) repairs.push(closing(value, span));
    else if (holdsComplaint && before.trim() !== "" && /^[^"'#|>]/.test(value)) repairs.push(quoting(value, span));
    lineStart += line.length + 1;
  }
  const distance = ({ span, closesQuote }: YamlRepair): number =>
    closesQuote ? Math.abs(span.start - near) : text.length;
  return repairs.sort((a, b) => distance(a) - distance(b)).slice(0, MOST_TRIED);
}

/** The text with letters in place of each action, whose own quotes mean nothing to YAML. */
function withoutActions(text: string): string {
  let plain = "";
  for (const action of actionsIn(text))
    plain += text.slice(plain.length, action.span.start) + action.text.replace(/[^\n]/g, "x");
  return plain + text.slice(plain.length);
}

function closing(value: string, span: Span): YamlRepair {
  const quote = value.charAt(0);
  const mismatched = value.length > 1 && value.endsWith(quote === "'" ? '"' : "'");
  return {
    title: "Close the quote",
    fault: `opens a ${quote === "'" ? "single" : "double"} quote that is never closed`,
    span,
    replacements: [{ span: { start: span.end - Number(mismatched), end: span.end }, text: quote }],
    closesQuote: true,
  };
}

function quoting(value: string, span: Span): YamlRepair {
  const text = value.includes("'") ? '"' : "'";
  return {
    title: "Put the value in quotes",
    fault: "gives a value that YAML cannot read without quotes",
    span,
    replacements: [span.start, span.end].map((start) => ({ span: { start, end: start }, text })),
    closesQuote: false,
  };
}
