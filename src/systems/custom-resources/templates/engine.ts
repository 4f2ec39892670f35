import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { Resource } from "../../../model/resource.ts";
import type { InputSet } from "../../../model/template-field.ts";
import type { Trace, TraceError } from "../../../model/trace.ts";
import type { YamlReader } from "../../kit/templating/yaml-output.ts";
import type { Reader } from "../../world.ts";

/** A string that may be a template. */
export interface TemplateSite {
  /** The object that holds the text. */
  readonly resource: Resource;
  readonly field: FieldPath;
  readonly text: string;
  readonly secret: boolean;
}

/** How a controller evaluates a string. Undefined where it does not, or where the string has none of its tags. */
export type Engine = (site: TemplateSite, reader: Reader) => Evaluation | undefined;

export interface Evaluation {
  /** As in `TemplateField.language`. */
  readonly language: string;
  readonly inputSets: readonly RunInputs[];
  readonly functions?: () => readonly string[];
  /** Who reads the output, where that must be YAML. */
  readonly output?: YamlReader | undefined;
  /** Fixes beyond those that the error itself carries. */
  readonly proposals?: (error: TraceError) => readonly Proposal[];
}

export interface RunInputs extends InputSet {
  /** The object that the template is run for, and that fails with it. */
  readonly runsFor?: Resource | undefined;
  /** Its controller reports that this very run succeeds, which outranks our own. */
  readonly succeeds?: boolean | undefined;
}

/** The trace of a part of a text, in the offsets of another. What `move` gives no place is left out. */
export function movedTrace(trace: Trace, move: (span: Span) => Span | undefined): Trace {
  const moved = <T extends { readonly span: Span }>(items: readonly T[] = []): T[] =>
    items.flatMap((item) => {
      const span = move(item.span);
      return span ? [{ ...item, span }] : [];
    });
  const [error] = moved(trace.error && [{ ...trace.error, repairs: moved(trace.error.repairs) }]);
  return {
    steps: moved(trace.steps),
    reads: moved(trace.reads),
    ...(error && { error }),
    ...(trace.output && { output: trace.output }),
  };
}
