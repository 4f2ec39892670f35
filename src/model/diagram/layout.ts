import { connectedGroups, getOrAdd } from "../collections.ts";
import { groupBy } from "../multimap.ts";
import { type Crossing, tracksFor } from "./tracks.ts";

// A layered layout on a grid of character cells. The libraries for this either cannot attach an edge to a row of a
// box, or place things at fractions that would merge two lines when rounded to cells.

/** A cell, counted from the top left corner. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Shape {
  readonly id: string;
  readonly layer: number;
  readonly width: number;
  readonly height: number;
}

/** Where an edge attaches: a box, and a line counted from its top border. */
export interface Port {
  readonly box: string;
  readonly line: number;
}

export interface Connection {
  readonly from: Port;
  readonly to: Port;
}

export interface Layout {
  /** Each box's top left corner. */
  readonly places: ReadonlyMap<string, Point>;
  /** For each connection, its corners from the border of one box to the border of the other. */
  readonly routes: readonly (readonly Point[])[];
  readonly width: number;
  readonly height: number;
}

/** A box, or one line that is kept free for the edges that pass through a layer. */
interface Slot {
  readonly id: string;
  readonly layer: number;
  readonly height: number;
  readonly hops: Record<"left" | "right", Hop[]>;
  y: number;
}

/** An edge's way from one layer to the next. */
interface Hop {
  readonly left: End;
  readonly right: End;
}

interface End {
  readonly slot: Slot;
  readonly line: number;
}

const SWEEPS = 4;
/** A cell after the box, one before the arrow, and the arrow. */
const LEAST_GAP = 3;
const MOST_NUDGES = 4;

const yOf = ({ slot, line }: End): number => slot.y + line;
const slotOf = (id: string, layer: number, height: number): Slot => ({
  id,
  layer,
  height,
  hops: { left: [], right: [] },
  y: 0,
});

/** Boxes of one layer share a column, and must be equally wide. Groups that no edge joins stand one below the other. */
export function layOut(shapes: readonly Shape[], connections: readonly Connection[]): Layout {
  const slots = new Map(shapes.map(({ id, layer, height }) => [id, slotOf(id, layer, height)]));
  const ways = connections.map((connection) => hopsFor(connection, slots));
  let top = 0;
  for (const group of joinedGroups([...slots.values()])) {
    const columns = [...groupBy(group, ({ layer }) => layer)].sort(([a], [b]) => a - b).map(([, column]) => column);
    untangle(columns);
    straighten(columns);
    separateSwaps(columns);
    const shift = top - Math.min(...group.map(({ y }) => y));
    for (const slot of group) slot.y += shift;
    top = Math.max(...group.map(({ y, height }) => y + height));
  }

  const lefts: number[] = [];
  const widths: number[] = [];
  const turns = new Map<Hop, number>();
  const byLayer = groupBy(slots.values(), ({ layer }) => layer);
  let x = 0;
  for (let layer = 0; layer <= Math.max(-1, ...byLayer.keys()); layer++) {
    const width = Math.max(0, ...shapes.filter((shape) => shape.layer === layer).map((shape) => shape.width));
    const hops = (byLayer.get(layer) ?? []).flatMap((slot) => slot.hops.right);
    const { tracks, count } = tracksFor(hops.map(crossingOf));
    for (const [index, hop] of hops.entries()) turns.set(hop, x + width + 1 + (tracks[index] ?? 0));
    lefts.push(x);
    widths.push(width);
    x += width + (byLayer.has(layer + 1) ? Math.max(LEAST_GAP, count + 2) : 0);
  }

  const routes = ways.map(({ hops, isBackwards }) => {
    const points = hops.flatMap((hop): Point[] => {
      const { layer } = hop.left.slot;
      const [from, to, turn] = [yOf(hop.left), yOf(hop.right), turns.get(hop) ?? 0];
      const corners = from === to ? [] : [from, to].map((y) => ({ x: turn, y }));
      return [
        { x: (lefts[layer] ?? 0) + (widths[layer] ?? 0) - 1, y: from },
        ...corners,
        { x: lefts[layer + 1] ?? 0, y: to },
      ];
    });
    return isBackwards ? points.reverse() : points;
  });
  const places = new Map(shapes.map(({ id, layer }) => [id, { x: lefts[layer] ?? 0, y: slots.get(id)?.y ?? 0 }]));
  return { places, routes, width: x, height: top };
}

function crossingOf({ left, right }: Hop): Crossing {
  return { from: yOf(left), to: yOf(right) };
}

/** Cuts an edge at each layer that it passes. The edges from one row share their free lines. */
function hopsFor({ from, to }: Connection, slots: Map<string, Slot>): { hops: Hop[]; isBackwards: boolean } {
  const [source, sink] = [slots.get(from.box), slots.get(to.box)];
  if (!source || !sink || source.layer === sink.layer) return { hops: [], isBackwards: false };
  const isBackwards = source.layer > sink.layer;
  const ends = [
    { slot: source, line: from.line },
    { slot: sink, line: to.line },
  ] as const;
  const [first, last] = isBackwards ? [ends[1], ends[0]] : ends;
  const hops: Hop[] = [];
  for (let left: End = first; left !== last; ) {
    const layer = left.slot.layer + 1;
    const id = `${first.slot.id}\n${first.line} ${isBackwards} ${layer}`;
    const lane = layer < last.slot.layer ? getOrAdd(slots, id, () => slotOf(id, layer, 1)) : undefined;
    const right: End = lane ? { slot: lane, line: 0 } : last;
    const known = lane?.hops.left[0];
    const hop = known ?? { left, right };
    if (!known) {
      left.slot.hops.right.push(hop);
      right.slot.hops.left.push(hop);
    }
    hops.push(hop);
    left = right;
  }
  return { hops, isBackwards };
}

