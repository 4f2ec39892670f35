import stringWidth from "string-width";
import { locateWritten, offsetOfLine } from "../languages/yaml/locate.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { type Span, startsWithPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import { stringAt } from "../model/json.ts";
import { lineAt, lineEndAt, lineStartAt } from "../model/lines.ts";
import { writtenAt } from "../model/object-source.ts";
import type { Resource } from "../model/resource.ts";
import type { Paint } from "./style.ts";

/** A longer line is a dump, whose text tells nobody anything. */
const LONGEST_LINE = 2000;

function firstLineOf(object: Resource): number | undefined {
  const written = writtenAt(object);
  return written && locateWritten(written).line;
}

/** A text that has passed the gate, with the place of a fault in it. */
export interface FaultyText {
  readonly text: string;
  readonly span: Span;
  /** The number of the text's line, where it is one line of a file. */
  readonly firstLine?: number;
}

/** The wrong line from the user's file, else the live field. */
export function faultyText({ object, field, span, location, file }: Finding, gate: Gate): FaultyText | undefined {
  // A finding about a whole object stands at its first line, which shows nothing.
  if (!object || (!field && file === writtenAt(object)?.document.file && location?.line === firstLineOf(object)))
    return undefined;
  if (!file || !location) {
    if (!field) return undefined;
    const text = stringAt(object.body, ...field);
    if (text === undefined || gate.secretFields(object).some((secret) => startsWithPath(field, secret)))
      return undefined;
    return { text: gate.source(text), span: span ?? { start: 0, end: text.length } };
  }

  const start = offsetOfLine(file, location.line);
  const end = lineEndAt(file.text, start);
  if (end - start > LONGEST_LINE) return undefined;
  let line = file.text.slice(start, end);
  const caretEnd = location.endLine === location.line && location.endColumn ? location.endColumn - 1 : line.length;
  const faulty = { start: start + location.column - 1, end: start + caretEnd };
  for (const range of gate.hiddenInLine(file, { start, end }, faulty)) {
    const [from, to] = [range.start - start, range.end - start];
    line = line.slice(0, from) + "•".repeat(to - from) + line.slice(to);
  }
  return { text: gate.source(line), span: { start: location.column - 1, end: caretEnd }, firstLine: location.line };
}

/** The wrong line with a caret. */
export function sourceExcerpt(finding: Finding, { gate }: Diagnosis, paint: Paint): string[] {
  const faulty = faultyText(finding, gate);
  return faulty ? underlined(faulty.text, faulty.span, paint, faulty.firstLine) : [];
}

const WIDEST = 110;

/** The line of a text that holds a span, with a caret under the span. The text must have passed the gate. */
export function underlined(text: string, span: Span, paint: Paint, lineNumber?: number): string[] {
  const gutter = String(lineNumber ?? (text.includes("\n") ? lineAt(text, span.start) : "")).padStart(4);
  const [lineStart, lineEnd] = [lineStartAt(text, span.start), lineEndAt(text, span.start)];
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
