import { getOrAdd } from "../../../model/collections.ts";
import { overlaps, type Span } from "../../../model/field-path.ts";
import type { InputSet, TemplateField } from "../../../model/template-field.ts";
import type { Step, Trace } from "../../../model/trace.ts";
import { joinValues, type Value, whollySecret } from "../../../model/value.ts";

/** One recorded run of a field with one of its input sets. */
export interface Run {
  readonly template: TemplateField;
  readonly inputSet: number;
  readonly trace: Trace;
  /** The trace's steps. A failure that has no step, as when the text does not parse, is given one. */
  readonly steps: readonly Step[];
  /** The index of the step that fails. */
  readonly failure: number | undefined;
}

export type RunStatus = "ok" | "broken" | "unknown";

export function runOf(template: TemplateField, inputSet: number): Run {
  const trace = template.inputSets[inputSet]?.run(template.text, true) ?? { steps: [] };
  const { error } = trace;
  const steps = [...trace.steps];
  if (error && !steps.some((step) => step.error !== undefined)) {
    const { span, source } = error;
    const expression = (source ?? template).text.slice(span.start, span.end);
    steps.push({ span, expression, error: error.message, ...(source && { source }) });
  }
  const fails = (step: Step): boolean => step.error !== undefined;
  const failure = error ? steps.findLastIndex(fails) : steps.findIndex(fails);
  return { template, inputSet, trace, steps, failure: failure < 0 ? undefined : failure };
}

const verdicts = new WeakMap<InputSet, RunStatus>();

/** How the field ends with one input set. Worked out on demand, since there may be hundreds. */
export function verdictOf(template: TemplateField, input: InputSet): RunStatus {
  return getOrAdd(verdicts, input, () => {
    const { error, output } = input.run(template.text, false);
    return error ? "broken" : output?.state === "unknown" ? "unknown" : "ok";
  });
}

/** The first input set that fails, looking from one of them and round to the start. */
export function failingInputSet(template: TemplateField, from: number): number | undefined {
  const entries = [...template.inputSets.entries()];
  const turned = [...entries.slice(from), ...entries.slice(0, from)];
  return turned.find(([, input]) => verdictOf(template, input) === "broken")?.[0];
}

/** The last of the first steps that run over a part of the text. */
export function stepAt({ steps }: Run, span: Span): number | undefined {
  const isThere = (step: Step | undefined): boolean => !!step && !step.source && overlaps(step.span, span);
  const index = steps.findIndex((step, at) => isThere(step) && !isThere(steps[at + 1]));
  return index < 0 ? undefined : index;
}

/** What comes from a secret text is secret, whatever the inputs are. */
function guarded(value: Value, secret: boolean | undefined): Value {
  return secret ? whollySecret(value) : value;
}

export function valueOfStep({ steps, template }: Run, index: number): Value | undefined {
  const { value, source } = steps[index] ?? {};
  return value && guarded(value, source?.secret ?? template.secret);
}

export function outputAfter({ steps, trace, template }: Run, step: number): Value | undefined {
  if (step >= steps.length - 1 && trace.output) return guarded(trace.output, template.secret);
  const written = steps.slice(0, step + 1).flatMap(({ wrote }) => wrote ?? []);
  return written.length > 0 ? guarded(joinValues(written), template.secret) : undefined;
}
