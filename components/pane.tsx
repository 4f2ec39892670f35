import { Box } from "ink";
import type { ReactNode } from "react";
import type { Slice } from "../src/tui/frame.ts";
import { type Line, lineWidth, styled } from "../src/tui/text/line.ts";
import { Words } from "./words.tsx";

const CORNERS = { top: ["┌", "┐"], bottom: ["└", "┘"] } as const;
const SIDE = styled("│", "dim");
const SPACE = styled(" ");

function caption(line: Line): Line {
  return line.length > 0 ? [SPACE, ...line, SPACE] : [];
}

/** A pane's top or bottom border, with its captions. */
export function PaneEdge({ type, width, left, right }: Extract<Slice, { type: "top" | "bottom" }>): ReactNode {
  const [first, last] = CORNERS[type];
  const rule = "─".repeat(Math.max(0, width - 2 - lineWidth([...caption(left), ...caption(right)])));
  return (
    <Words
      line={[styled(first, "dim"), ...caption(left), styled(rule, "dim"), ...caption(right), styled(last, "dim")]}
    />
  );
}

/** One row between a pane's side borders. */
export function PaneRow({ width, line }: { readonly width: number; readonly line: Line }): ReactNode {
  return (
    <Box width={width} flexShrink={0} justifyContent="space-between">
      <Words line={[SIDE, SPACE, ...line]} />
      <Words line={[SIDE]} />
    </Box>
  );
}
