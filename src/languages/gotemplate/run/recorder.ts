import type { Span } from "../../../model/field-path.ts";
import type { Step } from "../../../model/trace.ts";
import { HIDDEN_TEXT, joinValues, type Value } from "../../../model/value.ts";
import type { GoValue } from "../go/values.ts";
import { LIMITS } from "../limits.ts";
import { spanOf } from "../syntax/nodes.ts";
import { labelOf, preview, whollySecret } from "./preview.ts";

/** Collects the steps of a run. */
export class Recorder {
  private readonly steps: Step[] = [];
  /** What was written since the last step was added, which belongs to that step. */
  private written: Value[] = [];

  constructor(
    private readonly source: string,
    private readonly secret: boolean,
  ) {}

  get isEmpty(): boolean {
    return this.steps.length === 0;
  }

  value(span: Span, value: GoValue, note: string | undefined = labelOf(value)): void {
    if (this.steps.length >= LIMITS.recordedSteps) this.note(span, "");
    else this.add(span, { value: this.secret ? whollySecret(preview(value)) : preview(value), ...(note && { note }) });
  }

  note(span: Span, note: string): void {
    if (this.steps.length < LIMITS.recordedSteps) this.add(span, { note });
    else if (this.steps.length === LIMITS.recordedSteps)
      this.add(span, { note: `only the first ${LIMITS.recordedSteps} steps are recorded; the run goes on` });
  }

  wrote(value: Value): void {
    this.written.push(value);
  }

  finish(failure?: { readonly span: Span; readonly message: string }): Step[] {
    if (failure) this.add(failure.span, { error: failure.message });
    this.flush();
    return this.steps;
  }

  private add(span: Span, details: Pick<Step, "value" | "note" | "error">): void {
    this.flush();
    const expression = this.secret ? HIDDEN_TEXT : this.source.slice(span.start, span.end);
    this.steps.push({ span: spanOf(span), expression, ...details });
  }

  private flush(): void {
    const [first, ...more] = this.written;
    const last = this.steps.at(-1);
    if (first && last)
      this.steps[this.steps.length - 1] = { ...last, wrote: more.length > 0 ? joinValues(this.written) : first };
    this.written = [];
  }
}
