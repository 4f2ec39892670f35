import { posix } from "node:path";
import { type Box, diagramOf, type Framing, type Wire } from "../../../model/diagram/diagram.ts";
import { cellsIn, shortened, wrappedAtSteps } from "../../../model/diagram/labels.ts";
import { layersOf } from "../../../model/diagram/layers.ts";
import { layOut, type Point, type Port } from "../../../model/diagram/layout.ts";
import type { Row } from "../../../model/diagram/rows.ts";
import type { Gate } from "../../../model/gate.ts";
import { type Graph, isFaulty, objectIdOf } from "../../../model/graph.ts";
import { groupBy } from "../../../model/multimap.ts";
import { type Remark, readerCount, uptakesOf } from "./remarks.ts";
import { type Demand, widthsFor } from "./widths.ts";

/** A row with its words, which have passed the gate. */
interface WordedRow extends Row {
  readonly remark: Remark | undefined;
  /** A remark that must not be left out goes under the row where it does not fit beside it. */
  readonly isVital: boolean;
  readonly indent: number;
}

export interface PlacedRow extends WordedRow {
  readonly box: string;
  readonly layer: number;
  /** Counted from the box's top border. */
  readonly line: number;
  readonly y: number;
  /** The remark, where it stands under the row. */
  readonly below: readonly string[];
}

export interface PlacedBox extends Omit<Box, "rows">, Point {
  readonly width: number;
  readonly height: number;
  readonly rows: readonly PlacedRow[];
}

/** Where everything stands, in cells. The keys and the mouse go by this, and the component draws it. */
export interface Picture {
  readonly boxes: readonly PlacedBox[];
  readonly rows: ReadonlyMap<string, PlacedRow>;
  readonly wires: readonly (Wire & { readonly route: readonly Point[] })[];
  readonly width: number;
  readonly height: number;
}

/** Two borders, the pointer, and a status's symbol with its space. */
const ROW_MARGIN = 5;
const TITLE_MARGIN = 4;
const LINES_BELOW = 3;
const USUAL_GAP = 4;
const LONGEST_WORD = 26;
const LONGEST_TEXT = 300;

function worded(graph: Graph, boxes: readonly Box[], { centre }: Framing, gate: Gate): Map<string, WordedRow[]> {
  const shown = (text: string): string => gate.text(text).slice(0, LONGEST_TEXT).replace(/\s+/g, " ");
  const uptakes = uptakesOf(graph, centre);
  const wordedRow = (row: Row, index: number, [head]: readonly Row[]): WordedRow => {
    const [link] = row.links;
    // Under an object that is not written, each key would say so again.
    const isNews = index === 0 || row.detail !== head?.detail;
    const said: Remark | undefined =
      row.detail && isNews ? { text: row.detail, tone: row.status === "broken" ? "error" : "dim" } : undefined;
    const remark =
      said ??
      (link?.kind === "key" ? readerCount(graph, link) : row.links.flatMap(({ id }) => uptakes.get(id) ?? [])[0]);
    const isVital =
      remark?.tone === "warning" ||
      (centre?.kind === "key" && link?.kind !== "key" && remark !== undefined) ||
      (said !== undefined && (row.status === "broken" || index === 0 || link?.kind !== "key"));
    return {
      ...row,
      label: shown(row.label),
      remark: remark && { ...remark, text: shown(remark.text) },
      isVital,
      indent: Math.min(index, 1),
    };
  };
  return new Map(boxes.map(({ id, rows }) => [id, rows.map(wordedRow)]));
}

const nameWidth = ({ label, indent }: WordedRow): number => ROW_MARGIN + indent + cellsIn(label);
const fullWidth = (row: WordedRow): number => nameWidth(row) + (row.remark ? 2 + cellsIn(row.remark.text) : 0);

type FittedRow = Omit<PlacedRow, "y">;

function fitted(box: string, layer: number, rows: readonly WordedRow[], width: number): FittedRow[] {
  let line = 1;
  return rows.map((row) => {
    const room = width - ROW_MARGIN - row.indent;
    // A path gives up its folders before its remark takes a line.
    const spare = room - 2 - cellsIn(row.remark?.text ?? "");
    const isPathCut = row.isVital && row.links[0]?.kind === "file" && cellsIn(posix.basename(row.label)) + 2 <= spare;
    const isBeside = isPathCut || fullWidth(row) <= width;
    const lines = !isBeside && row.isVital && row.remark ? wrappedAtSteps(row.remark.text, room) : [];
    const below = lines
      .slice(0, LINES_BELOW)
      .map((text, index) => (index === LINES_BELOW - 1 && lines.length > LINES_BELOW ? `${text}…` : text));
    const remark = isBeside || below.length > 0 ? row.remark : undefined;
    const placed = { ...row, label: shortened(row, isPathCut ? spare : room), remark, below, box, layer, line };
    line += 1 + below.length;
    return placed;
  });
}

