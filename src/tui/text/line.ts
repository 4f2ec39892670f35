import { charactersOf, textWidth } from "./width.ts";

export type Style =
  | "plain"
  | "dim"
  | "bold"
  | "error"
  | "warning"
  | "ok"
  | "accent"
  | "selected"
  /** The part of a text that a step or a search points at. */
  | "marked"
  | "markedError";

/** Text that has passed the gate, in one style. */
export interface Segment {
  readonly text: string;
  readonly style: Style;
}

export type Line = readonly Segment[];

export function styled(text: string, style: Style = "plain"): Segment {
  return { text: text.replaceAll("\t", "  "), style };
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, { text }) => sum + textWidth(text), 0);
}

export function spaces(count: number): Segment {
  return styled(" ".repeat(Math.max(0, count)));
}

interface Cell extends Segment {
  readonly width: number;
}

function* cellsOf(line: Line): Generator<Cell> {
  for (const { text, style } of line) {
    for (const character of charactersOf(text)) yield { text: character, style, width: textWidth(character) };
  }
}

function joinCells(cells: readonly Cell[]): Segment[] {
  const line: Segment[] = [];
  for (const { text, style } of cells) {
    const last = line.at(-1);
    if (last?.style === style) line[line.length - 1] = { text: last.text + text, style };
    else line.push({ text, style });
  }
  return line;
}

/** One row of at most this width, which ends in "…" when something was cut. */
export function clip(line: Line, width: number): Line {
  const flat = line.map(({ text, style }) => ({ text: text.slice(0, 16 * (width + 1)).replaceAll("\n", "↵"), style }));
  if (lineWidth(flat) <= width) return flat;
  if (width < 1) return [];
  const kept: Cell[] = [];
  let used = 0;
  for (const cell of cellsOf(flat)) {
    used += cell.width;
    if (used > width - 1) break;
    kept.push(cell);
  }
  return [...joinCells(kept), styled("…", "dim")];
}

export function pad(line: Line, width: number): Line {
  const clipped = clip(line, width);
  return [...clipped, spaces(width - lineWidth(clipped))];
}

/** One row with a part at each edge. The left part gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  if (right.length === 0) return clip(left, width);
  const room = width - lineWidth(right) - 2;
  return room < 1 ? clip(right, width) : [...pad(left, room), spaces(2), ...right];
}

/** The row as a selection bar. */
export function selectedRow(line: Line, width: number): Line {
  return pad(line, width).map(({ text }) => ({ text, style: "selected" }));
}

interface WrapOptions {
  /** What stands before the first row, and before the others (by default, as many spaces). */
  readonly first?: Line;
  readonly rest?: Line;
  /** The last row ends in "…" when there would be more. */
  readonly most?: number;
}

const BREAKS_AFTER = [" ,", "./"];

/** Breaks at line feeds, and else between words or the parts of a path, where that wastes little. No character is dropped. */
export function wrap(line: Line, width: number, options: WrapOptions = {}): Line[] {
  const { first = [], rest = [spaces(lineWidth(first))], most = Number.POSITIVE_INFINITY } = options;
  const rows: Line[] = [];
  let cells: Cell[] = [];
  let used = 0;
  let room = Math.max(2, width - lineWidth(first));
  const endRow = (count: number): void => {
    rows.push([...(rows.length === 0 ? first : rest), ...joinCells(cells.slice(0, count))]);
    cells = cells.slice(count);
    used = cells.reduce((sum, cell) => sum + cell.width, 0);
    room = Math.max(2, width - lineWidth(rest));
  };
  for (const cell of cellsOf(line)) {
    const breaks = cell.text === "\n";
    if (breaks || used + cell.width > room) {
      if (rows.length + 1 >= most) {
        endRow(cells.length);
        return [...rows.slice(0, -1), clip([...(rows.at(-1) ?? []), styled(" …", "dim")], width)];
      }
      const ends = BREAKS_AFTER.map((marks) => cells.findLastIndex(({ text }) => marks.includes(text)) + 1);
      endRow((breaks ? undefined : ends.find((end) => end >= room / 2)) ?? cells.length);
    }
    if (breaks) continue;
    cells.push(cell);
    used += cell.width;
  }
  endRow(cells.length);
  return rows;
}

/** A text in one style, wrapped. */
export function paragraph(text: string, style: Style, width: number, options?: WrapOptions): Line[] {
  return wrap([styled(text, style)], width, options);
}
