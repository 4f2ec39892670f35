import type { Gate } from "../../../model/gate.ts";
import { showStep } from "../../../reports/steps.ts";
import { aroundItem, type Excerpt, type Size } from "../../frame.ts";
import { LINK_STATUSES, pointer, symbolOf } from "../../status.ts";
import { clip, type Line, lineWidth, pad, paragraph, spaces, styled, wrap } from "../../text/line.ts";
import { valueText } from "../value.ts";
import { type Run, type RunStatus, verdictOf } from "./run.ts";

const MARKS_AROUND = 8;
const NEIGHBOURS = 20;
const LONG_VALUE = 30;

/** A failure in plain words, and then in the engine's own, which a controller's log has too. */
export function failureLines(run: Run, gate: Gate, width: number, first: Line): Line[] {
  const step = run.steps[run.failure ?? -1];
  if (!step) return [];
  const say = (error: string | undefined): string | undefined =>
    error === undefined ? undefined : showStep({ ...step, error }, run.template, gate).error;
  const plain = say(run.trace.error?.explanation) ?? say(step.error) ?? "";
  const original = say(run.trace.error?.message);
  const indent = { first: [spaces(lineWidth(first))] };
  return [
    ...paragraph(plain, "error", width, { first }),
    ...(original && !plain.includes(original) && run.template.language !== "kustomize"
      ? paragraph(`The engine says: ${original}`, "dim", width, indent)
      : []),
  ];
}

/** One row for each step. The current one is written in full, through its own gate. */
export function stepsExcerpt(
  run: Run,
  current: number,
  gate: Gate,
  currentGate: Gate,
  { width, height }: Size,
): Excerpt {
  const digits = String(run.steps.length).length;
  const page = Math.floor(current / NEIGHBOURS) * NEIGHBOURS;
  const near = run.steps.slice(Math.max(0, page - NEIGHBOURS), page + 2 * NEIGHBOURS);
  const column = Math.min(Math.floor(width * 0.4), Math.max(8, ...near.map(({ expression }) => expression.length)));
  return aroundItem(run.steps, current, height, (step, selected, index) => {
    const { expression, value, error, note } = showStep(step, run.template, selected ? currentGate : gate);
    const verdict: RunStatus = error !== undefined ? "broken" : value?.state === "unknown" ? "unknown" : "ok";
    const lead = [
      pointer(selected),
      styled(`${String(index + 1).padStart(digits)} `, "dim"),
      symbolOf(LINK_STATUSES[verdict]),
    ];
    const words = [styled(expression.replace(/\n +/g, "\n"), selected ? "selected" : "plain")];
    const head = [...lead, ...pad(words, column), spaces(2)];
    const shown = step.value && value && valueText(step.value, value).replace(/\n$/, "↵");
    const parts = [styled(shown ?? "", "accent"), styled(error ?? note ?? "", error === undefined ? "dim" : "error")];
    // A long value would push the note, which says what it is, out of sight.
    if ((shown?.length ?? 0) > LONG_VALUE) parts.reverse();
    const result = parts.filter(({ text }) => text !== "").flatMap((part, at) => (at > 0 ? [spaces(2), part] : [part]));
    const fitsBeside = lineWidth(words) <= column && lineWidth(clip([...head, ...result], width + 1)) <= width;
    if (!selected) return [[...head, ...result]];
    const indent = [spaces(lineWidth(lead))];
    if (index === run.failure) return [[...lead, ...words], ...failureLines(run, currentGate, width, indent)];
    if (fitsBeside) return [[...head, ...result]];
    return [[...lead, ...words], ...wrap(result, width, { first: indent, most: Math.max(1, Math.floor(height / 2)) })];
  });
}

/** Which input set this is, and how its neighbours end. */
export function inputSetHeading({ template, inputSet }: Run, gate: Gate): { title: Line; corner: Line } {
  const { inputSets } = template;
  const label = gate.text(inputSets[inputSet]?.label ?? "");
  if (inputSets.length < 2) return { title: [styled("Steps"), styled(label && ` · ${label}`, "dim")], corner: [] };
  const from = Math.max(0, Math.min(inputSet - MARKS_AROUND, inputSets.length - 2 * MARKS_AROUND));
  const marks = inputSets.slice(from, from + 2 * MARKS_AROUND).map((input, index) => {
    const { symbol, style } = LINK_STATUSES[verdictOf(template, input)];
    return styled(from + index === inputSet ? `[${symbol}]` : symbol, style);
  });
  return { title: [styled(`Input ${inputSet + 1} of ${inputSets.length}: `), styled(label, "bold")], corner: marks };
}
