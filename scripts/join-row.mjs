// Bundled into Ink by quick-start.mjs.
import sliceAnsi from "slice-ansi";
import stringWidth from "string-width";

const MOST_REMEMBERED = 500;
const RESET = "\u001b[0m";
const slices = new Map();

/** Cutting styled text is slow, and what gets cut is nearly always the same few borders. */
function slice({ x, text }, from, to) {
  const key = `${from - x} ${to - x} ${text}`;
  if (slices.size > MOST_REMEMBERED) slices.clear();
  if (!slices.has(key)) slices.set(key, sliceAnsi(text, from - x, to - x));
  return { x: from, end: from + stringWidth(slices.get(key)), text: slices.get(key) };
}

/** One row of the screen from texts and their columns. A later text covers an earlier one. */
export function joinRow(writes) {
  let pieces = [];
  for (const [x, text] of writes) {
    const end = x + stringWidth(text);
    if (end === x) continue;
    pieces = pieces.flatMap((piece) =>
      piece.end <= x || piece.x >= end
        ? piece
        : [
            ...(piece.x < x ? [slice(piece, piece.x, x)] : []),
            ...(piece.end > end ? [slice(piece, end, piece.end)] : []),
          ],
    );
    pieces.push({ x, end, text });
  }
  let [row, column] = ["", 0];
  for (const { x, end, text } of pieces.sort((a, b) => a.x - b.x)) {
    row += " ".repeat(Math.max(0, x - column)) + text + (text.includes("\u001b") ? RESET : "");
    column = end;
  }
  return row.trimEnd();
}
