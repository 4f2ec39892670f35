import { type Data, Hidden, Unknown } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import { foreign } from "../../model/marks.ts";
import type { DataRead, Step, Trace, TraceError } from "../../model/trace.ts";
import { hidden, joinValues, known, textOf, unknown, type Value } from "../../model/value.ts";
import { brokenTags, scanTags, type Tag } from "./tags.ts";

/** Parameters are flat: dots, slashes and `[0]` are ordinary characters of a name. */
export type Parameters = (name: string) => Data | undefined;

/** Tags do not nest or loop, so the output's size is the only thing to limit. */
export const MOST_OUTPUT = 4 * 1024 * 1024;

/** Replaces `{{name}}` tags as Argo CD does without `goTemplate`. A tag that it cannot resolve stays as text. */
export function renderFastTemplate(text: string, parameters: Parameters, record: boolean): Trace {
  const { tags, endless } = scanTags(text);
  const steps: Step[] = [];
  const reads: DataRead[] = [];
  const parts: Value[] = [];
  let size = 0;
  const write = (span: Span, wrote: Value, step: Pick<Step, "value" | "note">): void => {
    parts.push(wrote);
    size += textOf(wrote)?.length ?? 0;
    if (record) steps.push({ span, expression: text.slice(span.start, span.end), wrote, ...step });
  };
  const copy = (start: number, end: number, note = "text"): void => {
    if (start < end) write({ start, end }, known(text.slice(start, end)), { note });
  };
  const fail = (error: TraceError): Trace => {
    const { span, message } = error;
    if (record) steps.push({ span, expression: text.slice(span.start, span.end), error: message });
    return { steps, reads, error };
  };

  let position = 0;
  for (const tag of tags) {
    copy(position, tag.span.start);
    position = tag.span.end;
    const data = tag.name === "" ? undefined : parameters(tag.name);
    const value = insertable(data);
    reads.push({ path: [tag.name], span: tag.span, found: value !== undefined });
    if (value) write(tag.span, value, { value });
    else copy(tag.span.start, tag.span.end, whyLeft(tag, data));
    if (size > MOST_OUTPUT) {
      const limit = `${MOST_OUTPUT / 1024 / 1024} MiB of output`;
      return fail({ stage: "exec", message: `stopped at the limit of ${limit}`, span: tag.span, limit });
    }
  }
  if (endless !== undefined) {
    copy(position, endless);
    return fail(endTagError(text, endless, parameters));
  }
  const skipped = tags.length === 0 && text.includes("{{");
  copy(position, text.length, skipped ? "left as text: no line has both {{ and }}" : "text");
  return { steps, reads, output: joinValues(parts) };
}

function insertable(data: Data | undefined): Value | undefined {
  if (data instanceof Unknown) return unknown(data.reason, data.secret);
  if (data instanceof Hidden) return typeof data.value === "string" ? hidden(data.value) : undefined;
  return typeof data === "string" ? known(data) : undefined;
}

function whyLeft(tag: Tag, data: Data | undefined): string {
  if (tag.name.includes("{{")) return "left as text: it is not closed, and swallows the next tag";
  return data === undefined ? "left as text: no such parameter" : "left as text: its value is not a string";
}

/** The engine quotes the whole text twice, inline passwords included. This keeps only the tag. */
function endTagError(text: string, start: number, parameters: Parameters): TraceError {
  const broken = brokenTags(text, (name) => parameters(name) !== undefined).find((tag) => tag.span.start === start);
  const span = broken?.span ?? { start, end: start + 2 };
  const written = text.slice(span.start, span.end);
  return {
    stage: "parse",
    message: `Cannot find end tag="}}" in the template="…" starting from "${foreign(written.slice(2))}…"`,
    span,
    explanation: `${foreign(written)} is never closed with }}`,
    repairs: broken?.mended ? [{ title: "Close the tag", span, text: broken.mended }] : [],
  };
}
