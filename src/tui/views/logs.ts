import type { LogPanel } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { inside, pane, scrolled } from "../frame.ts";
import { cycled } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import { type Line, paragraph, styled } from "../text/line.ts";
import type { Context, View, ViewType } from "../view.ts";
import { scrollKeys } from "./text.ts";

interface LogsState {
  readonly logs: readonly LogPanel[];
  readonly gate: Gate;
  readonly chosen: number;
  readonly scroll: number;
}

const MOST_ROWS_OF_A_LINE = 60;

/** The rows of each line of a log, with the telling line marked. */
const rowsOf = memoLast((log: LogPanel | undefined, gate: Gate, width: number): Line[][] => {
  const text = gate.foreign(log?.text ?? "").trimEnd();
  if (text === "") return [[[styled("  The log is empty.", "dim")]]];
  return text.split("\n").map((line, index) => {
    const telling = index === log?.marked;
    const first = [styled(telling ? "✗ " : "  ", "error")];
    return paragraph(line, telling ? "error" : "plain", width, { first, most: MOST_ROWS_OF_A_LINE });
  });
});

function linesOf({ logs, chosen, gate }: LogsState, { size }: Context): Line[] {
  return rowsOf(logs[chosen], gate, inside(size).width).flat();
}

/** Shows one log from its telling line, or else from its end. */
function choose(logs: readonly LogPanel[], gate: Gate, chosen: number, { size }: Context): LogsState {
  const { width, height } = inside(size);
  const above = rowsOf(logs[chosen], gate, width).slice(0, logs[chosen]?.marked).flat().length;
  return { logs, gate, chosen, scroll: Math.max(0, above - Math.floor(height / 3)) };
}

export const logsView: ViewType<LogsState> = {
  name: "Log",
  bindings: [
    ...scrollKeys(linesOf),
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous container's log",
      when: ({ logs }) => logs.length > 1,
      hint: () => ["tab", "next log"],
      run: ({ logs, gate, chosen }, context, key) => ({
        state: choose(logs, gate, cycled(chosen, logs.length, key), context),
      }),
    },
    {
      keys: ["f"],
      help: "Back to the telling line",
      when: ({ logs, chosen }) => logs[chosen]?.marked !== undefined,
      hint: () => ["f", "to the telling line"],
      run: ({ logs, gate, chosen }, context) => ({ state: choose(logs, gate, chosen, context) }),
    },
  ],
  draw: (state, context) =>
    pane(context.size, {
      title: [styled(state.gate.text(state.logs[state.chosen]?.title ?? ""), "bold")],
      corner: [styled(`log ${state.chosen + 1} of ${state.logs.length}`)],
      ...scrolled(linesOf(state, context), state.scroll, inside(context.size).height),
    }),
};

export function openLogs(logs: readonly LogPanel[], context: Context): View {
  const telling = logs.findIndex(({ marked }) => marked !== undefined);
  return { type: logsView, state: choose(logs, context.gate, Math.max(0, telling), context) };
}
