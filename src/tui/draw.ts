import { hintLine, statusBars } from "./bars.ts";
import { bar, type Row, type Size } from "./frame.ts";
import { hintsOf } from "./keys/key-map.ts";
import { contextOf, type Screen, topView } from "./screen.ts";
import { paragraph } from "./text/line.ts";

const SMALLEST: Size = { width: 40, height: 14 };

/** The whole screen, one row for each row of the terminal. */
export function drawScreen(screen: Screen): Row[] {
  const { width, height } = screen.size;
  if (width < SMALLEST.width || height < SMALLEST.height) {
    const plea = paragraph(`kt doctor needs ${SMALLEST.width}×${SMALLEST.height} or more. q quits.`, "plain", width);
    return plea.slice(0, height).map((line) => bar(line, width));
  }
  const { above, below } = statusBars(screen);
  const context = contextOf(screen);
  const view = topView(screen);
  const body = view.type.draw(view.state, context).slice(0, context.size.height);
  const bars = [...below, hintLine(hintsOf(view, context), width)];
  return [...above.map((line) => bar(line, width)), ...body, ...bars.map((line) => bar(line, width))];
}
