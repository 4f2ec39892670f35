import type { Span } from "../../../model/field-path.ts";
import type { Template } from "../syntax/parse.ts";
import { type Advice, advise, insertion, repair } from "./advice.ts";

/** How much of an action is searched for its end. */
const LONGEST_ACTION = 5000;

/**
 * Where the action around a fault lacks its end, Go complains of whatever text comes next. This finds that case, and
 * an action inside another.
 */
export function adviseOnUnclosed({ source, dialect, actions }: Template, fault: Span): Advice | undefined {
  const { left, right } = dialect;
  const previousEnd = actions.findLast(({ end }) => end <= fault.start)?.end ?? 0;
  const opening = new RegExp(`${left.replace(/\W/g, "\\$&")}(?!(?:-\\s)?/\\*)`, "g");
  opening.lastIndex = previousEnd;
  const start = opening.exec(source)?.index;
  if (start === undefined || start > fault.start) return undefined;
  const inside = start + left.length;
  const written = source.slice(inside, inside + LONGEST_ACTION);
  const text = written.replace(/"(?:[^"\\\n}]|\\.)*"|`[^`]*`/g, (literal) => "_".repeat(literal.length));
  const [close, reopen] = [text.indexOf(right), text.indexOf(left)];
  if (close >= 0 && (reopen < 0 || close < reopen)) return undefined;
  const before = text.slice(0, reopen < 0 ? undefined : reopen);
  const half = before.indexOf(right.slice(-1));
  if (half >= 0) {
    const explanation = `The action is not closed: it ends with ${right.slice(-1)} in place of ${right}.`;
    const spaced = /^\}\s\}/.test(before.slice(half)) ? 3 : 1;
    return advise(
      explanation,
      repair(`Close the action with ${right}`, { start: inside + half, end: inside + half + spaced }, right),
    );
  }
  const afterInner = text.slice(close + right.length).split(left)[0] ?? "";
  if (reopen >= 0 && close > reopen && afterInner.includes(right)) {
    const inner = written.slice(reopen + left.length, close).trim();
    const span = { start: inside + reopen, end: inside + close + right.length };
    return advise(
      "Actions do not nest. Inside one, group with parentheses.",
      repair("Use parentheses", span, `(${inner})`),
    );
  }
  const line = (before.split("\n")[0] ?? "").trimEnd();
  const closing = insertion(
    `Close the action with ${right}`,
    inside + line.length,
    (line.startsWith(" ") ? " " : "") + right,
  );
  return advise(`The action is not closed: its ${left} has no ${right}.`, line.trim() !== "" && closing);
}