function joinedGroups(slots: readonly Slot[]): Slot[][] {
  const rank = new Map(slots.map((slot, index) => [slot, index]));
  const neighbours = ({ hops }: Slot): Slot[] =>
    [...hops.left, ...hops.right].flatMap(({ left, right }) => [left.slot, right.slot]);
  return connectedGroups(slots, neighbours).map((group) =>
    group.sort((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0)),
  );
}

function stack(column: readonly Slot[]): void {
  let y = 0;
  for (const slot of column) {
    slot.y = y;
    y += slot.height;
  }
}

function crossingsIn(columns: readonly (readonly Slot[])[]): number {
  let count = 0;
  for (const column of columns) {
    const hops = column.flatMap((slot) => slot.hops.right.map(crossingOf));
    for (const a of hops) for (const b of hops) if (a.from < b.from && a.to > b.to) count++;
  }
  return count;
}

/** Sorts each column by where its neighbours are, back and forth, and keeps the order with the fewest crossings. */
function untangle(columns: Slot[][]): void {
  for (const column of columns) stack(column);
  let best = { crossings: crossingsIn(columns), order: columns.map((column) => [...column]) };
  for (let sweep = 0; sweep < SWEEPS && best.crossings > 0; sweep++) {
    const side = sweep % 2 === 0 ? "right" : "left";
    for (const column of side === "left" ? columns : columns.toReversed()) {
      const pull = new Map(column.map((slot) => [slot, mean(slot.hops[side].map((hop) => yOf(hop[side]))) ?? slot.y]));
      stack(column.sort((a, b) => (pull.get(a) ?? 0) - (pull.get(b) ?? 0)));
    }
    const crossings = crossingsIn(columns);
    if (crossings < best.crossings) best = { crossings, order: columns.map((column) => [...column]) };
  }
  columns.splice(0, columns.length, ...best.order);
  for (const column of columns) stack(column);
}

function mean(numbers: readonly number[]): number | undefined {
  return numbers.length > 0 ? numbers.reduce((sum, number) => sum + number, 0) / numbers.length : undefined;
}

function median(numbers: readonly number[]): number | undefined {
  return numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 1];
}

/** The tallest column stays packed. Outwards from it, each box moves to where most of its edges would run straight. */
function straighten(columns: readonly (readonly Slot[])[]): void {
  const heights = columns.map((column) => column.reduce((sum, { height }) => sum + height, 0));
  const height = Math.max(...heights);
  const tallest = heights.indexOf(height);
  for (const column of columns.slice(tallest + 1)) alignWith("left", column, height);
  for (const column of columns.slice(0, tallest).reverse()) alignWith("right", column, height);
}

/** Neighbours that want the same lines move as one run, to the middle of their wishes. No run leaves `height`. */
function alignWith(side: "left" | "right", column: readonly Slot[], height: number): void {
  const own = side === "left" ? "right" : "left";
  const runs: { slots: Slot[]; wishes: number[]; top: number }[] = [];
  let above = 0;
  const total = column.reduce((sum, slot) => sum + slot.height, 0);
  for (const slot of column) {
    // A wish is counted as the room that it leaves above the whole column, so a run's members can share one.
    const wish = median(slot.hops[side].map((hop) => yOf(hop[side]) - hop[own].line - above));
    let run = { slots: [slot], wishes: wish === undefined ? [] : [wish], top: wish ?? runs.at(-1)?.top ?? 0 };
    for (let last = runs.at(-1); last && last.top > run.top; last = runs.at(-1)) {
      runs.pop();
      const wishes = [...last.wishes, ...run.wishes];
      run = { slots: [...last.slots, ...run.slots], wishes, top: median(wishes) ?? 0 };
    }
    runs.push(run);
    above += slot.height;
  }
  stack(column);
  for (const { slots, top } of runs) for (const slot of slots) slot.y += Math.max(0, Math.min(height - total, top));
}

/** Two edges that swap lines would share a stretch of each. Moving the later columns down a line parts them. */
function separateSwaps(columns: readonly (readonly Slot[])[]): void {
  for (const [index, column] of columns.entries()) {
    const hops = column.flatMap((slot) => slot.hops.right);
    const later = columns.slice(index + 1).flat();
    const overlaps: number[] = [];
    while (overlaps.length <= MOST_NUDGES && overlaps.at(-1) !== 0) {
      const nudge = overlaps.length;
      overlaps.push(tracksFor(hops.map(crossingOf).map(({ from, to }) => ({ from, to: to + nudge }))).overlaps);
    }
    for (const slot of later) slot.y += overlaps.indexOf(Math.min(...overlaps));
  }
}
