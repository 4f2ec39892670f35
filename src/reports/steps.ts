import type { Span } from "../model/field-path.ts";
import type { Gate, ShownValue } from "../model/gate.ts";
import { lineAt } from "../model/lines.ts";
import type { TemplateField } from "../model/template-field.ts";
import type { Setting, StackFrame, Step } from "../model/trace.ts";
import { HIDDEN_TEXT, type Value } from "../model/value.ts";

/** A step that has passed the gate. */
export interface ShownStep {
  readonly span: Span;
  readonly expression: string;
  readonly value?: ShownValue | undefined;
  readonly error?: string | undefined;
  readonly note?: string | undefined;
  readonly wrote?: ShownValue | undefined;
  /** `templates/_helpers.tpl:12`, where the template is made of files. */
  readonly place?: string | undefined;
  readonly stack?: readonly StackFrame[] | undefined;
  readonly dot?: ShownValue | undefined;
  readonly setting?: Setting | undefined;
}

/** What a secret template writes is secret, whatever its inputs are. */
export function showOutput(value: Value, template: Pick<TemplateField, "secret">, gate: Gate): ShownValue {
  if (!template.secret || gate.showsSecrets) return gate.value(value);
  return value.state === "unknown" ? gate.value({ state: "unknown", reason: value.reason }) : { state: "hidden" };
}

export function placeOf({ span, source }: Pick<Step, "span" | "source">, text: string, path: string): string {
  return `${source?.label ?? path}:${lineAt(source?.text ?? text, span.start)}`;
}

export function layerText({ name, layer }: Setting): string {
  return `← ${layer ?? `${name} is not set`}`;
}

export function showStep(step: Step, template: Pick<TemplateField, "secret" | "text" | "file">, gate: Gate): ShownStep {
  const isSecret = (step.source?.secret ?? template.secret) === true && !gate.showsSecrets;
  // A lookup such as `.Resource.metadata.name` holds only names. Any literal may be the secret itself.
  const holdsOnlyNames = /^[$.][\w.$]*$/.test(step.expression) && step.wrote === undefined;
  return {
    span: step.span,
    expression: isSecret && !holdsOnlyNames ? HIDDEN_TEXT : gate.foreign(step.expression),
    value: step.value && showOutput(step.value, { secret: isSecret && !holdsOnlyNames }, gate),
    error: step.error === undefined ? undefined : gate.text(step.error),
    note: step.note === undefined ? undefined : gate.text(step.note),
    wrote: step.wrote && showOutput(step.wrote, { secret: isSecret }, gate),
    place: template.file && gate.text(placeOf(step, template.text, template.file.path)),
    stack: step.stack?.map(({ name, file, line }) => ({ name: gate.foreign(name), file: gate.text(file), line })),
    dot: step.dot && showOutput(step.dot, { secret: isSecret }, gate),
    setting: step.setting && {
      name: gate.text(step.setting.name),
      layer: step.setting.layer && gate.text(step.setting.layer),
    },
  };
}
