import { Box, Transform } from "ink";
import { createContext, type ReactNode, useContext } from "react";
import { type Line, lineWidth } from "../src/tui/text/line.ts";
import { paint } from "../src/tui/text/paint.ts";

/** False under NO_COLOR. Ink's own colours would follow CI and other variables too. */
export const Colour = createContext(true);

/**
 * A line that has been cut to fit. It reaches Ink as a transform, which Ink neither measures again nor keeps in its
 * cache of every text that it has ever measured.
 */
export function Words({ line }: { readonly line: Line }): ReactNode {
  const colour = useContext(Colour);
  const width = lineWidth(line);
  if (width === 0) return null;
  return (
    <Box width={width} flexShrink={0}>
      <Transform transform={() => paint(line, colour)}>.</Transform>
    </Box>
  );
}
