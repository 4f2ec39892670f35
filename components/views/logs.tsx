import type { ReactNode } from "react";
import type { ViewProps } from "../../src/tui/view.ts";
import { atPlace, isAtEnd, type LogsState, logLines, placeOf } from "../../src/tui/views/logs.ts";
import { ListPane } from "../shared/list.tsx";
import { inside } from "../shared/pane.tsx";
import { Pointer } from "../shared/status.tsx";
import { Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

export function Logs({ state, context }: ViewProps<LogsState>): ReactNode {
  const { loggers, chosen, previous } = state;
  const { size, gate, streamed, filter } = context;
  const { width, height } = inside(size);
  const lines = logLines(state, context);
  const rowsOf = (number: number): string[] =>
    wrapped(lines.textOf(number), width - 5, height - 1).map((row, index) => (index > 0 ? `  ${row}` : row));
  const mode = previous ? "previous run" : streamed?.isLive && (isAtEnd(state, lines) ? "following" : "paused");
  const remark = streamed?.remark && wrapped(`! ${gate.foreign(streamed.remark)}`, width, 3);
  const empty = filter ? "No line holds these words." : "The log is empty.";
  return (
    <ListPane
      size={size}
      title={
        <Text>
          Log · {gate.text(loggers[chosen]?.pod.name ?? "")} ·{" "}
          <Text tone="bold">{gate.text(loggers[chosen]?.container ?? "")}</Text>
        </Text>
      }
      corner={
        <Text>
          {mode && <Text tone={mode === "following" ? "ok" : "warning"}>{mode} · </Text>}
          {`${chosen + 1} of ${loggers.length}`}
        </Text>
      }
      heading={remark && <Paragraph rows={remark} tone="warning" />}
      headingRows={remark ? remark.length : 0}
      empty={!remark && <Line tone="dim">{streamed ? empty : "Reading…"}</Line>}
      items={lines.numbers}
      cursor={placeOf(state, lines)}
      rowsOf={(number) => rowsOf(number).length}
      onPick={(place) => atPlace(state, lines, place)}
    >
      {(number, selected) => {
        const telling = number === lines.telling;
        const lead = (
          <>
            <Pointer selected={selected} />
            {telling ? <Text tone="error">✗ </Text> : "  "}
          </>
        );
        return <Paragraph rows={rowsOf(number)} tone={telling ? "error" : "plain"} lead={lead} found={filter} />;
      }}
    </ListPane>
  );
}
