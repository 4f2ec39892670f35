import type { Unknown } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import type { Parameter, TemplateFunction } from "../functions/define.ts";
import type { GoMap, GoValue, Plain } from "../go/values.ts";
import type { Command, Lookup, Node, Operand } from "../syntax/nodes.ts";

/** A key that a map lacked. `link` counts the fields of the lookup; a function such as `index` has neither. */
export interface Miss {
  readonly map: GoMap;
  readonly key: string;
  /** The map's keys are secret. */
  readonly secret: boolean;
  readonly span: Span;
  readonly lookup?: Lookup;
  readonly link?: number;
}

/** One use of a function or method. */
export interface Call {
  readonly name: string;
  readonly definition: TemplateFunction;
  /** The command, or the bare name where it is itself an argument. */
  readonly node: Command | Operand;
  readonly operands: readonly Operand[];
  /** The result of the stage before, which becomes the last argument. */
  readonly piped: { readonly value: GoValue } | undefined;
}

/** What went wrong, as data for the explanation. */
export type Cause =
  | { readonly kind: "missing-key"; readonly miss: Miss }
  | {
      readonly kind: "no-field";
      readonly lookup: Lookup;
      readonly link: number;
      readonly receiver: Plain | Unknown;
      /** The receiver with its marks. */
      readonly given: GoValue;
      readonly holder: GoMap | undefined;
    }
  | { readonly kind: "not-a-function"; readonly command: Command }
  | { readonly kind: "argument-count"; readonly call: Call }
  | {
      readonly kind: "argument-type";
      readonly call: Call;
      readonly parameter: Parameter;
      readonly value: Plain;
      readonly given: GoValue;
      /** Undefined for the piped argument. */
      readonly operand: Operand | undefined;
    }
  | { readonly kind: "call"; readonly call: Call; readonly values: readonly GoValue[]; readonly problem: string }
  | { readonly kind: "not-a-range"; readonly value: Plain; readonly given: GoValue }
  | { readonly kind: "no-template"; readonly name: string }
  | { readonly kind: "other"; readonly explanation: string };

export class Fault {
  constructor(
    /** The node that Go's message names, which is not always the one at fault. */
    readonly at: Node,
    /** Go's wording, marked, without the leading place. */
    readonly detail: string,
    readonly span: Span,
    readonly cause: Cause,
  ) {}
}
