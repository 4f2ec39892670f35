import { Box } from "ink";
import { type ReactNode, useRef } from "react";
import { clamp } from "../../src/tui/keys/movement.ts";
import type { KeyResult } from "../../src/tui/view.ts";
import { Clickable } from "./mouse.tsx";
import { inside, type More, Pane, type PaneProps } from "./pane.tsx";

interface Extent {
  readonly count: number;
  readonly cursor: number;
  readonly height: number;
  /** How many rows an item takes, where that is not one. It is asked only about items near the cursor. */
  readonly rowsOf?: ((index: number) => number) | undefined;
}

/** The items in sight. */
export interface Window extends More {
  readonly indexes: readonly number[];
  readonly rows: number;
}

const ITEMS_KEPT_AROUND_CURSOR = 2;

/** Starts at `top` for as long as the cursor stays in sight there. Without one, the cursor is in the middle. */
export function windowOf({ count, cursor, height, rowsOf = () => 1 }: Extent, top?: number): Window {
  /** The first item that is in sight when the one at `last` ends this many rows down. */
  const reachingBack = (last: number, room: number): number => {
    let first = last;
    for (let used = rowsOf(last); first > 0 && used + rowsOf(first - 1) <= room; first--) used += rowsOf(first - 1);
    return first;
  };
  if (count === 0) return { indexes: [], rows: 0 };
  const at = clamp(cursor, count - 1);
  const margin = Math.min(ITEMS_KEPT_AROUND_CURSOR, Math.floor((height - rowsOf(at)) / 4));
  const wanted = top === undefined ? reachingBack(at, (height + rowsOf(at)) / 2) : Math.min(top, at - margin);
  const earliest = reachingBack(Math.min(at + Math.max(0, margin), count - 1), height);
  const latest = count - at > height ? at : Math.min(at, reachingBack(count - 1, height));
  const first = Math.min(latest, Math.max(wanted, earliest, 0));
  const indexes: number[] = [];
  let rows = 0;
  for (let index = first; index < count && rows < height; rows += rowsOf(index++)) indexes.push(index);
  const below = rows > height || first + indexes.length < count;
  return { indexes, rows: Math.min(rows, height), above: first > 0, below };
}

/** A window that holds still while the cursor moves inside it. */
export function useWindow(extent: Extent): Window {
  const top = useRef<number>(undefined);
  const window = windowOf(extent, top.current);
  top.current = window.indexes[0];
  return window;
}

interface ListProps<Item> {
  readonly items: Pick<readonly Item[], "at" | "length">;
  readonly cursor: number;
  /** What a click on an item does. A click on the selected one is enter. */
  readonly onPick?: ((index: number) => KeyResult<unknown>) | undefined;
  readonly children: (item: Item, selected: boolean, index: number) => ReactNode;
}

/** Draws only the items in sight, so a list may be huge. */
export function List<Item>(props: ListProps<Item> & { readonly window: Window }): ReactNode {
  const { items, cursor, window, onPick, children } = props;
  return (
    <Box flexDirection="column" height={window.rows} flexShrink={0} overflowY="hidden">
      {window.indexes.map((index) => {
        const item = items.at(index);
        const onClick = onPick && (() => (index === cursor ? { key: "enter" } : onPick(index)));
        return (
          <Clickable key={index} flexDirection="column" flexShrink={0} onClick={onClick}>
            {item !== undefined && children(item, index === cursor, index)}
          </Clickable>
        );
      })}
    </Box>
  );
}

interface ListPaneProps<Item> extends ListProps<Item>, Pick<PaneProps, "size" | "title" | "corner"> {
  readonly rowsOf?: (item: Item, index: number) => number;
  /** Stays above the items. */
  readonly heading?: ReactNode;
  readonly headingRows?: number;
  /** Stands in for the items when there are none. */
  readonly empty?: ReactNode;
}

export function ListPane<Item>(props: ListPaneProps<Item>): ReactNode {
  const { size, title, corner, rowsOf, heading, headingRows = heading ? 1 : 0, empty, ...list } = props;
  const { items, cursor } = list;
  const rowsAt = (index: number): number => {
    const item = items.at(index);
    return rowsOf && item !== undefined ? rowsOf(item, index) : 1;
  };
  const height = inside(size).height - headingRows;
  const window = useWindow({ count: items.length, cursor, height, rowsOf: rowsAt });
  return (
    <Pane size={size} title={title} corner={corner} more={window}>
      {heading}
      {items.length > 0 ? <List {...list} window={window} /> : empty}
    </Pane>
  );
}
