import { escapeKey } from "../../languages/jsonpath/index.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { StepperStart } from "../../model/finding.ts";
import type { Proposal } from "../../model/fix.ts";
import type { Trace, TraceError } from "../../model/trace.ts";
import { counted } from "../../model/wording.ts";
import type { KeyAdvice } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { explainGeneratedKey } from "./generators.ts";
import { type Inputs, keyAt } from "./inputs.ts";
import { advise, isDottedKey } from "./repairs.ts";
import { renderValue } from "./to-jsonpath.ts";

export interface TemplatedValue {
  readonly field: FieldPath;
  readonly text: string;
  readonly inputs: Inputs;
  /** The inputs that a `ref.name` cannot see yet. */
  readonly later?: readonly string[];
  /** Set when the text is not in the object any more. */
  readonly readOnly?: boolean;
  /** The fix for the whole block, when it is out of place. */
  readonly blockFix?: Proposal | undefined;
}

/** A pure evaluator for these inputs, whose failures are explained in secretgen's terms. */
export function evaluatorFor(
  inputs: Inputs,
  reader: Reader,
  later: readonly string[] = [],
): (text: string, record: boolean) => Trace {
  const explainKey = ({ path, name }: NonNullable<TraceError["missing"]>): KeyAdvice | undefined => {
    const producers = keyAt(inputs, [...path, name])?.input.holder?.producers ?? [];
    return producers.map((producer) => explainGeneratedKey(producer, name, reader)).find(Boolean);
  };
  return (text, record) => {
    const trace = renderValue(text, inputs.root, { record });
    const advice = trace.error && !trace.error.limit && advise(text, trace.error, inputs, later, explainKey);
    if (!trace.error || !advice) return trace;
    const steps = trace.steps.map((step) => (step.error ? { ...step, note: advice.explanation } : step));
    return { ...trace, steps, error: { ...trace.error, ...advice } };
  };
}

/** Declares one templated value and a need for each key that it reads. A key that is not there is that need's fault. */
export function declareValue(world: World, value: TemplatedValue): { trace: Trace; stepper: StepperStart } {
  const { field, text, inputs, readOnly, blockFix } = value;
  const run = evaluatorFor(inputs, world, value.later);
  const lacksKey = (error: TraceError): boolean =>
    !!error.missing && !isDottedKey(error) && !!keyAt(inputs, [...error.missing.path, error.missing.name]);
  const rendered = world.template({
    field,
    language: "jsonpath",
    text,
    readOnly,
    inputSets: [{ label: counted(inputs.list.length, "input resource"), data: inputs.root, run }],
    onError: (error) => (lacksKey(error) ? false : readOnly && blockFix ? { fixes: [blockFix] } : undefined),
  });
  const stepper = { template: rendered.template, inputSet: 0 };
  const trace = run(text, true);
  // The controller stops at the first key that it misses. The user is told of all of them.
  const stopped = trace.error !== undefined && lacksKey(trace.error);
  const { reads = [] } = stopped ? renderValue(text, inputs.root, { allowMissingKeys: true }) : trace;
  for (const { path, span, found } of reads) {
    const { input, key } = keyAt(inputs, path) ?? {};
    if (!input?.target || !input.holder) continue;
    const unescaped = (name: string): boolean => text.startsWith(name, span.start) && name.startsWith(`${key}.`);
    if (!found && (!stopped || [...input.holder.keys.keys()].some(unescaped))) continue;
    world.need({
      target: input.target,
      at: { field: [...input.path, "ref", "name"] },
      key,
      keyAt: { field, span, spell: (name) => (readOnly ? undefined : escapeKey(name)) },
      fixes: blockFix && (() => [blockFix]),
      stepper,
    });
  }
  return { trace, stepper };
}
