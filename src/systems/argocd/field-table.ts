import { getOrAdd } from "../../model/collections.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { cappedRunner, type InputSet } from "../../model/template-field.ts";
import type { Trace } from "../../model/trace.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { isTemplated, renderedText } from "../kit/templating/rendered-text.ts";
import type { ParameterSet } from "./parameters.ts";
import type { Engine } from "./template-engine.ts";

/** Map keys are templates too. A key's field is that of its value. */
export type Part = "key" | "value";

/** One templated string, with every parameter set that it is rendered with. */
export class TemplatedField {
  readonly sets: ParameterSet[] = [];
  /** For each set, once the field is evaluated. A spoilt output is ‹unknown›, so that it causes no second finding. */
  readonly outputs: string[] = [];
  /** Its place in the Application; undefined for a generator's field and for the patch. */
  place: FieldPath | undefined;
  readonly run: (inputSet: InputSet) => Trace;
  private readonly positions: Map<ParameterSet, number> = new Map();

  constructor(
    readonly field: FieldPath,
    readonly text: string,
    readonly part: Part,
  ) {
    this.run = cappedRunner(text);
  }

  add(set: ParameterSet): void {
    if (!this.positions.has(set)) this.positions.set(set, this.sets.push(set) - 1);
  }

  positionOf(set: ParameterSet): number {
    return this.positions.get(set) ?? 0;
  }

  outputFor(set: ParameterSet): string {
    return this.outputs[this.positionOf(set)] ?? UNKNOWN_TEXT;
  }

  spoil(positions: Iterable<number> = this.sets.keys()): void {
    for (const position of positions) this.outputs[position] = UNKNOWN_TEXT;
  }
}

/** Gathers an ApplicationSet's templated strings, so that each is declared once with all its input sets. */
export class FieldTable {
  private readonly fields: Map<string, TemplatedField> = new Map();
  private readonly inputSets: Map<ParameterSet, InputSet> = new Map();

  constructor(private readonly engine: Engine) {}

  all(): TemplatedField[] {
    return [...this.fields.values()];
  }

  find(field: FieldPath, part: Part = "value"): TemplatedField | undefined {
    return this.fields.get(`${part} ${formatPath(field)}`);
  }

  enter(field: FieldPath, text: string, part: Part = "value"): TemplatedField {
    const entry = this.find(field, part) ?? new TemplatedField(field, text, part);
    this.fields.set(`${part} ${formatPath(field)}`, entry);
    return entry;
  }

  /** Renders a generator's field at once, since further parameter sets depend on it. */
  render(field: FieldPath, text: string, set: ParameterSet, part: Part = "value"): string {
    if (!isTemplated(text)) return text;
    const entry = this.enter(field, text, part);
    entry.add(set);
    const trace = entry.run(this.inputSet(set));
    const output = renderedText(trace);
    const missed = trace.reads?.some(({ found }) => !found) && (!this.engine.go || output.includes("<no value>"));
    return missed ? UNKNOWN_TEXT : output;
  }

  inputSet(set: ParameterSet): InputSet {
    return getOrAdd(this.inputSets, set, () => this.engine.inputSet(set));
  }
}
