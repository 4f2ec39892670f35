import type { Span } from "../../model/field-path.ts";
import { lineAt } from "../../model/lines.ts";

export const YAML_LIMITS = {
  /** Documents, or items of a large List, in one stream. */
  documents: 300_000,
  /** Characters in one document, and in the strings that its aliases stand for. */
  size: 16 * 1024 * 1024,
  /** Keys, values and collections written in one document. */
  nodes: 1_000_000,
  /** Collections inside each other, through aliases too. */
  depth: 500,
  /** Values that aliases may add to a document: this many in all, and `aliasRatio` for each one that is written. */
  aliasedValues: 1_000_000,
  aliasRatio: 100,
} as const;

export interface YamlError {
  /** In go-yaml's words and with its line number, which is often one too low. It never quotes the input. */
  readonly message: string;
  /** The same without the prefix and the line. */
  readonly problem: string;
  readonly span: Span;
  /** The true line of `span`, from 1. */
  readonly line: number;
  /** Set when one of YAML_LIMITS stopped the parser, so that the text may be valid. */
  readonly limit?: boolean;
}

/** Unwinds the parser. It is no Error, since a scan meets thousands and has no use for their stacks. */
export class YamlFault {
  constructor(
    /** `end` is the parser at the end of a last line that has no line break. */
    readonly stage: "scanner" | "parser" | "end" | "value" | "limit",
    readonly problem: string,
    /** Where the parser stood. */
    readonly at: number,
    /** Where the mistake is, when that lies earlier: an unclosed quote, a key without its colon. */
    readonly from: number = at,
  ) {}

  describe(text: string): YamlError {
    const before = lineAt(text, this.at) - 1;
    const goLine = { scanner: before && before + 1, parser: before, end: before + 1, value: 0, limit: 0 }[this.stage];
    return {
      message: `yaml: ${goLine > 0 ? `line ${goLine}: ` : ""}${this.problem}`,
      problem: this.problem,
      span: { start: this.from, end: Math.min(text.length, this.from + 1) },
      line: lineAt(text, this.from),
      ...(this.stage === "limit" && { limit: true }),
    };
  }
}

export function tooDeep(at: number): YamlFault {
  return new YamlFault("limit", `exceeded max depth of ${YAML_LIMITS.depth}`, at);
}
