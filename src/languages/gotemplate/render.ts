import type { Data } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import { foreign } from "../../model/marks.ts";
import type { DataRead, Trace, TraceError } from "../../model/trace.ts";
import { joinValues, known, type Value, whollySecret } from "../../model/value.ts";
import { type Advice, safeAdvice, withAdvice } from "./advice/advice.ts";
import { adviseOnFault } from "./advice/fault.ts";
import { adviseOnBlank } from "./advice/missing-key.ts";
import { compile, limitError } from "./compile.ts";
import { validText } from "./go/bytes.ts";
import { quoteGo } from "./go/quote.ts";
import { LimitError, withStepLimit } from "./limits.ts";
import type { GoTemplateOptions } from "./options.ts";
import { Fault } from "./run/fault.ts";
import { State } from "./run/state.ts";
import { Walker } from "./run/walk.ts";
import { locate, printNode } from "./syntax/position.ts";

/** An action that printed `<no value>`. */
export interface NoValue extends Advice {
  readonly span: Span;
}

export interface GoTrace extends Trace {
  /** Lookups into an unknown part of the input count as found. */
  readonly reads: readonly DataRead[];
  readonly noValues: readonly NoValue[];
}

export function renderGoTemplate(text: string, data: Data, options: GoTemplateOptions = {}): GoTrace {
  const { template, error: parseError } = compile(text, options, data);
  const state = new State(template, data, options);
  const walker = new Walker(state);
  const error = parseError ?? execute(walker, state);
  const steps = state.recorder?.finish(error) ?? [];
  const noValues = [...walker.blanks.values()].map((blank) => ({
    span: blank.span,
    ...safeAdvice(adviseOnBlank(state, blank), options),
  }));
  const { reads } = state;
  return error
    ? { steps, error, reads, noValues }
    : { steps, output: outputOf(walker.output, options), reads, noValues };
}

function execute(walker: Walker, state: State): TraceError | undefined {
  try {
    withStepLimit(() => walker.run());
    return undefined;
  } catch (thrown) {
    return errorOf(thrown, state, walker.current, state.options.name ?? "");
  }
}

/** What ended a run in the text called `name`, in Go's words and in ours. A bug is thrown on. */
export function errorOf(thrown: unknown, state: State, current: Span, name: string): TraceError {
  if (thrown instanceof LimitError) return limitError("exec", thrown, current, name);
  if (!(thrown instanceof Fault)) throw thrown;
  const { template, options } = state;
  const { at, detail, span } = thrown;
  const definition = (state.definition === name ? foreign : template.dialect.quote)(quoteGo(state.definition));
  const place = `${name && foreign(name)}:${locate(template.source, at)}`;
  const message = `template: ${place}: executing ${definition} at <${state.quote(printNode(template.source, at))}>: ${detail}`;
  return withAdvice({ stage: "exec", message, span }, adviseOnFault(state, thrown), options);
}

function outputOf(parts: readonly Value[], { secret }: GoTemplateOptions): Value {
  const joined = parts.length === 0 ? known("") : joinValues(parts);
  const output = joined.state === "unknown" ? joined : { ...joined, text: validText(joined.text) };
  return secret ? whollySecret(output) : output;
}
