import type { Gate } from "../../../model/gate.ts";
import type { Step } from "../../../model/trace.ts";
import { showStep } from "../../../reports/steps.ts";
import { valueText } from "../value.ts";
import type { Run } from "./run.ts";

/** Where a step runs, in words that have passed the gate. */
export interface Scope {
  /** The innermost first, each with the line that runs in it. The last is the template's own file. */
  readonly frames: readonly { readonly name: string; readonly place: string }[];
  readonly dot: string | undefined;
}

export function depthOf(step: Step | undefined): number {
  return step?.stack?.length ?? 0;
}

export function hasCalls({ steps }: Run): boolean {
  return steps.some((step) => depthOf(step) > 0);
}

/** The nearest step in one direction that has at most so many calls open. Without one, the step at that end. */
export function nextAtDepth({ steps }: Run, from: number, direction: 1 | -1, depth: number): number {
  for (let index = from + direction; steps[index]; index += direction) if (depthOf(steps[index]) <= depth) return index;
  return direction > 0 ? steps.length - 1 : 0;
}

export function scopeAt({ steps, template }: Run, index: number, gate: Gate): Scope {
  const step = steps[index];
  if (!step) return { frames: [], dot: undefined };
  const { place = "", stack = [], dot } = showStep(step, template, gate);
  const names = ["", ...stack.map(({ name }) => name)];
  const places = [...stack.map(({ file, line }) => `${file}:${line}`), place];
  return {
    frames: names.map((name, depth) => ({ name, place: places[depth] ?? "" })).reverse(),
    dot: step.dot && dot && valueText(step.dot, dot),
  };
}

export function scopeText({ frames, dot = "" }: Scope): string {
  return [...frames.map(({ name, place }) => (name ? `${place} in ${name}` : place)), "", `. is ${dot}`].join("\n");
}
