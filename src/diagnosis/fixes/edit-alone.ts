import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import type { Gate } from "../../model/gate.ts";
import type { SourceFile } from "../../model/origin.ts";
import { HIDDEN_TEXT } from "../../model/value.ts";
import { type Block, changedLines, differenceOf, editedSpan, type Line } from "./changed-lines.ts";

const LONGEST_EDIT = 1000;
const WORD_CHARACTER = /[\w.-]/;

/** A change that no diff can show safely: `web.yaml, line 12: pasword → password`. */
export function editAlone(change: FileChange, gate: Gate): string {
  const { old, blocks } = changedLines(change);
  return blocks.map((block) => `${change.file.path}, ${describe(block, old, change.file, gate)}`).join("\n");
}

function describe(block: Block, old: readonly Line[], file: SourceFile, gate: Gate): string {
  const removed = old.slice(block.start, block.end);
  const added = block.added.join("");
  const [first] = removed;
  if (!first) return `after line ${block.start}, add:\n${gate.foreign(added.trimEnd())}`;
  const place = removed.length === 1 ? `line ${block.end}` : `lines ${block.start + 1} to ${block.end}`;
  if (added === "") return `${place}: remove`;

  if (removed.length > 1 || block.added.length > 1) {
    const hidden = removed.flatMap((line) => gate.hiddenInLine(file, line));
    const masked = withoutValues(
      added,
      hidden.map(({ start, end }) => file.text.slice(start, end).trim()),
    );
    return masked && masked.length <= LONGEST_EDIT
      ? `${place}, replace with:\n${gate.foreign(masked.trimEnd())}`
      : place;
  }

  const { start, end } = wholeWords(first.text, differenceOf(first.text, added).span);
  const [from, to] = [first.text.slice(start, end), added.slice(start, added.length - (first.text.length - end))];
  if (from.length + to.length > LONGEST_EDIT) return place;
  // The line's other values are not shown, so only those that the edit reaches stand in the way.
  const hidden = gate.hiddenInLine(file, near(first, first.start + start), editedSpan(block, block.start, first));
  if (hidden.some((span) => span.start < first.start + end && span.end > first.start + start)) return place;
  if (from === "") return `${place}, column ${start + 1}: add ${gate.foreign(to)}`;
  return to === "" ? `${place}: remove ${gate.foreign(from)}` : `${place}: ${gate.foreign(from)} → ${gate.foreign(to)}`;
}

/** Undefined when one of them was rewritten on the way, and so cannot be found. */
function withoutValues(text: string, values: readonly string[]): string | undefined {
  if (!values.every((value) => text.includes(value))) return undefined;
  const longestFirst = values.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, value) => rest.replaceAll(value, HIDDEN_TEXT), text);
}

/** A dump can be one line of many megabytes. */
function near(line: Span, offset: number): Span {
  return { start: Math.max(line.start, offset - 2 * LONGEST_EDIT), end: Math.min(line.end, offset + 2 * LONGEST_EDIT) };
}

function wholeWords(text: string, { start, end }: Span): Span {
  while (WORD_CHARACTER.test(text.charAt(start - 1))) start--;
  while (WORD_CHARACTER.test(text.charAt(end))) end++;
  return { start, end };
}
