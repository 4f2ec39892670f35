import { Box } from "ink";
import type { ReactNode } from "react";
import type { Hint } from "../src/tui/keys/key-map.ts";
import { Clickable } from "./shared/mouse.tsx";
import { Text } from "./shared/text.tsx";

/** As many hints as fit. Those that are pinned get their room first. */
function fitting(hints: readonly Hint[], width: number): Hint[] {
  let room = width + 1;
  const kept = hints
    .toSorted((a, b) => b.rank - a.rank)
    .filter(({ keys, words }) => {
      const needed = keys.length + words.length + 3;
      if (needed > room) return false;
      room -= needed;
      return true;
    });
  return hints.filter((hint) => kept.includes(hint));
}

/** The keys that work now. A click on one presses it. */
export function Footer({ hints, width }: { readonly hints: readonly Hint[]; readonly width: number }): ReactNode {
  return (
    <Box paddingLeft={1} gap={2} height={1} flexShrink={0}>
      {fitting(hints, width).map(({ keys, words, key }) => (
        <Clickable key={key} flexShrink={0} onClick={() => ({ key })}>
          <Text>
            <Text tone="accent">{keys}</Text> {words}
          </Text>
        </Clickable>
      ))}
    </Box>
  );
}
