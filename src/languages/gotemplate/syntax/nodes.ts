import type { Span } from "../../../model/field-path.ts";
import type { NumberLiteral } from "./number-literal.ts";

export type Operand = Literal | Lookup | Identifier | Pipeline;

export type Literal = Span &
  (
    | { readonly type: "dot" | "nil" }
    | { readonly type: "bool"; readonly value: boolean }
    | { readonly type: "number"; readonly value: NumberLiteral }
    | { readonly type: "string"; readonly value: string }
  );

export interface Identifier extends Span {
  readonly type: "identifier";
  readonly name: string;
}

/** `.a.b`, `$x`, `$x.a` or `(pipeline).a`. */
export interface Lookup extends Span {
  readonly type: "lookup";
  /** A variable's name or an expression; undefined for dot. */
  readonly base: string | Identifier | Pipeline | undefined;
  readonly fields: readonly Field[];
}

/** Its span includes the dot. */
export interface Field extends Span {
  readonly name: string;
}

export interface Command extends Span {
  readonly type: "command";
  readonly operands: readonly [Operand, ...Operand[]];
}

export interface Pipeline extends Span {
  readonly type: "pipeline";
  readonly variables: readonly string[];
  /** `=` in place of `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
  /** The span includes the parentheses. */
  readonly parenthesized: boolean;
}

/** The span of a statement is its text or its opening action, delimiters included. */
export type Statement =
  | (Span & { readonly type: "text" | "break" | "continue" })
  | (Span & { readonly type: "action"; readonly pipeline: Pipeline })
  | Block
  | TemplateCall;

export interface Block extends Span {
  readonly type: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
  /** Where its `end` action ends. */
  readonly blockEnd: number;
}

export interface TemplateCall extends Span {
  readonly type: "template";
  readonly name: string;
  readonly nameStart: number;
  readonly pipeline: Pipeline | undefined;
}

export type Node = Operand | Command | Statement;

function childrenOf(node: Node): readonly Node[] {
  switch (node.type) {
    case "lookup":
      return typeof node.base === "object" ? [node.base] : [];
    case "command":
      return node.operands;
    case "pipeline":
      return node.commands;
    case "action":
    case "template":
      return node.pipeline ? [node.pipeline] : [];
    case "if":
    case "with":
    case "range":
      return [node.pipeline, ...node.body, ...node.otherwise];
    default:
      return [];
  }
}

/** These nodes and all below them, each before its children. */
export function descendants(nodes: readonly Node[], found: Node[] = []): Node[] {
  for (const node of nodes) {
    found.push(node);
    descendants(childrenOf(node), found);
  }
  return found;
}

export function spanOf({ start, end }: Span): Span {
  return { start, end };
}
