import { type ReactNode, useMemo } from "react";
import type { ViewProps } from "../../src/tui/view.ts";
import type { TextState } from "../../src/tui/views/text.ts";
import { inside } from "../shared/pane.tsx";
import { ScrollPane } from "../shared/scroll.tsx";
import { Line, Text, wrapped } from "../shared/text.tsx";

export function LongText({ state, context: { size, revealed } }: ViewProps<TextState>): ReactNode {
  const { title, content, scroll } = state;
  const { width } = inside(size);
  const rows = useMemo(() => wrapped(content(revealed), width), [content, revealed, width]);
  return (
    <ScrollPane size={size} title={<Text tone="bold">{title}</Text>} scroll={scroll} rows={rows}>
      {(row) => <Line>{row || " "}</Line>}
    </ScrollPane>
  );
}
