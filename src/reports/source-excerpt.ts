import { locateWritten } from "../languages/yaml/locate.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { startsWithPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import { stringAt } from "../model/json.ts";
import { writtenAt } from "../model/object-source.ts";
import type { Resource } from "../model/resource.ts";
import { underlined } from "./excerpt.ts";
import type { Paint } from "./style.ts";

/** A longer line is a dump, whose text tells nobody anything. */
const LONGEST_LINE = 2000;

function firstLineOf(object: Resource): number | undefined {
  const written = writtenAt(object);
  return written && locateWritten(written).line;
}

/** The wrong line with a caret: from the user's file, else from the live field. */
export function sourceExcerpt(
  { object, field, span, location, file }: Finding,
  diagnosis: Diagnosis,
  paint: Paint,
): string[] {
  const { gate } = diagnosis;
  // A finding about a whole object stands at its first line, which shows nothing.
  if (!object || (!field && file === writtenAt(object)?.document.file && location?.line === firstLineOf(object)))
    return [];
  if (!file || !location) {
    if (!field) return [];
    const text = stringAt(object.body, ...field);
    if (text === undefined || gate.secretFields(object).some((secret) => startsWithPath(field, secret))) return [];
    const { start, end } = span ?? { start: 0, end: text.length };
    const line = text.includes("\n") ? String(text.slice(0, start).split("\n").length) : "";
    return underlined(gate.source(text), { start, end }, line.padStart(4), paint);
  }

  let start = 0;
  for (let line = 1; line < location.line; line++) start = file.text.indexOf("\n", start) + 1;
  const end = file.text.includes("\n", start) ? file.text.indexOf("\n", start) : file.text.length;
  if (end - start > LONGEST_LINE) return [];
  let line = file.text.slice(start, end);
  const caretEnd = location.endLine === location.line && location.endColumn ? location.endColumn - 1 : line.length;
  const faulty = { start: start + location.column - 1, end: start + caretEnd };
  for (const range of gate.hiddenInLine(file, { start, end }, faulty)) {
    const [from, to] = [range.start - start, range.end - start];
    line = line.slice(0, from) + "•".repeat(to - from) + line.slice(to);
  }
  return underlined(
    gate.source(line),
    { start: location.column - 1, end: caretEnd },
    String(location.line).padStart(4),
    paint,
  );
}
