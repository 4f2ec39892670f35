import { Box } from "ink";
import type { ReactNode } from "react";
import { counted } from "../../src/model/wording.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import { type Choice, matchedParts } from "../../src/tui/views/finder.ts";
import { choicesOf, type PickerState } from "../../src/tui/views/picker.ts";
import { ListPane } from "../shared/list.tsx";
import { Mark, Pointer } from "../shared/status.tsx";
import { Cell, Line, Text } from "../shared/text.tsx";

/** Remarks stand in a column from here, or after a longer label. */
const REMARK_COLUMN = 32;

function Row({ choice, query, selected }: { choice: Choice; query: string; selected: boolean }): ReactNode {
  const [mark, remark] = [choice.mark?.(), choice.remark?.()];
  return (
    <Box gap={2}>
      <Box minWidth={remark ? REMARK_COLUMN : 0}>
        <Line wrap="truncate-middle">
          <Pointer selected={selected} />
          {mark ? <Mark status={mark} /> : "  "}
          <Text tone={selected ? "selected" : "plain"}>
            {matchedParts(choice.label, query).map(({ text, matched }, index) => (
              <Text key={index} tone={matched ? "marked" : "plain"}>
                {text}
              </Text>
            ))}
          </Text>
        </Line>
      </Box>
      {remark && <Cell tone={remark.tone}>{remark.text}</Cell>}
    </Box>
  );
}

export function Picker({ state, context }: ViewProps<PickerState>): ReactNode {
  const { title, finder, query, cursor } = state;
  return (
    <ListPane
      size={context.size}
      title={<Text tone="bold">{title}</Text>}
      corner={finder.complete ? counted(finder.find(query).total, "match", "matches") : "indexing…"}
      heading={
        <Line>
          <Text tone="accent">{"> "}</Text>
          <Text tone="bold">{query}</Text>
          <Text tone="selected"> </Text>
          {query === "" && <Text tone="dim"> type to narrow</Text>}
        </Line>
      }
      empty={finder.complete && <Line tone="dim"> Nothing matches.</Line>}
      items={choicesOf(state)}
      cursor={cursor}
      onPick={(index) => ({ state: { ...state, cursor: index } })}
    >
      {(choice, selected) => <Row choice={choice} query={query} selected={selected} />}
    </ListPane>
  );
}
