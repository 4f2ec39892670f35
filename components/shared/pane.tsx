import { Box } from "ink";
import type { ReactNode } from "react";
import type { Size } from "../../src/tui/view.ts";
import { Line, Text } from "./text.tsx";

/** The room inside a pane's border and padding. */
export function inside({ width, height }: Size): Size {
  return { width: width - 4, height: Math.max(0, height - 2) };
}

/** Below this width, panes are stacked and not set side by side. */
export function isWide({ width }: Size): boolean {
  return width >= 110;
}

/** Which ways the content goes on, out of sight. */
export interface More {
  readonly above?: boolean;
  readonly below?: boolean;
  readonly left?: boolean;
  readonly right?: boolean;
}

export interface PaneProps {
  readonly size: Size;
  readonly title: ReactNode;
  /** Stands at the right end of the top border. */
  readonly corner?: ReactNode;
  readonly more?: More;
  readonly children?: ReactNode;
}

/** A border with captions on it. What does not fit is cut off at the bottom. */
export function Pane({ size, title, corner, more = {}, children }: PaneProps): ReactNode {
  const arrows = `${more.left ? "←" : ""}${more.above ? "↑" : ""}${more.below ? "↓" : ""}${more.right ? "→" : ""}`;
  const edge = { position: "absolute", width: size.width, paddingX: 1 } as const;
  return (
    <Box {...size} flexShrink={0}>
      <Box {...size} borderStyle="single" borderDimColor paddingX={1} flexDirection="column" overflowY="hidden">
        <Box flexDirection="column" flexShrink={0}>
          {children}
        </Box>
      </Box>
      <Box {...edge} justifyContent="space-between" gap={1}>
        <Line> {title} </Line>
        {corner && (
          <Box flexShrink={0}>
            <Line> {corner} </Line>
          </Box>
        )}
      </Box>
      {arrows !== "" && (
        <Box {...edge} marginTop={size.height - 1} justifyContent="flex-end">
          <Text tone="dim"> {arrows} more </Text>
        </Box>
      )}
    </Box>
  );
}
