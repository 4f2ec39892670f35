import stringWidth from "string-width";
import type { Span } from "../model/field-path.ts";
import type { Paint } from "./style.ts";

const WIDEST = 110;

/** The line of a text that holds a span, with a caret under the span. The text must have passed the gate. */
export function underlined(text: string, span: Span, gutter: string, paint: Paint): string[] {
  const lineStart = span.start === 0 ? 0 : text.lastIndexOf("\n", span.start - 1) + 1;
  const lineEnd = text.indexOf("\n", span.start) < 0 ? text.length : text.indexOf("\n", span.start);
  const from = span.start - lineStart > WIDEST - 30 ? span.start - 40 : lineStart;
  const to = Math.min(lineEnd, from + WIDEST);
  const piece = (start: number, end: number): string => text.slice(start, end).replaceAll("\t", " ");
  const before = (from > lineStart ? "…" : "") + piece(from, span.start);
  const line = `${before}${piece(span.start, to)}${to < lineEnd ? "…" : ""}`.trimEnd();
  const carets = "^".repeat(Math.max(1, stringWidth(piece(span.start, Math.min(span.end, to)).trimEnd())));
  return [
    `${paint("dim", `${gutter} |`)} ${line}`,
    `${paint("dim", `${" ".repeat(gutter.length)} |`)} ${" ".repeat(stringWidth(before))}${paint("red", carets)}`,
  ];
}
