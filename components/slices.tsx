import { Box } from "ink";
import type { ReactNode } from "react";
import type { Slice } from "../src/tui/frame.ts";
import { PaneEdge, PaneRow } from "./pane.tsx";
import { Colour, Words } from "./words.tsx";

function SliceView({ slice }: { readonly slice: Slice }): ReactNode {
  if (slice.type === "bar") return <Words line={slice.line} />;
  return slice.type === "body" ? <PaneRow {...slice} /> : <PaneEdge {...slice} />;
}

/** Slices of the screen by their keys, one under another. */
export function Slices({
  slices,
  colour,
}: {
  readonly slices: [string, Slice][];
  readonly colour: boolean;
}): ReactNode {
  return (
    <Colour value={colour}>
      <Box flexDirection="column">
        {slices.map(([key, slice]) => (
          <Box key={key} height={1}>
            <SliceView slice={slice} />
          </Box>
        ))}
      </Box>
    </Colour>
  );
}
