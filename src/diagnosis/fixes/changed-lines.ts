import { diffArrays } from "diff";
import { locateOffset } from "../../languages/yaml/locate.ts";
import { getOrAdd } from "../../model/collections.ts";
import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import type { SourceFile } from "../../model/origin.ts";
import { differenceOf, editedWord } from "../../model/text-difference.ts";

/** The old lines from `start` up to `end`, counted from 0, become `added`. */
export interface Block extends Span {
  readonly added: readonly string[];
}

export interface Line extends Span {
  /** With its line break. */
  readonly text: string;
}

export interface ChangedLines {
  readonly old: readonly Line[];
  readonly blocks: readonly Block[];
}

const linesByFile: WeakMap<SourceFile, readonly Line[]> = new WeakMap();

export const textsOf = (lines: readonly Line[]): string[] => lines.map(({ text }) => text);

function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    lines.push({ text: text.slice(start, end), start, end });
    start = end;
  }
  return lines;
}

/** One file may have a thousand fixes, so it is split once, and each compares only the lines around its change. */
export function changedLines({ file, text }: FileChange): ChangedLines {
  const old = getOrAdd(linesByFile, file, () => linesOf(file.text));
  const { span } = differenceOf(file.text, text);
  const indexAt = (offset: number): number => Math.max(0, Math.min(locateOffset(file, offset).line, old.length) - 1);
  let position = indexAt(span.start);
  const before = old.slice(position, indexAt(span.end) + 1);
  const after = linesOf(text.slice(before[0]?.start, (before.at(-1)?.end ?? 0) + text.length - file.text.length));

  const blocks: Block[] = [];

  for (const { added, removed, value } of diffArrays(textsOf(before), textsOf(after))) {
    const start = position;
    if (!added) position += value.length;
    if (!added && !removed) continue;
    const open = blocks.at(-1)?.end === start ? blocks.pop() : undefined;
    blocks.push({
      start: open?.start ?? start,
      end: position,
      added: [...(open?.added ?? []), ...(added ? value : [])],
    });
  }
  return { old, blocks };
}

/** Where in the file a block changes one of its lines. Undefined when it adds, drops or moves lines. */
export function editedSpan({ start, end, added }: Block, index: number, line: Line): Span | undefined {
  const changed = added.length === end - start ? added[index - start] : undefined;
  const word = changed === undefined ? undefined : editedWord(line.text, changed);
  return word && { start: line.start + word.start, end: line.start + word.end };
}
