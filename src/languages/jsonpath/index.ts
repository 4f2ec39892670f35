import type { Data } from "../../model/data.ts";
import { RunFailure, type Step, type Trace } from "../../model/trace.ts";
import { joinValues } from "../../model/value.ts";
import { Evaluation } from "./evaluate.ts";
import { itemOf } from "./item.ts";
import { parseJsonPath } from "./parse.ts";
import { Selector } from "./select.ts";

export { escapeKey } from "./syntax.ts";

export interface JsonPathOptions {
  readonly record?: boolean;
  /** A field that is not there gives nothing, in place of an error. */
  readonly allowMissingKeys?: boolean;
}

/** Evaluates a template as `k8s.io/client-go/util/jsonpath` does. Whole numbers in `data` must be bigints. */
export function renderJsonPath(text: string, data: Data, options: JsonPathOptions = {}): Trace {
  const { record = false, allowMissingKeys = false } = options;
  const selector = new Selector(allowMissingKeys);
  let steps: Step[] = [];
  try {
    const evaluation = new Evaluation(text, parseJsonPath(text), selector, record);
    steps = evaluation.steps;
    evaluation.run(0, { item: itemOf(data), depth: 0, silent: false });
    return { steps, reads: selector.reads, output: joinValues(evaluation.written) };
  } catch (thrown) {
    if (!(thrown instanceof RunFailure)) throw thrown;
    // A piece that is parsed by itself ends in a brace that the text does not have.
    const span = {
      start: Math.min(thrown.error.span.start, text.length),
      end: Math.min(thrown.error.span.end, text.length),
    };
    const { message, explanation } = thrown.error;
    if (record) steps.push({ span, expression: text.slice(span.start, span.end), error: message, note: explanation });
    return { steps, reads: selector.reads, error: { ...thrown.error, span } };
  }
}
