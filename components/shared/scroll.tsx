import { Fragment, type ReactNode, useLayoutEffect } from "react";
import type { Scroll } from "../../src/tui/keys/movement.ts";
import { inside, Pane, type PaneProps } from "./pane.tsx";

interface Props<Row> extends Pick<PaneProps, "size" | "title" | "corner"> {
  readonly scroll: Scroll;
  readonly rows: readonly Row[];
  readonly children: (row: Row) => ReactNode;
}

/** A pane of rows with no cursor. It tells the keys how far they can scroll. */
export function ScrollPane<Row>({ scroll, rows, children, ...pane }: Props<Row>): ReactNode {
  const { height } = inside(pane.size);
  const last = Math.max(0, rows.length - height);
  const top = Math.min(scroll.top, last);
  useLayoutEffect(() => {
    scroll.drawn.last = last;
  });
  return (
    <Pane {...pane} more={{ above: top > 0, below: top < last }}>
      {rows.slice(top, top + height).map((row, index) => (
        <Fragment key={top + index}>{children(row)}</Fragment>
      ))}
    </Pane>
  );
}
