import type { ReactNode } from "react";
import type { Point } from "../../../src/model/diagram/layout.ts";
import type { LinkStatus } from "../../../src/model/graph.ts";
import type { Tone } from "../../../src/tui/status.ts";
import type { Size } from "../../../src/tui/view.ts";
import type { Picture } from "../../../src/tui/views/graph/picture.ts";
import { Line, Text } from "../../shared/text.tsx";

type Wire = Picture["wires"][number];

const [UP, RIGHT, DOWN, LEFT] = [1, 2, 4, 8];
/** By the sum of the sides that a line leaves a cell through. */
const SOLID = " │─└││┌├─┘─┴┐┤┬┼";
const DASHED = " ┆┄└┆┆┌├┄┘┄┴┐┤┬┼";

const TONE_OF: Record<LinkStatus, Tone> = { ok: "dim", unknown: "dim", effect: "warning", broken: "error" };

interface Cell {
  sides: number;
  /** Some edge turns here. Otherwise two lines that meet only cross. */
  isJoint: boolean;
  isDashed: boolean;
  tone: Tone;
  arrow?: string;
}

/** Faulty edges are drawn over sound ones, and the selected row's over both. */
function cellsOf(
  wires: readonly Wire[],
  selected: string | undefined,
  origin: Point,
  size: Size,
): (Cell | undefined)[][] {
  const lines = Array.from({ length: size.height }, () => new Array<Cell | undefined>(size.width).fill(undefined));
  const isSelected = ({ from, to }: Wire): boolean => from === selected || to === selected;
  const rank = (wire: Wire): number =>
    (isSelected(wire) ? 4 : 0) + ["ok", "unknown", "effect", "broken"].indexOf(wire.status);
  for (const wire of wires.toSorted((a, b) => rank(a) - rank(b))) {
    const tone = isSelected(wire) && wire.status !== "broken" ? "accent" : TONE_OF[wire.status];
    const isDashed = wire.status === "broken" || wire.status === "unknown";
    const steps = stepsOf(wire.route);
    // The first and the last cell are the boxes' borders.
    for (let index = 1; index < steps.length - 1; index++) {
      const [before, here, after] = steps.slice(index - 1, index + 2) as [Point, Point, Point];
      const [line, x] = [lines[here.y - origin.y], here.x - origin.x];
      if (!line || x < 0 || x >= size.width) continue;
      const sides = sideOf(here, before) | sideOf(here, after);
      const old = line[x];
      const isJoint = old?.isJoint === true || (sides !== (UP | DOWN) && sides !== (LEFT | RIGHT));
      const arrow = index === steps.length - 2 ? (after.x > here.x ? "▶" : "◀") : old?.arrow;
      line[x] = { sides: sides | (old?.sides ?? 0), isJoint, isDashed, tone, arrow };
    }
  }
  return lines;
}

function stepsOf(route: readonly Point[]): Point[] {
  const steps = route.slice(0, 1);
  for (const corner of route)
    for (let last = steps.at(-1); last && (last.x !== corner.x || last.y !== corner.y); last = steps.at(-1))
      steps.push({ x: last.x + Math.sign(corner.x - last.x), y: last.y + Math.sign(corner.y - last.y) });
  return steps;
}

function sideOf(cell: Point, neighbour: Point): number {
  if (neighbour.x === cell.x) return neighbour.y < cell.y ? UP : DOWN;
  return neighbour.x < cell.x ? LEFT : RIGHT;
}

function glyphOf({ sides, isJoint, isDashed, arrow }: Cell): string {
  const shown = sides === (UP | RIGHT | DOWN | LEFT) && !isJoint ? UP | DOWN : sides;
  return arrow ?? (isDashed ? DASHED : SOLID).charAt(shown);
}

interface WiresProps {
  readonly wires: readonly Wire[];
  readonly selected: string | undefined;
  /** The cell of the picture at the window's top left corner. */
  readonly origin: Point;
  readonly size: Size;
}

/** The edges in sight, as the lines that the boxes are laid over. A broken edge is dashed. */
export function Wires({ wires, selected, origin, size }: WiresProps): ReactNode {
  return cellsOf(wires, selected, origin, size).map((cells, y) => {
    const runs: { x: number; tone: Tone; text: string }[] = [];
    for (const [x, cell] of cells.slice(0, cells.findLastIndex(Boolean) + 1).entries()) {
      const last = runs.at(-1);
      if (last && (!cell || cell.tone === last.tone)) last.text += cell ? glyphOf(cell) : " ";
      else runs.push({ x, tone: cell?.tone ?? "plain", text: cell ? glyphOf(cell) : " " });
    }
    return (
      <Line key={y}>
        {runs.length === 0
          ? " "
          : runs.map(({ x, tone, text }) => (
              <Text key={x} tone={tone}>
                {text}
              </Text>
            ))}
      </Line>
    );
  });
}
