import { formatPath } from "../model/field-path.ts";
import type { Gate, ShownValue } from "../model/gate.ts";
import { groupBy } from "../model/multimap.ts";
import { labelOf, type Resource } from "../model/resource.ts";
import type { InputSet, TemplateField } from "../model/template-field.ts";
import type { Trace } from "../model/trace.ts";
import { HIDDEN_TEXT, UNKNOWN_TEXT } from "../model/value.ts";
import { counted } from "../model/wording.ts";
import type { RenderReport, ReportStep } from "./schema.ts";
import { underlined } from "./source-excerpt.ts";
import { layerText, placeOf, type ShownStep, showOutput, showStep } from "./steps.ts";
import { indented, type Paint, painter } from "./style.ts";

const SYMBOL = { ok: "✓", failed: "✗", unknown: "?" } as const;
const TONE = { ok: "green", failed: "red", unknown: "yellow" } as const;
const MOST_INPUT_SETS = 5;
const WIDEST_VALUE = 100;
const WIDEST_EXPRESSION = 40;
const DEEPEST_MARGIN = 8;

type Status = keyof typeof SYMBOL;

/** One field with one input set. */
export interface Render {
  readonly template: TemplateField;
  readonly inputSet: InputSet;
  readonly trace: Trace;
}

export function statusOf({ error, output }: Trace): Status {
  if (error) return "failed";
  return output?.state === "unknown" ? "unknown" : "ok";
}

function reportStep({ span, expression, value, error, place, stack, dot, setting }: ShownStep): ReportStep {
  return {
    span: { start: span.start, end: span.end },
    expression,
    ...(value ? { value } : {}),
    ...(error === undefined ? {} : { error }),
    ...(place === undefined ? {} : { place, stack: [...(stack ?? [])] }),
    ...(dot && { dot }),
    ...(setting && { setting: { name: setting.name, ...(setting.layer && { layer: setting.layer }) } }),
  };
}

export function renderJson(renders: readonly Render[], gate: Gate): RenderReport {
  return {
    schemaVersion: 1,
    renders: renders.map(({ template, inputSet, trace }) => ({
      field: gate.text(formatPath(template.field)),
      inputSet: gate.text(inputSet.label),
      status: statusOf(trace),
      steps: trace.steps.map((step) => reportStep(showStep(step, template, gate))),
      ...(trace.output && !trace.error ? { output: showOutput(trace.output, template, gate) } : {}),
      ...(trace.error
        ? { error: { stage: trace.error.stage, message: gate.text(trace.error.message), span: trace.error.span } }
        : {}),
    })),
  };
}

function valueText({ state, text }: ShownValue): string {
  if (state !== "unknown") return text ?? HIDDEN_TEXT;
  return text?.includes(UNKNOWN_TEXT) ? text : `${UNKNOWN_TEXT} ${text ?? ""}`.trimEnd();
}

function oneLine(text: string, most: number): string {
  const line = text.trim().replace(/\s*\n\s*/g, " ⏎ ");
  return line.length > most ? `${line.slice(0, most - 1)}…` : line;
}

function byTemplate(renders: readonly Render[]): Render[][] {
  const groups = groupBy(renders, ({ template }) => template);
  const rank = (render: Render): number => ["failed", "unknown", "ok"].indexOf(statusOf(render.trace));
  return [...groups.values()].map((group) => group.sort((a, b) => rank(a) - rank(b)));
}

