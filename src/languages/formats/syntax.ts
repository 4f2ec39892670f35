import type { Span } from "../../model/field-path.ts";
import { lineAt } from "../../model/lines.ts";

export type Format = "JSON" | "YAML" | "TOML" | "PEM";

/** Where a text stops being of its format. It quotes none of the text, which may be secret. */
export interface ParseError {
  /** Counts from 1. */
  readonly line: number;
  readonly span: Span;
  /** A clause in our own words: "a comma has nothing after it". */
  readonly problem: string;
  /** Many readers of the format accept it, as they do a comment in JSON. */
  readonly isTolerated?: boolean;
  /** With this in place of the span, the whole text parses. */
  readonly replacement?: string | undefined;
}

export function errorAt(text: string, offset: number, problem: string): ParseError {
  const start = Math.max(0, Math.min(offset, text.trimEnd().length - 1));
  return { line: lineAt(text, start), span: { start, end: start + 1 }, problem };
}
