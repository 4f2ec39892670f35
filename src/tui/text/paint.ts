import { printable } from "../../model/gate.ts";
import type { Line, Style } from "./line.ts";

// Only the terminal's own palette and no backgrounds, so that light and dark themes both stay readable.
const COLOURS: Partial<Record<Style, number>> = { error: 31, markedError: 31, ok: 32, warning: 33, accent: 36 };
const EFFECTS: Partial<Record<Style, readonly number[]>> = {
  dim: [2],
  bold: [1],
  warning: [1],
  selected: [7],
  marked: [1, 4],
  markedError: [1, 4],
};

export function wantsColour(env: NodeJS.ProcessEnv): boolean {
  return !env.NO_COLOR;
}

/** A line with its escape sequences. Any that the text itself holds are dropped, should it have missed the gate. */
export function paint(line: Line, colour: boolean): string {
  const parts = line.map(({ text, style }) => {
    const tint = colour ? COLOURS[style] : undefined;
    const codes = [...(EFFECTS[style] ?? []), ...(tint ? [tint] : [])];
    return codes.length === 0 || text === ""
      ? printable(text)
      : `\u001b[${codes.join(";")}m${printable(text)}\u001b[0m`;
  });
  return parts.join("");
}
