import type { Span } from "../../model/field-path.ts";
import { type DataRead, RunFailure, type Step, type Trace } from "../../model/trace.ts";
import { hidden, isSecret, joinValues, known, textOf, unknown, type Value } from "../../model/value.ts";
import { shownName, syntaxError, unsetError } from "./explain.ts";
import { applyOperator } from "./operators.ts";
import { isDefault, type Part, parseEnvsubst, type Substitution } from "./parse.ts";

export interface Variables {
  readonly values: ReadonlyMap<string, Value>;
  /** Why there may be more. A variable that is not listed is then unknown, not unset. */
  readonly open?: string | undefined;
}

export interface EnvsubstOptions {
  /** An unset variable with no default is an error, not empty. */
  readonly strict: boolean;
  readonly record?: boolean;
  /** The text itself is secret, and so are its literal parts. */
  readonly secret?: boolean;
}

export interface EnvsubstTrace extends Trace {
  /** The output in order, each piece with the text that it stands for. */
  readonly pieces: readonly { readonly span: Span; readonly value: Value }[];
}

const MAX_OUTPUT = 8 * 1024 * 1024;
/** The product of two operands' lengths, which bounds the work of a glob and the growth of a replacement. */
const MAX_WORK = 4 * MAX_OUTPUT;

/** Evaluates `${…}` as Flux's post-build substitution does. */
export function renderEnvsubst(text: string, variables: Variables, options: EnvsubstOptions): EnvsubstTrace {
  const parsed = parseEnvsubst(text);
  const run = new Run(text, variables, options);
  const pieces: { span: Span; value: Value }[] = [];
  try {
    if ("failure" in parsed) throw new RunFailure(syntaxError(text, parsed.failure, options.secret === true));
    for (const part of parsed.parts) pieces.push({ span: part.span, value: run.write(part) });
    return { steps: run.steps, reads: run.reads, pieces, output: joinValues(pieces.map(({ value }) => value)) };
  } catch (thrown) {
    if (!(thrown instanceof RunFailure)) throw thrown;
    run.note(thrown.error.span, { error: thrown.error.message });
    return { steps: run.steps, reads: run.reads, pieces, error: thrown.error };
  }
}

class Run {
  readonly steps: Step[] = [];
  readonly reads: DataRead[] = [];
  private produced = 0;
  private work = 0;

  constructor(
    private readonly text: string,
    private readonly variables: Variables,
    private readonly options: EnvsubstOptions,
  ) {}

  write(part: Part): Value {
    if (part.type === "substitution") return this.substitute(part, part);
    const wrote = this.literal(part.text);
    const collapsed = part.text.length < part.span.end - part.span.start;
    this.note(part.span, { wrote, note: collapsed ? "text; each $$ becomes $" : "text" });
    return wrote;
  }

  note(span: Span, step: Omit<Step, "span" | "expression">): void {
    if (this.options.record) this.steps.push({ span, expression: this.text.slice(span.start, span.end), ...step });
  }

  private literal(text: string): Value {
    return this.options.secret ? hidden(text) : known(text);
  }

  private substitute(part: Substitution, outermost: Substitution): Value {
    // Operands come first, and are evaluated even when a default is not needed.
    const operands = part.operands.map((operand) =>
      operand.type === "literal" ? this.literal(operand.text) : this.substitute(operand, outermost),
    );
    const { values, open } = this.variables;
    const { secret = false } = this.options;
    const given = values.get(part.name) ?? (open === undefined ? undefined : unknown(open));
    this.reads.push({ path: [part.name], span: part.nameSpan, found: given !== undefined });
    const defaults = isDefault(part.operator);
    if (!given && !defaults && this.options.strict)
      throw new RunFailure(unsetError(part, outermost.span, [...values.keys()], secret));

    const subject = given ?? known("");
    const fallsBack = defaults && textOf(subject) === "";
    const value = fallsBack ? joinValues(operands) : defaults ? subject : this.apply(part, subject, operands);
    this.produced += textOf(value)?.length ?? 0;
    if (this.produced > MAX_OUTPUT) throw overLimit(part, `${MAX_OUTPUT} characters of output`);

    const state = `${shownName(part.name, secret)} is ${given ? "empty" : "not set"}`;
    const note = fallsBack ? `${state}: the default is used` : given ? undefined : `${state}: it reads as empty`;
    this.note(part.span, { value, note, wrote: part === outermost ? value : undefined });
    return value;
  }

  private apply(part: Substitution, subject: Value, operands: readonly Value[]): Value {
    if (part.operator === "") return subject;
    const inputs = [subject, ...operands];
    const secret = inputs.some(isSecret);
    const gap = inputs.find((input) => input.state === "unknown");
    if (gap) return unknown(gap.reason, secret);
    const [value = "", ...rest] = inputs.map((input) => textOf(input) ?? "");
    this.work += (value.length + 1) * (rest.join("").length + 1);
    if (this.work > MAX_WORK) throw overLimit(part, `${MAX_WORK} steps`);
    const text = applyOperator(part.operator, value, rest);
    if (text !== undefined) return { state: secret ? "hidden" : "known", text };
    throw new RunFailure({
      stage: "exec",
      message: "slice bounds out of range",
      span: part.span,
      explanation: "a negative length makes Flux panic",
    });
  }
}

function overLimit({ span }: Substitution, limit: string): RunFailure {
  return new RunFailure({ stage: "exec", message: `stopped after ${limit}`, span, limit });
}
