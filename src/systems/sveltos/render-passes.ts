import type { Span } from "../../model/field-path.ts";
import type { Step, StepSource, Trace, TraceError } from "../../model/trace.ts";
import { isSecret, maskedText, unknown, type Value } from "../../model/value.ts";
import { actionAt } from "../kit/templating/actions.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";

/** One rendering of a text by one controller. */
export type Pass = (text: string, record: boolean, secret: boolean) => Trace;

/** How a controller mishandles a valid template: it renders the field's JSON or YAML encoding, or renders it twice. */
export type Quirk = "json" | "yaml" | "twice";

const EXPLANATIONS: Readonly<Record<Quirk, string>> = {
  json: "The template is valid. event-manager before v1.13.0 renders its JSON encoding, which is not.",
  yaml: "The template is valid. addon-controller renders its YAML encoding, which is not.",
  twice: "addon-controller renders the values a second time, and this is what the first rendering left.",
};

export interface QuirkError extends TraceError {
  readonly quirk?: Quirk | undefined;
}

export interface QuirkTrace extends Trace {
  readonly error?: QuirkError;
  /** Set when a quirk changed the output: what the template gives without it. */
  readonly intended?: Value;
}

export function over(source: StepSource, steps: readonly Step[]): Step[] {
  return steps.map((step) => ({ source, ...step }));
}

/** The same error, pointing into the field. Its repairs were for another text. */
export function movedTo(span: Span, error: QuirkError, quirk: Quirk | undefined): QuirkError {
  const cause = error.quirk ?? quirk;
  return { ...error, span, repairs: [], quirk: cause, ...(cause && { explanation: EXPLANATIONS[cause] }) };
}

/** Renders what `first` gives with `second`, where anything is left to render. */
export function thenRender(first: Pass, second: Pass, label: string, quirk?: Quirk): Pass {
  return (text, record, secret) => {
    const before = first(text, record, secret);
    const { output } = before;
    if (!output || !isTemplated(output.state === "unknown" ? maskedText(output) : output.text)) return before;
    if (output.state === "unknown") return { ...before, output: unknown(output.reason, output.secret) };
    const source = { label, text: output.text, secret: isSecret(output) };
    const after = second(source.text, record, source.secret);
    const steps = [...before.steps.map(({ wrote: _, ...step }) => step), ...over(source, after.steps)];
    if (!after.error) return { ...before, steps, ...(after.output && { output: after.output }) };
    const failing = actionAt(source.text, after.error.span.start)?.text ?? "{{";
    const start = Math.max(text.indexOf(failing), 0);
    return { steps, error: movedTo({ start, end: start + failing.length }, after.error, quirk) };
  };
}

/**
 * Runs a text as the installed controller does. Where its quirks make no difference, or the template fails without
 * them too, this gives the plain run, which is easier to read and to repair.
 */
export function withQuirks(plain: Pass, faithful: Pass): (...args: Parameters<Pass>) => QuirkTrace {
  return (text, record, secret) => {
    const intended = plain(text, record, secret);
    const actual = faithful(text, record, secret);
    if (actual.error) return intended.error ? intended : actual;
    if (!intended.output || !actual.output) return actual;
    if (actual.output.state === "unknown" || intended.output.state === "unknown") return intended;
    if (actual.output.text === intended.output.text) return intended;
    return { ...intended, steps: actual.steps, output: actual.output, intended: intended.output };
  };
}
