import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import type { Gate } from "../../model/gate.ts";
import type { SourceFile } from "../../model/origin.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { differenceOf } from "../../model/text-difference.ts";
import { HIDDEN_TEXT } from "../../model/value.ts";
import { type Block, changedLines, editedSpan, type Line } from "./changed-lines.ts";

const LONGEST_EDIT = 1000;
const WORD_CHARACTER = /[\w.-]/;

/** The words of one line that change. `start` counts from the start of the line. */
interface Replacement {
  readonly start: number;
  readonly from: string;
  readonly to: string;
}

/** A change that no diff can show safely: `web.yaml, line 12: pasword → password`. */
export function editAlone(change: FileChange, gate: Gate): string {
  const { old, blocks } = changedLines(change);
  return blocks.map((block) => `${change.file.path}, ${describe(block, old, change.file, gate)}`).join("\n");
}

/**
 * The same change as a command that quotes only the words that change: `sed -e '12s/pasword/password/'`. Undefined
 * when lines are added or dropped, or when those words may be secret.
 */
export function sedCommand(change: FileChange, gate: Gate): string | undefined {
  const { file } = change;
  const { old, blocks } = changedLines(change);
  if (!file.patchable || blocks.some(({ start, end, added }) => added.length !== end - start)) return undefined;
  const scripts = blocks.flatMap(({ start, added }) =>
    added.flatMap((text, offset) => {
      const line = old[start + offset];
      const substitutions = line && substitutionsFor(line, text, file, gate);
      return substitutions?.map((substitution) => `-e ${shellQuote(`${start + offset + 1}s${substitution}`)}`);
    }),
  );
  if (scripts.includes(undefined)) return undefined;
  // GNU's and BSD's sed agree on -i only with a suffix for the backup.
  const path = shellQuote(`./${file.path}`);
  return `sed -i.kt-old ${scripts.join(" ")} ${path} && rm ${path}.kt-old`;
}

/** A new indent is made apart from new words, so that it needs to quote nothing of the line. */
function substitutionsFor(line: Line, text: string, file: SourceFile, gate: Gate): string[] | undefined {
  const [oldIndent = "", newIndent = ""] = [line.text, text].map((each) => /^[ \t]*/.exec(each)?.[0]);
  const indenting = oldIndent === newIndent ? [] : [`/^${oldIndent}/${newIndent}/`];
  const reworded = oldIndent + text.slice(newIndent.length);
  if (reworded === line.text) return indenting;
  const { start = -1, from = "", to = "" } = showableReplacement(line, reworded, file, gate) ?? {};
  if (from === "" || line.text.indexOf(from) !== start || /[\r\n]/.test(from + to)) return undefined;
  if (gate.secretSpans(to).length > 0) return undefined;
  return [`/${from.replace(/[$*./[\\^]/g, "\\$&")}/${to.replace(/[&/\\]/g, "\\$&")}/`, ...indenting];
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
    const values = hidden.map(({ start, end }) => file.text.slice(start, end).trim());
    const masked = withoutValues(added, values);
    return masked && masked.length <= LONGEST_EDIT
      ? `${place}, replace with:\n${gate.foreign(masked.trimEnd())}`
      : place;
  }

  const replacement = showableReplacement(first, added, file, gate);
  if (!replacement) return place;
  const { start, from, to } = replacement;
  if (from === "") return `${place}, column ${start + 1}: add ${gate.foreign(to)}`;
  return to === "" ? `${place}: remove ${gate.foreign(from)}` : `${place}: ${gate.foreign(from)} → ${gate.foreign(to)}`;
}

/** The line's other values are not shown, so only those that the edit reaches stand in the way. */
function showableReplacement(line: Line, added: string, file: SourceFile, gate: Gate): Replacement | undefined {
  const { start, end } = wholeWords(line.text, differenceOf(line.text, added).span);
  const [from, to] = [line.text.slice(start, end), added.slice(start, added.length - (line.text.length - end))];
  if (from.length + to.length > LONGEST_EDIT) return undefined;
  const edited = editedSpan({ start: 0, end: 1, added: [added] }, 0, line);
  const hidden = gate.hiddenInLine(file, near(line, line.start + start), edited);
  const reachesHidden = hidden.some((span) => span.start < line.start + end && span.end > line.start + start);
  return reachesHidden ? undefined : { start, from, to };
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
