export const LIMITS = {
  /** Characters in a template, in its output, and in any one string. */
  size: 4 * 1024 * 1024,
  /** Levels of blocks and parentheses in the text, and of lists and maps in a value. */
  nesting: 200,
  /** Blocks and `template` calls that are open at once. */
  depth: 600,
  /** Variables in scope, and arguments in one call. */
  names: 2000,
  steps: 250_000,
  recordedSteps: 20_000,
} as const;

/** Handling this many characters costs as much as one step. */
const CHARACTERS_PER_STEP = 128;

/** Parsing is slow, so it costs a step for each of this many characters. */
export const PARSED_PER_STEP = 16;

/** The message names the limit. */
export class LimitError extends Error {}

// Runs are synchronous, so one counter serves every function without being handed to each.
let stepsLeft = Number.POSITIVE_INFINITY;
let budget: number = LIMITS.steps;

export function withStepLimit<T>(work: () => T, steps: number = LIMITS.steps): T {
  const [outer, outerBudget] = [stepsLeft, budget];
  stepsLeft = budget = steps;
  try {
    return work();
  } finally {
    stepsLeft = outer;
    budget = outerBudget;
  }
}

export function spend(steps = 1): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new LimitError(`${budget} steps`);
}

/** Under the limit that is in force. */
export function stepsSpent(): number {
  return budget - stepsLeft;
}

export function checkSize(characters: number): void {
  if (characters > LIMITS.size) throw new LimitError(`${LIMITS.size / 1024 / 1024} MiB of text`);
}

/** Call it before building a text of this length. */
export function spendOnText(characters: number): void {
  checkSize(characters);
  spend(Math.max(0, characters) / CHARACTERS_PER_STEP);
}

/** One step into a nested value. A map can hold itself, so every walk over values calls this. */
export function descend(depth: number): number {
  if (depth >= LIMITS.nesting) throw new LimitError(`${LIMITS.nesting} levels of nesting`);
  spend();
  return depth + 1;
}

export function joinWithinLimit(parts: readonly string[], separator = ""): string {
  spendOnText(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}
