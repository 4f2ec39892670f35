import type { LogPanel } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { cycled, movementKeys } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import type { Context, View, ViewType } from "../view.ts";

export interface LogsState {
  readonly logs: readonly LogPanel[];
  readonly gate: Gate;
  readonly chosen: number;
  readonly cursor: number;
}

export const linesOf = memoLast((log: LogPanel | undefined, gate: Gate): string[] => {
  const text = gate.foreign(log?.text ?? "").trimEnd();
  return text === "" ? [] : text.split("\n");
});

/** Shows one log from its telling line, or else from its end. */
function choose(logs: readonly LogPanel[], gate: Gate, chosen: number): LogsState {
  return { logs, gate, chosen, cursor: logs[chosen]?.marked ?? linesOf(logs[chosen], gate).length - 1 };
}

export const logsView: ViewType<LogsState> = {
  name: "Log",
  bindings: [
    ...movementKeys<LogsState>({
      verb: "move",
      help: "Select a line",
      at: ({ cursor }) => cursor,
      last: ({ logs, chosen, gate }) => linesOf(logs[chosen], gate).length - 1,
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous container's log",
      when: ({ logs }) => logs.length > 1,
      hint: () => ["tab", "next log"],
      run: ({ logs, gate, chosen }, _, key) => ({ state: choose(logs, gate, cycled(chosen, logs.length, key)) }),
    },
    {
      keys: ["f"],
      help: "Back to the telling line",
      when: ({ logs, chosen }) => logs[chosen]?.marked !== undefined,
      hint: () => ["f", "to the telling line"],
      run: ({ logs, gate, chosen }) => ({ state: choose(logs, gate, chosen) }),
    },
  ],
};

export function openLogs(logs: readonly LogPanel[], { gate }: Context): View {
  const telling = logs.findIndex(({ marked }) => marked !== undefined);
  return { type: logsView, state: choose(logs, gate, Math.max(0, telling)) };
}
