import { Box } from "ink";
import type { ReactNode } from "react";
import { labelOf } from "../../src/model/resource.ts";
import { age } from "../../src/model/wording.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import { type EventRow, type EventsState, eventRows } from "../../src/tui/views/events.ts";
import { ListPane } from "../shared/list.tsx";
import { inside } from "../shared/pane.tsx";
import { Pointer } from "../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

const INDENT = " ".repeat(7);

export function Events({ state, context }: ViewProps<EventsState>): ReactNode {
  const { size, gate, streamed, filter, now } = context;
  const { width, height } = inside(size);
  const rows = eventRows(state, context);
  const messageOf = ({ message }: EventRow): string[] => wrapped(message, width - INDENT.length, height - 2);
  const [first = "", ...others] = state.objects.map(labelOf);
  const about = others.length > 0 ? `${first} +${others.length}` : first;
  const empty = filter
    ? "No event holds these words."
    : "There are none. A cluster keeps its events for about an hour.";
  return (
    <ListPane
      size={size}
      title={<Text tone="bold">Events · {gate.text(about)}</Text>}
      corner={streamed?.isLive ? <Text tone="ok">following</Text> : <Text tone="dim">newest first</Text>}
      heading={streamed?.remark && <Line tone="warning">! {gate.foreign(streamed.remark)}</Line>}
      empty={<Line tone="dim">{streamed ? empty : "Reading…"}</Line>}
      items={rows}
      cursor={Math.min(state.cursor, rows.length - 1)}
      rowsOf={(row) => 1 + messageOf(row).length}
      onPick={(cursor) => ({ state: { ...state, cursor } })}
    >
      {(row, selected) => (
        <>
          <Box>
            <Cell width={INDENT.length}>
              <Pointer selected={selected} />
              <Text tone="dim">{Number.isNaN(row.time) ? "" : age(now - row.time)}</Text>
            </Cell>
            <Line>
              <Text tone={row.isWarning ? "warning" : "dim"}>{row.isWarning ? "! Warning" : "· Normal "}</Text>{" "}
              <Text tone={selected ? "selected" : "bold"}>{row.reason}</Text>
              <Text tone="dim">{`${row.count > 1 ? ` ×${row.count}` : ""}  ${row.about}`}</Text>
            </Line>
          </Box>
          <Paragraph rows={messageOf(row)} lead={INDENT} found={filter} />
        </>
      )}
    </ListPane>
  );
}
