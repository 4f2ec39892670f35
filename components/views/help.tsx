import { Box } from "ink";
import { type ReactNode, useMemo } from "react";
import {
  FIX_STATUSES,
  GONE,
  LINK_STATUSES,
  RESOLVED,
  RESTARTED,
  SEVERITIES,
  type Status,
} from "../../src/tui/status.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import { type HelpState, type KeyGroup, keysLabel } from "../../src/tui/views/help.ts";
import { inside } from "../shared/pane.tsx";
import { ScrollPane } from "../shared/scroll.tsx";
import { Cell, Line, Text, wrapped } from "../shared/text.tsx";

/** A heading has no keys. */
interface HelpRow {
  readonly keys?: string;
  readonly text: string;
}

const KEY_COLUMN = 25;

function legend(statuses: readonly Status[]): string {
  return statuses.map(({ symbol, word }) => `${symbol} ${word}`).join("  ");
}

const entryOf = (binding: KeyGroup["bindings"][number]): [string, string] => [keysLabel(binding), binding.help];

function helpRows(groups: readonly KeyGroup[], width: number): HelpRow[] {
  const section = (name: string, entries: readonly (readonly [string, string])[]): HelpRow[] => [
    { text: name },
    ...entries.flatMap(([keys, help]) =>
      wrapped(help, width - KEY_COLUMN).map((text, index) => ({ keys: index === 0 ? keys : "", text })),
    ),
    { text: " " },
  ];
  const sections = groups.map(({ name, bindings }) => section(name, bindings.map(entryOf)));
  const symbols = section("Symbols and words", [
    ["problems", legend([...Object.values(SEVERITIES), RESOLVED, RESTARTED, GONE])],
    ["links", legend(Object.values(LINK_STATUSES))],
    ...Object.values(FIX_STATUSES).map(({ word, meaning }) => [word, meaning] as const),
  ]);
  return sections.toSpliced(2, 0, symbols).flat();
}

export function Help({ state: { groups, scroll }, context: { size } }: ViewProps<HelpState>): ReactNode {
  const { width } = inside(size);
  const rows = useMemo(() => helpRows(groups, width), [groups, width]);
  return (
    <ScrollPane size={size} title={<Text tone="bold">Help</Text>} scroll={scroll} rows={rows}>
      {({ keys, text }) => (
        <Box>
          {keys !== undefined && <Cell width={KEY_COLUMN} tone="accent">{` ${keys}`}</Cell>}
          <Line tone={keys === undefined ? "bold" : "plain"}>{text}</Line>
        </Box>
      )}
    </ScrollPane>
  );
}
