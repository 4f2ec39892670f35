import type { Data } from "./data.ts";
import type { FieldPath } from "./field-path.ts";
import type { SourceFile } from "./origin.ts";
import type { Resource } from "./resource.ts";
import type { Trace } from "./trace.ts";
import { unknown } from "./value.ts";

/** A field that some engine evaluates: what the stepper opens and `kt render` prints. */
export interface TemplateField {
  /** The object that holds the text, which need not be the one that runs it. */
  readonly resource: Resource;
  readonly field: FieldPath;
  /** `gotemplate`, `jsonpath`, `fasttemplate`, `envsubst`, `erb`, `shell`… */
  readonly language: string;
  readonly text: string;
  /** The file whose whole text this is, where the field is made by it and does not hold it. */
  readonly file?: SourceFile;
  /** The text itself is secret, as when it is kept in a Secret. */
  readonly secret?: boolean;
  /** The text is no plain copy of the field, so an edit to it cannot become a fix. */
  readonly readOnly?: boolean;
  readonly inputSets: readonly InputSet[];
  /** The functions that the engine offers, for completion. */
  readonly functions?: () => readonly string[];
}

/** One set of inputs that a field is evaluated with: a cluster, a list element, a container. */
export interface InputSet {
  /** Marked text. */
  readonly label: string;
  /** Shown beside the step, and used to complete keys. */
  readonly data?: Data | undefined;
  /** Evaluates any text, so that an edit can be tried. It must be pure, and may be called long after diagnosis. */
  run(text: string, record: boolean): Trace;
  /** The same inputs with one setting changed, written as `name=value`. A string says why that cannot be read. */
  withSetting?(assignment: string): InputSet | string;
}

const MOST_RUNAWAYS = 3;
const NOT_RUN: Trace = { steps: [], output: unknown("it runs away with other input sets") };

/**
 * Runs one text with input set after input set. A run that ends at a limit is slow, so once a few have, the rest are
 * not run. Whatever loops over input sets goes through this.
 */
export function cappedRunner(text: string): (inputSet: InputSet) => Trace {
  let runaways = 0;
  return (inputSet) => {
    const trace = runaways < MOST_RUNAWAYS ? inputSet.run(text, false) : NOT_RUN;
    if (trace.error?.limit) runaways++;
    return trace;
  };
}
