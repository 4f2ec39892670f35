import type { ReactNode } from "react";
import type { ViewProps } from "../../src/tui/view.ts";
import { type LogsState, linesOf } from "../../src/tui/views/logs.ts";
import { ListPane } from "../shared/list.tsx";
import { inside } from "../shared/pane.tsx";
import { Pointer } from "../shared/status.tsx";
import { Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

export function Logs({ state, context: { size } }: ViewProps<LogsState>): ReactNode {
  const { logs, chosen, gate, cursor } = state;
  const { width, height } = inside(size);
  const rowsOf = (line: string): string[] => wrapped(line, width - 3, height);
  return (
    <ListPane
      size={size}
      title={<Text tone="bold">{gate.text(logs[chosen]?.title ?? "")}</Text>}
      corner={`log ${chosen + 1} of ${logs.length}`}
      empty={<Line tone="dim">The log is empty.</Line>}
      items={linesOf(logs[chosen], gate)}
      cursor={cursor}
      rowsOf={(line) => rowsOf(line).length}
    >
      {(line, selected, index) => {
        const telling = index === logs[chosen]?.marked;
        const lead = (
          <>
            <Pointer selected={selected} />
            <Text tone="error">{telling ? "✗ " : "  "}</Text>
          </>
        );
        return <Paragraph rows={rowsOf(line)} tone={telling ? "error" : "plain"} lead={lead} />;
      }}
    </ListPane>
  );
}
