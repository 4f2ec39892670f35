import { diffArrays } from "diff";
import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import type { Resource } from "../../model/resource.ts";
import { secretRanges } from "../secrets.ts";

const CONTEXT = 3;
/** A secret value can start this far before a line and still reach into it. */
const LOOK_AROUND = 4096;

/** Old lines [start, end) become `added`. */
interface Block {
  readonly start: number;
  readonly end: number;
  readonly added: readonly string[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/**
 * A unified diff that `git apply` takes. Its context stops short of secret values; undefined when that is not enough.
 * It also stops short of other findings' lines, so that a report's diffs apply one after another.
 */
export function safeDiff(
  { file, text }: FileChange,
  objects: readonly Resource[],
  gate: Gate,
  faultyLines: ReadonlySet<number> = new Set(),
): string | undefined {
  if (!file.patchable || printable(file.path) !== file.path || /["\n\t\\]/.test(file.path)) return undefined;
  const old = linesOf(file.text);
  const blocks = changedBlocks(old, linesOf(text));
  const offsets = [0];
  for (const line of old) offsets.push((offsets.at(-1) ?? 0) + line.length);
  const spanOf = (index: number): Span => ({ start: offsets[index] ?? 0, end: offsets[index + 1] ?? file.text.length });
  const secrets = blocks.flatMap(({ start, end }) => {
    const within = {
      start: Math.max(0, spanOf(Math.max(0, start - 2 * CONTEXT)).start - LOOK_AROUND),
      end: spanOf(end + 2 * CONTEXT).end + LOOK_AROUND,
    };
    return secretRanges(file, within, objects, gate);
  });
  const isPrintable = (line: string): boolean => printable(line) === line.replace(/\r(?=\n$)/, "");
  const isSafe = (index: number): boolean => {
    const { start, end } = spanOf(index);
    return isPrintable(old[index] ?? "") && !secrets.some((secret) => secret.start < end && secret.end > start);
  };
  const allSafe = (from: number, to: number): boolean =>
    Array.from({ length: to - from }, (_, index) => from + index).every(isSafe);
  if (
    blocks.some(
      ({ start, end, added }) =>
        !allSafe(start, end) || !added.every(isPrintable) || gate.secretSpans(added.join("")).length > 0,
    )
  ) {
    return undefined;
  }

  const hunks: Block[][] = [];
  for (const block of blocks) {
    const previous = hunks.at(-1)?.at(-1);
    if (previous && block.start - previous.end <= 2 * CONTEXT && allSafe(previous.end, block.start))
      hunks.at(-1)?.push(block);
    else hunks.push([block]);
  }

  // Context stays inside its document: the next one may be a Secret that could not be read.
  const isSeparator = (index: number): boolean => /^(?:---|\.\.\.)\s*$/.test(old[index] ?? "");
  const withBom = (line: string, isFirst: boolean): string => (isFirst && file.bom ? `\ufeff${line}` : line);
  const suffix = file.path.includes(" ") ? "\t" : "";
  let diff = `--- ${file.text === "" ? "/dev/null" : `a/${file.path}${suffix}`}\n+++ b/${file.path}${suffix}\n`;
  let shift = 0;
  for (const hunk of hunks) {
    const [first, last] = [hunk[0]?.start ?? 0, hunk.at(-1)?.end ?? 0];
    let [from, to] = [first, last];
    while (
      from > 0 &&
      first - from < CONTEXT &&
      isSafe(from - 1) &&
      (!faultyLines.has(from) || (from === first && first === old.length)) &&
      (from === first || !isSeparator(from))
    )
      from--;
    while (
      to < old.length &&
      to - last < CONTEXT &&
      isSafe(to) &&
      (to === last || (!isSeparator(to - 1) && !faultyLines.has(to + 1)))
    )
      to++;
    // To git, a hunk with no line after it stands at the end of the file.
    if ((to === last && to < old.length) || (to === from && old.length > 0)) return undefined;
    const rows: string[] = [];
    let position = from;
    for (const { start, end, added } of [...hunk, { start: to, end: to, added: [] }]) {
      for (; position < end; position++)
        rows.push((position < start ? " " : "-") + withBom(old[position] ?? "", position === 0));
      rows.push(...added.map((line, index) => `+${withBom(line, start === 0 && index === 0)}`));
    }
    const newCount = rows.filter((row) => !row.startsWith("-")).length;
    diff += `@@ -${to === from ? from : from + 1},${to - from} +${from + 1 + shift},${newCount} @@\n`;
    diff += rows.map((row) => (row.endsWith("\n") ? row : `${row}\n\\ No newline at end of file\n`)).join("");
    shift += newCount - (to - from);
  }
  return hunks.length > 0 ? diff : undefined;
}

function changedBlocks(old: string[], changed: string[]): Block[] {
  const blocks: Block[] = [];
  let position = 0;
  for (const part of diffArrays(old, changed)) {
    const start = position;
    if (!part.added) position += part.value.length;
    if (!part.added && !part.removed) continue;
    const open = blocks.at(-1)?.end === start ? blocks.pop() : undefined;
    blocks.push({
      start: open?.start ?? start,
      end: position,
      added: [...(open?.added ?? []), ...(part.added ? part.value : [])],
    });
  }
  return blocks;
}
