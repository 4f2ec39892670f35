import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import type { SourceFile } from "../../model/origin.ts";
import { type Block, changedLines, editedSpan, type Line, textsOf } from "./changed-lines.ts";

const CONTEXT = 3;
/** A longer line is a dump: a diff of it would print every object in it. */
const LONGEST_LINE = 1000;

/** Changed blocks with their context: the old lines from `start` up to `end`. */
interface Hunk extends Span {
  readonly blocks: readonly Block[];
}

export interface Diff {
  readonly text: string;
  /** The line after a change could not be shown, so `git apply` takes it only with `--unidiff-zero`. */
  readonly lacksContext: boolean;
}

/**
 * A unified diff made only of lines that the gate vouches for. Undefined when there is none.
 * Its context stops short of other findings' lines, so that a report's diffs apply one after another.
 */
export function safeDiff(
  change: FileChange,
  gate: Gate,
  faultyLines: ReadonlySet<number> = new Set(),
): Diff | undefined {
  const { file } = change;
  if (!file.patchable || printable(file.path) !== file.path || /["\n\t\\]/.test(file.path)) return undefined;
  const { old, blocks } = changedLines(change);

  const mayShow = (index: number, block?: Block): boolean => {
    const line = old[index];
    if (!line || !isReadable(line.text)) return false;
    return gate.hiddenInLine(file, line, block && editedSpan(block, index, line)).length === 0;
  };
  const mayShowBlock = (block: Block): boolean =>
    old.slice(block.start, block.end).every((_, offset) => mayShow(block.start + offset, block)) &&
    block.added.every(isReadable) &&
    gate.secretSpans(block.added.join("")).length === 0;
  if (blocks.length === 0 || !blocks.every(mayShowBlock)) return undefined;

  const isContext = (index: number, isNeeded: boolean): boolean =>
    mayShow(index) && (isNeeded || !faultyLines.has(index + 1));
  const hunks = joined(blocks.map((block, index) => withContext(block, blocks[index + 1], old.length, isContext)));
  // With no old line, nothing but its number would place a hunk.
  if (old.length > 0 && hunks.some(({ start, end }) => start === end)) return undefined;
  // To git, a hunk with no line after its change stands at the end of the file.
  const lacksContext = hunks.some((hunk) => hunk.end === hunk.blocks.at(-1)?.end && hunk.end < old.length);
  return { text: printDiff(file, old, hunks), lacksContext };
}

function isReadable(line: string): boolean {
  return line.length <= LONGEST_LINE && printable(line) === line.replace(/\r(?=\n$)/, "");
}

/** git needs the line after a block, or the line before one that is added at the end. The rest helps the reader. */
function withContext(
  block: Block,
  next: Block | undefined,
  lineCount: number,
  isContext: (index: number, isNeeded: boolean) => boolean,
): Hunk {
  let { start, end } = block;
  while (block.start - start < CONTEXT && isContext(start - 1, start === lineCount)) start--;
  while (end - block.end < CONTEXT && end !== next?.start && isContext(end, end === block.end)) end++;
  return { start, end, blocks: [block] };
}

/** Hunks that touch become one. */
function joined(hunks: readonly Hunk[]): Hunk[] {
  const result: Hunk[] = [];
  for (const hunk of hunks) {
    const before = hunk.start <= (result.at(-1)?.end ?? -1) ? result.pop() : undefined;
    result.push(before ? { start: before.start, end: hunk.end, blocks: [...before.blocks, ...hunk.blocks] } : hunk);
  }
  return result;
}

function printDiff(file: SourceFile, old: readonly Line[], hunks: readonly Hunk[]): string {
  const path = file.path.includes(" ") ? `${file.path}\t` : file.path;
  let diff = `--- ${file.text === "" ? "/dev/null" : `a/${path}`}\n+++ b/${path}\n`;
  let growth = 0;
  for (const hunk of hunks) {
    const rows = rowsOf(hunk, old, file.bom ? "\ufeff" : "");
    const oldCount = hunk.end - hunk.start;
    const newCount = rows.filter((row) => !row.startsWith("-")).length;
    diff += `@@ -${hunk.start + Math.min(1, oldCount)},${oldCount} +${hunk.start + growth + Math.min(1, newCount)},${newCount} @@\n`;
    diff += rows.map((row) => (row.endsWith("\n") ? row : `${row}\n\\ No newline at end of file\n`)).join("");
    growth += newCount - oldCount;
  }
  return diff;
}

function rowsOf({ start, end, blocks }: Hunk, old: readonly Line[], bom: string): string[] {
  const signed = (sign: string, lines: readonly string[], first: number): string[] =>
    lines.map((line, offset) => sign + (first + offset === 0 ? bom : "") + line);
  const oldRows = (sign: string, from: number, to: number): string[] =>
    signed(sign, textsOf(old.slice(from, to)), from);
  const changes = blocks.flatMap((block, index) => [
    ...oldRows(" ", blocks[index - 1]?.end ?? start, block.start),
    ...oldRows("-", block.start, block.end),
    ...signed("+", block.added, block.start),
  ]);
  return [...changes, ...oldRows(" ", blocks.at(-1)?.end ?? start, end)];
}
