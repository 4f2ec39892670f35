import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import type { SourceFile } from "../../model/origin.ts";
import { type Block, changedLines, editedSpan, type Line } from "./changed-lines.ts";

const CONTEXT = 3;
/** A longer line is a dump: a diff of it would print every object in it. */
const LONGEST_LINE = 1000;

/** Changed blocks with their context: the old lines from `start` up to `end`. */
interface Hunk extends Span {
  readonly blocks: readonly Block[];
}

/**
 * A unified diff that `git apply` takes, made only of lines that the gate vouches for. Undefined when there is none.
 * Its context stops short of other findings' lines, so that a report's diffs apply one after another.
 */
export function safeDiff(
  change: FileChange,
  gate: Gate,
  faultyLines: ReadonlySet<number> = new Set(),
): string | undefined {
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
  return hunks.every((hunk) => gitCanPlace(hunk, old.length)) ? printDiff(file, old, hunks) : undefined;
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

/** To git, a hunk with no line after its change stands at the end of the file, and one with no old line in an empty file. */
function gitCanPlace({ start, end, blocks }: Hunk, lineCount: number): boolean {
  return (end !== blocks.at(-1)?.end || end === lineCount) && (end > start || lineCount === 0);
}

function printDiff(file: SourceFile, old: readonly Line[], hunks: readonly Hunk[]): string {
  const path = file.path.includes(" ") ? `${file.path}\t` : file.path;
  let diff = `--- ${file.text === "" ? "/dev/null" : `a/${path}`}\n+++ b/${path}\n`;
  let growth = 0;
  for (const hunk of hunks) {
    const rows = rowsOf(hunk, old, file.bom ? "\ufeff" : "");
    const oldCount = hunk.end - hunk.start;
    const newCount = rows.filter((row) => !row.startsWith("-")).length;
    diff += `@@ -${oldCount === 0 ? 0 : hunk.start + 1},${oldCount} +${hunk.start + 1 + growth},${newCount} @@\n`;
    diff += rows.map((row) => (row.endsWith("\n") ? row : `${row}\n\\ No newline at end of file\n`)).join("");
    growth += newCount - oldCount;
  }
  return diff;
}

function rowsOf({ start, end, blocks }: Hunk, old: readonly Line[], bom: string): string[] {
  const signed = (sign: string, lines: readonly string[], first: number): string[] =>
    lines.map((line, offset) => sign + (first + offset === 0 ? bom : "") + line);
  const oldRows = (sign: string, from: number, to: number): string[] =>
    signed(
      sign,
      old.slice(from, to).map(({ text }) => text),
      from,
    );
  const changes = blocks.flatMap((block, index) => [
    ...oldRows(" ", blocks[index - 1]?.end ?? start, block.start),
    ...oldRows("-", block.start, block.end),
    ...signed("+", block.added, block.start),
  ]);
  return [...changes, ...oldRows(" ", blocks.at(-1)?.end ?? start, end)];
}