/** Every templated field of an object, and how it ends. */
export function renderOverview(object: Resource, renders: readonly Render[], gate: Gate, colour: boolean): string {
  const paint = painter(colour);
  const rows = byTemplate(renders).flatMap((group) => {
    const [worst] = group;
    if (!worst) return [];
    const { template, trace } = worst;
    const status = statusOf(trace);
    const holder = template.resource.key === object.key ? "" : `${labelOf(template.resource)} `;
    const same = group.filter((render) => statusOf(render.trace) === status).length;
    const sets = group.length > 1 ? ` (${same} of ${group.length} input sets)` : "";
    const ending = trace.error
      ? gate.text(trace.error.explanation ?? trace.error.message)
      : valueText(showOutput(trace.output ?? { state: "known", text: "" }, template, gate));
    return [
      `${paint(TONE[status], `${SYMBOL[status]} ${status.padEnd(7)}`)} ${gate.text(holder + formatPath(template.field))}${sets}\n            ${paint("dim", oneLine(ending, 2 * WIDEST_VALUE))}`,
    ];
  });
  return `${paint("bold", gate.text(labelOf(object)))}: ${counted(rows.length, "templated field")}\n${rows.map((row) => `  ${row}\n`).join("")}`;
}

/** One field, step by step. Failing input sets come first. */
export function renderSteps(renders: readonly Render[], gate: Gate, colour: boolean): string {
  const paint = painter(colour);
  const blocks = byTemplate(renders).flatMap((group) => [
    ...group.slice(0, MOST_INPUT_SETS).map((render) => stepsOf(render, gate, paint)),
    ...(group.length > MOST_INPUT_SETS
      ? [`… and ${counted(group.length - MOST_INPUT_SETS, "more input set")}; -o json has them all`]
      : []),
  ]);
  return `${blocks.join("\n\n")}\n`;
}

/** The file and line when they change, with the call that led there and the dot when that changes. */
function headingOf({ place, stack, dot }: ShownStep, before: ShownStep | undefined): string | undefined {
  const isNewDot = dot && dot.text !== before?.dot?.text;
  if (place === undefined || (place === before?.place && !isNewDot)) return undefined;
  const call = stack?.at(-1);
  return [place, call && `in ${call.name}`, isNewDot && `with . as ${oneLine(valueText(dot), WIDEST_EXPRESSION)}`]
    .filter(Boolean)
    .join(" ");
}

function stepsOf({ template, inputSet, trace }: Render, gate: Gate, paint: Paint): string {
  const steps = trace.steps.map((step) => showStep(step, template, gate));
  const width = Math.min(
    WIDEST_EXPRESSION,
    steps.reduce((most, { expression }) => Math.max(most, expression.trim().length), 0),
  );
  const title = [labelOf(template.resource), formatPath(template.field), inputSet.label].filter(Boolean).join(" · ");
  const lines = [paint("bold", gate.text(title))];
  for (const [index, step] of steps.entries()) {
    const { expression, value, error, note, setting, stack = [] } = step;
    const margin = "  ".repeat(Math.min(stack.length, DEEPEST_MARGIN));
    const heading = headingOf(step, steps[index - 1]);
    if (heading) lines.push(paint("dim", `       ${margin}${heading}`));
    const layer = setting && layerText(setting);
    const status = error !== undefined ? "failed" : value?.state === "unknown" ? "unknown" : "ok";
    const said = [error, value && (oneLine(valueText(value), WIDEST_VALUE) || (setting && '""')), layer, note]
      .filter(Boolean)
      .join("  ");
    lines.push(
      `${String(index + 1).padStart(4)} ${paint(TONE[status], SYMBOL[status])} ${margin}${oneLine(expression, 2 * WIDEST_EXPRESSION).padEnd(width)}  ${said}`.trimEnd(),
    );
  }
  const { error, output } = trace;
  if (error) {
    lines.push(
      `${paint("red", "failed")}: ${gate.text(error.message)}`,
      ...(template.file ? [`  --> ${gate.text(placeOf(error, template.text, template.file.path))}`] : []),
      ...underlined(gate.wholeSource(error.source ?? template), error.span, paint),
    );
    if (error.explanation) lines.push(`  ${gate.text(error.explanation)}`);
    for (const { title } of error.repairs ?? []) lines.push(`  ${paint("green", "try")}: ${gate.text(title)}`);
  } else if (output) lines.push("output:", indented(valueText(showOutput(output, template, gate)), "  "));
  return lines.join("\n");
}
