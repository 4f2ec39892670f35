import { type ReactNode, useMemo } from "react";
import type { ViewProps } from "../../src/tui/view.ts";
import type { TextState } from "../../src/tui/views/text.ts";
import { inside } from "../shared/pane.tsx";
import { ScrollPane } from "../shared/scroll.tsx";
import { Line, Text, wrapped } from "../shared/text.tsx";

export function LongText({ state, context: { size, revealed } }: ViewProps<TextState>): ReactNode {
  const { title, content, scroll } = state;
  const { width } = inside(size);
  const rows = useMemo(
    () =>
      content(revealed)
        .split("\n")
        .flatMap((line) => keepingIndent(line, width)),
    [content, revealed, width],
  );
  return (
    <ScrollPane size={size} title={<Text tone="bold">{title}</Text>} scroll={scroll} rows={rows}>
      {(row) => <Line>{row || " "}</Line>}
    </ScrollPane>
  );
}

/** The rows of a long line all start where it does, so that a nested text keeps its shape. */
function keepingIndent(line: string, width: number): string[] {
  const indent = " ".repeat(Math.min(line.search(/[^ ]|$/), Math.floor(width / 2)));
  return wrapped(line.slice(indent.length), width - indent.length).map((row) => indent + row);
}
