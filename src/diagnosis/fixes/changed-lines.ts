import { diffArrays } from "diff";
import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";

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

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function changedLines({ file, text }: FileChange): ChangedLines {
  const old = linesOf(file.text);
  const blocks: Block[] = [];
  let position = 0;
  for (const { added, removed, value } of diffArrays(old, linesOf(text))) {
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
  let end = 0;
  const placed = (line: string): Line => {
    end += line.length;
    return { text: line, start: end - line.length, end };
  };
  return { old: old.map(placed), blocks };
}

/** The one stretch in which two texts differ. */
export function differenceOf(old: string, changed: string): { span: Span; replacement: string } {
  const shortest = Math.min(old.length, changed.length);
  let start = 0;
  while (start < shortest && old[start] === changed[start]) start++;
  let tail = 0;
  while (tail < shortest - start && old.at(-tail - 1) === changed.at(-tail - 1)) tail++;
  return { span: { start, end: old.length - tail }, replacement: changed.slice(start, changed.length - tail) };
}

/** Where in the file a block changes one of its lines. Undefined when it adds, drops or moves lines. */
export function editedSpan({ start, end, added }: Block, index: number, line: Line): Span | undefined {
  const changed = added.length === end - start ? added[index - start] : undefined;
  if (changed === undefined) return undefined;
  const { span } = differenceOf(line.text, changed);
  const isOneWord = !/\s/.test(line.text.slice(span.start, span.end));
  return isOneWord ? { start: line.start + span.start, end: line.start + span.end } : undefined;
}
