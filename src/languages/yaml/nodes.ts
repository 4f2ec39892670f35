import type { Span } from "../../model/field-path.ts";

export type ScalarStyle = "plain" | "single" | "double" | "literal" | "folded";

/** A stretch of a scalar's value and the text that it comes from. Equal lengths mean a plain copy. */
export interface Piece extends Span {
  readonly length: number;
}

export interface ScalarText extends Span {
  readonly style: ScalarStyle;
  readonly value: string;
  /** The whole value in order. Only kept on request. */
  readonly pieces: readonly Piece[] | undefined;
  /** The indentation of a block scalar's lines. */
  readonly indent: number;
}

/** A node's span leaves out its anchor and tag. An empty value is a plain scalar with an empty span. */
interface NodeBase extends Span {
  readonly anchored: boolean;
}

export interface ScalarNode extends NodeBase, ScalarText {
  readonly type: "scalar";
  readonly tag: string | undefined;
}

export interface MapNode extends NodeBase {
  readonly type: "map";
  readonly flow: boolean;
  readonly pairs: Pair[];
  end: number;
}

export interface Pair {
  /** Where the entry begins: at the key, or at its `?`, anchor or tag. */
  readonly start: number;
  readonly key: YamlNode;
  readonly value: YamlNode;
  /** The offset after the colon. */
  readonly afterColon: number;
}

export interface ListNode extends NodeBase {
  readonly type: "list";
  readonly flow: boolean;
  readonly items: YamlNode[];
  /** Where each item begins: at its dash, in a block. */
  readonly starts: number[];
  end: number;
}

export interface AliasNode extends NodeBase {
  readonly type: "alias";
  readonly target: ScalarNode | MapNode | ListNode;
}

export type YamlNode = ScalarNode | MapNode | ListNode | AliasNode;
