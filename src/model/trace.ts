import type { FieldPath, Span } from "./field-path.ts";
import type { SourceFile } from "./origin.ts";
import type { Value } from "./value.ts";

/** One run of one template or script. Diagnosis, `kt render` and the stepper all read this. */
export interface Trace {
  /** Empty unless the run was asked to record. */
  readonly steps: readonly Step[];
  /** Absent when the run failed. */
  readonly output?: Value;
  readonly error?: TraceError;
  /** The paths into the input that the run read: the graph's key-level edges. */
  readonly reads?: readonly DataRead[];
}

export interface DataRead {
  readonly path: FieldPath;
  readonly span: Span;
  /** False when nothing was there, even if the engine went on in silence. */
  readonly found: boolean;
}

export interface Step {
  /** Offsets into the field's text, or into `source.text` where that is given. */
  readonly span: Span;
  readonly expression: string;
  readonly value?: Value;
  /** Marked text (see marks.ts). */
  readonly error?: string;
  /** Marked text: what happened, in a few words. "false: the block is skipped" */
  readonly note?: string;
  /** What this step appended to the output. Joined in order, these give the output so far. */
  readonly wrote?: Value;
  /** The text that this step runs over when that is not the field itself: its JSON encoding, a nested script. */
  readonly source?: StepSource;
  /** The calls that are open, outermost first. Stepping over a call passes the steps whose stack is deeper. */
  readonly stack?: readonly StackFrame[];
  /** What the dot holds here. */
  readonly dot?: Value;
  /** The setting that `value` comes from, where the input is made of layers. */
  readonly setting?: Setting;
}

export interface StackFrame {
  /** What was called: a definition's name, or `tpl`. */
  readonly name: string;
  /** Where the call is written. */
  readonly file: string;
  readonly line: number;
}

export interface Setting {
  /** As `InputSet.withSetting` takes it: `auth.existingKey`. */
  readonly name: string;
  /** The layer that won: `values-prod.yaml:14`, `--set`. Undefined when no layer sets it. */
  readonly layer: string | undefined;
}

export interface StepSource {
  readonly label: string;
  readonly text: string;
  readonly secret?: boolean;
  /** The file whose whole text this is. */
  readonly file?: SourceFile | undefined;
}

export interface TraceError {
  readonly stage: "parse" | "exec";
  /** Marked text in the real engine's own wording, so that it matches a controller's log. */
  readonly message: string;
  readonly span: Span;
  /** The text that `span` counts in, when that is not the field's own. */
  readonly source?: StepSource;
  /** Marked text: the same fault in plain words. */
  readonly explanation?: string;
  readonly repairs?: readonly Repair[];
  /** Set when a name was looked up and was not there. `path` leads to the map that lacks it. */
  readonly missing?: { readonly path: FieldPath; readonly name: string; readonly available: readonly string[] };
  /** Set when the run was stopped by one of our own limits, which it names. */
  readonly limit?: string;
}

/** An edit to the template's text that may cure an error. */
export interface Repair {
  readonly title: string;
  readonly span: Span;
  readonly text: string;
}

/** Thrown to end a run at an error. The engine catches it, and returns the error in its trace. */
export class RunFailure {
  constructor(readonly error: TraceError) {}
}
