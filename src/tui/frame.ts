import { clip, type Line, lineWidth, styled } from "./text/line.ts";

/** One row of one pane, or a bar that spans the screen. Every line in it fits its place. */
export type Slice =
  | { readonly type: "bar"; readonly width: number; readonly line: Line }
  | { readonly type: "body"; readonly width: number; readonly line: Line }
  | { readonly type: "top" | "bottom"; readonly width: number; readonly left: Line; readonly right: Line };

export type Row = readonly Slice[];

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The visible part of something longer. */
export interface Excerpt {
  readonly lines: readonly Line[];
  readonly moreAbove?: boolean;
  readonly moreBelow?: boolean;
}

export interface Pane extends Excerpt {
  readonly title: Line;
  /** Stands at the right end of the top border. */
  readonly corner?: Line;
}

/** The room inside a pane's border and margin. */
export function inside({ width, height }: Size): Size {
  return { width: width - 4, height: Math.max(0, height - 2) };
}

/** Below this width, panes are stacked and not set side by side. */
export function isWide({ width }: Size): boolean {
  return width >= 110;
}

export function bar(line: Line, width: number): Row {
  return [{ type: "bar", width, line: clip(line, width) }];
}

export function pane(size: Size, { title, corner = [], lines, moreAbove, moreBelow }: Pane): Row[] {
  const { width } = size;
  const room = inside(size);
  const right = lineWidth(corner) > 0 ? clip(corner, Math.floor(room.width / 2)) : [];
  const left = clip(title, room.width - lineWidth(right) - (right.length > 0 ? 3 : 0));
  const arrows = `${moreAbove ? "↑" : ""}${moreBelow || lines.length > room.height ? "↓" : ""}`;
  const body = Array.from({ length: room.height }, (_, index): Row => {
    return [{ type: "body", width, line: clip(lines[index] ?? [], room.width) }];
  });
  const more = arrows ? [styled(`${arrows} more`, "dim")] : [];
  return [[{ type: "top", width, left, right }], ...body, [{ type: "bottom", width, left: [], right: more }]];
}

export function beside(left: readonly Row[], right: readonly Row[]): Row[] {
  return left.map((row, index) => [...row, ...(right[index] ?? [])]);
}

/**
 * The items around the cursor, which is kept near the middle. Only those in sight are drawn, so a list may be huge.
 * `draw` gives an item's lines, and undefined past the end.
 */
export function around(cursor: number, height: number, draw: (index: number) => readonly Line[] | undefined): Excerpt {
  const own = draw(cursor) ?? [];
  const room = Math.max(0, height - own.length);
  const after: Line[] = [];
  for (let index = cursor + 1; after.length <= room; index++) {
    const lines = draw(index);
    if (!lines) break;
    after.push(...lines);
  }
  const before: Line[] = [];
  for (let index = cursor - 1; index >= 0 && before.length <= room; index--) before.unshift(...(draw(index) ?? []));
  const above = Math.min(before.length, Math.max(Math.ceil(room / 2), room - after.length));
  return {
    lines: [...before.slice(before.length - above), ...own, ...after].slice(0, height),
    moreAbove: before.length > above,
    moreBelow: above + own.length + after.length > height,
  };
}

/** `around`, for the items of an array. */
export function aroundItem<T>(
  items: readonly T[],
  cursor: number,
  height: number,
  draw: (item: T, selected: boolean, index: number) => readonly Line[],
): Excerpt {
  return around(cursor, height, (index) => {
    const item = items[index];
    return item === undefined ? undefined : draw(item, index === cursor, index);
  });
}

export function lastScroll(lines: readonly Line[], height: number): number {
  return Math.max(0, lines.length - height);
}

export function scrolled(lines: readonly Line[], scroll: number, height: number): Excerpt {
  const top = Math.max(0, Math.min(scroll, lastScroll(lines, height)));
  return { lines: lines.slice(top, top + height), moreAbove: top > 0, moreBelow: top + height < lines.length };
}
