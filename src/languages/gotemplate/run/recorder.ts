import type { Span } from "../../../model/field-path.ts";
import type { Step } from "../../../model/trace.ts";
import { HIDDEN_TEXT, joinValues, type Value, whollySecret } from "../../../model/value.ts";
import type { GoValue } from "../go/values.ts";
import { LIMITS } from "../limits.ts";
import { spanOf } from "../syntax/nodes.ts";
import { labelOf, preview } from "./preview.ts";

/** Says where a step runs. */
export interface StepContext {
  /** The text that spans count in now. */
  source(): { readonly text: string; readonly secret: boolean };
  /** Further members for the step that is being added, which gives this value. */
  details?(value: GoValue): Partial<Step>;
}

/** Collects the steps of a run. */
export class Recorder {
  private readonly steps: Step[] = [];
  /** What was written since the last step was added, which belongs to that step. */
  private written: Value[] = [];

  constructor(
    private readonly context: StepContext,
    private readonly most: number = LIMITS.recordedSteps,
  ) {}

  get isEmpty(): boolean {
    return this.steps.length === 0;
  }

  value(span: Span, value: GoValue, note: string | undefined = labelOf(value)): void {
    if (this.steps.length >= this.most) this.note(span, "");
    else {
      const shown = this.context.source().secret ? whollySecret(preview(value)) : preview(value);
      this.add(span, { value: shown, ...(note && { note }) }, value);
    }
  }

  note(span: Span, note: string): void {
    if (this.steps.length < this.most) this.add(span, { note });
    else if (this.steps.length === this.most)
      this.add(span, { note: `only the first ${this.most} steps are recorded; the run goes on` });
  }

  wrote(value: Value): void {
    this.written.push(value);
  }

  finish(failure?: { readonly span: Span; readonly message: string }): Step[] {
    if (failure) this.add(failure.span, { error: failure.message });
    this.flush();
    return this.steps;
  }

  private add(span: Span, details: Pick<Step, "value" | "note" | "error">, value?: GoValue): void {
    this.flush();
    const { text, secret } = this.context.source();
    const expression = secret ? HIDDEN_TEXT : text.slice(span.start, span.end);
    this.steps.push({ span: spanOf(span), expression, ...details, ...this.context.details?.(value) });
  }

  private flush(): void {
    const [first, ...more] = this.written;
    const last = this.steps.at(-1);
    if (first && last)
      this.steps[this.steps.length - 1] = { ...last, wrote: more.length > 0 ? joinValues(this.written) : first };
    this.written = [];
  }
}