/** Lays the graph out to fit a width, if it can with names that are still worth reading. */
export function pictureOf(graph: Graph, framing: Framing, gate: Gate, room: number): Picture {
  const diagram = diagramOf(graph, framing);
  const boxes = diagram.boxes.map((box) => ({ ...box, title: gate.text(box.title).replace(/\s+/g, " ") }));
  const words = worded(graph, boxes, framing, gate);
  const boxOf = new Map(boxes.flatMap(({ id, rows }) => rows.map((row) => [row.id, id] as const)));
  const wires = diagram.wires.filter(({ from, to }) => boxOf.has(from) && boxOf.has(to));
  const layers = layersOf(
    boxes.map(({ id }) => id),
    wires.map(({ from, to }) => [boxOf.get(from) ?? "", boxOf.get(to) ?? ""]),
  );
  const layerOf = ({ id }: Box): number => layers.get(id) ?? 0;
  const demands = [...groupBy(boxes, layerOf)]
    .sort(([a], [b]) => a - b)
    .map(([, alike]): Demand => {
      const rows = alike.flatMap(({ id }) => words.get(id) ?? []);
      const statuses = rows.flatMap(({ links: [link], remark }) => (link?.kind === "pod" && remark ? remark.text : []));
      const least = Math.max(
        ...alike.map(({ title }) => TITLE_MARGIN + Math.min(LONGEST_WORD, cellsIn(title))),
        ...statuses.map((word) => ROW_MARGIN + 1 + Math.min(LONGEST_WORD, cellsIn(word))),
      );
      const names = Math.max(
        least,
        ...alike.map(({ title }) => TITLE_MARGIN + cellsIn(title)),
        ...rows.map(nameWidth),
        ...rows.map(({ isVital, remark }) =>
          isVital && remark ? ROW_MARGIN + 1 + Math.min(LONGEST_WORD, cellsIn(remark.text)) : 0,
        ),
      );
      const matters =
        rows.some(isFaulty) || alike.some(({ id }) => id === (framing.centre && objectIdOf(framing.centre)));
      return { least, names, all: Math.max(names, ...rows.map(fullWidth)), matters };
    });

  const attempt = (gaps: number): Picture & { gaps: number } => {
    const widths = widthsFor(demands, room - gaps);
    const shapes = boxes.map((box) => {
      const [layer, width] = [layerOf(box), widths[layerOf(box)] ?? 0];
      const rows = fitted(box.id, layer, words.get(box.id) ?? [], width);
      return { ...box, layer, width, rows, height: rows.reduce((sum, { below }) => sum + 1 + below.length, 2) };
    });
    const ports = new Map<string, Port>(shapes.flatMap(({ rows }) => rows.map((row) => [row.id, row] as const)));
    const portOf = (id: string): Port => ports.get(id) ?? { box: id, line: 1 };
    const connections = wires.map(({ from, to }) => ({ from: portOf(from), to: portOf(to) }));
    const layout = layOut(shapes, connections);
    const placed = shapes.map((shape): PlacedBox => {
      const { x, y } = layout.places.get(shape.id) ?? { x: 0, y: 0 };
      return { ...shape, x, y, rows: shape.rows.map((row) => ({ ...row, y: y + row.line })) };
    });
    return {
      boxes: placed,
      rows: new Map(placed.flatMap(({ rows }) => rows.map((row) => [row.id, row] as const))),
      wires: wires.map((wire, index) => ({ ...wire, route: layout.routes[index] ?? [] })),
      width: layout.width,
      height: layout.height,
      gaps: layout.width - widths.reduce((sum, width) => sum + width, 0),
    };
  };
  // How wide the gaps are is known only once the edges are routed.
  let gaps = USUAL_GAP * Math.max(0, demands.length - 1);
  let picture = attempt(gaps);
  for (let tries = 0; tries < 2 && (tries === 0 ? picture.gaps !== gaps : picture.gaps > gaps); tries++) {
    gaps = picture.gaps;
    picture = attempt(gaps);
  }
  return picture;
}
