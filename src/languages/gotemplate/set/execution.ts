import type { Span } from "../../../model/field-path.ts";
import type { DataRead } from "../../../model/trace.ts";
import type { Piece, Source } from "../go/traced.ts";
import type { Block, Statement } from "../syntax/nodes.ts";
import type { Template } from "../syntax/parse.ts";

/** One text of a set. */
export interface TemplateFile {
  /** As Go's messages give it. */
  readonly name: string;
  readonly template: Template;
  /** Set for a string that is run as a template: what that string is made of. */
  readonly pieces?: readonly Piece[] | undefined;
}

export interface FileSpan {
  readonly file: TemplateFile;
  readonly span: Span;
}

/** A call that is open. `file` and `span` are where it is written. */
export interface Frame extends FileSpan {
  readonly name: string;
  readonly caller: Frame | undefined;
}

/** One run of one statement. */
export interface Execution {
  readonly file: TemplateFile;
  readonly statement: Statement;
  /** The block around it, or the statement that called its definition. */
  readonly parent: Execution | undefined;
  readonly frame: Frame | undefined;
}

/** Which way an `if` or a `with` went, and what it went by. */
export interface Decision {
  readonly file: TemplateFile;
  readonly block: Block;
  readonly truth: boolean;
  readonly reads: readonly DataRead[];
  readonly sources: readonly Source[];
}

/** Outermost first. */
export function framesOf(frame: Frame | undefined): Frame[] {
  const frames: Frame[] = [];
  for (let each = frame; each; each = each.caller) frames.push(each);
  return frames.reverse();
}
