import type { Gate } from "../../../model/gate.ts";
import type { Step } from "../../../model/trace.ts";
import { layerText, showStep } from "../../../reports/steps.ts";
import { valueText } from "../value.ts";
import { depthOf } from "./calls.ts";
import type { Run, RunStatus } from "./run.ts";

const NEIGHBOURS = 20;
const DEEPEST_MARGIN = 4;

/** A step in words that have passed the gate. */
export interface StepRow {
  readonly status: RunStatus;
  readonly expression: string;
  readonly value?: string | undefined;
  readonly error?: string | undefined;
  readonly note?: string | undefined;
}

export function stepRow({ template }: Run, step: Step, gate: Gate): StepRow {
  const { expression, value, error, note, setting } = showStep(step, template, gate);
  return {
    status: error !== undefined ? "broken" : value?.state === "unknown" ? "unknown" : "ok",
    expression: "· ".repeat(Math.min(depthOf(step), DEEPEST_MARGIN)) + expression.replace(/\n +/g, "\n"),
    value: step.value && value && valueText(step.value, value).replace(/\n$/, "↵"),
    error,
    note: setting ? [layerText(setting), note ?? []].flat().join("  ") : note,
  };
}

/** Measured a page at a time, so that the columns hold still from one step to the next. */
export function longestExpressionNear({ steps }: Run, step: number): number {
  const page = Math.floor(step / NEIGHBOURS) * NEIGHBOURS;
  const near = steps.slice(Math.max(0, page - NEIGHBOURS), page + 2 * NEIGHBOURS);
  return Math.max(0, ...near.map((each) => each.expression.length + 2 * depthOf(each)));
}

/** A run's failure in plain words, and in the engine's own where they add something. */
export function failureOf(run: Run, gate: Gate): { plain: string; original?: string | undefined } {
  const step = run.steps[run.failure ?? -1];
  const say = (error: string | undefined): string | undefined =>
    step && error !== undefined ? showStep({ ...step, error }, run.template, gate).error : undefined;
  const plain = say(run.trace.error?.explanation) ?? say(step?.error) ?? "";
  const original = say(run.trace.error?.message);
  const addsNothing = plain.includes(original ?? "") || run.template.language === "kustomize";
  return { plain, original: addsNothing ? undefined : original };
}
