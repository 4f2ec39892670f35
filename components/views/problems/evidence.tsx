import type { ReactNode } from "react";
import type { Gate } from "../../../src/model/gate.ts";
import type { Link } from "../../../src/model/graph.ts";
import type { Size } from "../../../src/tui/view.ts";
import { Clickable } from "../../shared/mouse.tsx";
import { inside, Pane } from "../../shared/pane.tsx";
import { shareRows } from "../../shared/share-rows.ts";
import { Pointer } from "../../shared/status.tsx";
import { Paragraph, Text, wrapped } from "../../shared/text.tsx";

const MOST_ROWS_OF_ONE = 4;

/** "log", "event", "change" or "hint", padded to the longest of those here. What else a label says goes before the text. */
function worded(links: readonly Link[], gate: Gate): { word: string; text: string }[] {
  const parts = links.map(({ label, detail = "" }) => {
    const name = gate.text(label).replace(/(?: line)? \d+$/, "");
    const [, word = "hint", rest = name] = /^(log|event|change)\b ?(.*)/s.exec(name) ?? [];
    return { word, text: [rest, gate.text(detail)].filter(Boolean).join(": ") };
  });
  const longest = Math.max(...parts.map(({ word }) => word.length));
  return parts.map(({ word, text }) => ({ word: word.padEnd(longest), text }));
}

export function evidenceHeight(links: readonly Link[], gate: Gate, width: number): number {
  return worded(links, gate).flatMap(({ word, text }) => wrapped(text, width - word.length - 4, MOST_ROWS_OF_ONE))
    .length;
}

interface Props {
  readonly links: readonly Link[];
  readonly gate: Gate;
  readonly size: Size;
  /** The cursor's place on the first of these. */
  readonly first: number;
  readonly cursor: number | undefined;
}

/** Log lines, events and changes. Each gets a row before any gets a second, but the selected one is served first. */
export function Evidence({ links, gate, size: { width, height }, first, cursor }: Props): ReactNode {
  const items = worded(links, gate).map(({ word, text }, index) => ({
    id: String(index),
    word,
    selected: first + index === cursor,
    rowsIn: (most: number) => wrapped(text, width - word.length - 4, most),
  }));
  const inFull = items.map(({ id, rowsIn }) => [id, rowsIn(MOST_ROWS_OF_ONE).length] as const);
  const shares = shareRows(height, [
    ...inFull.filter((_, index) => items[index]?.selected),
    ...items.map(({ id }) => [id, 1] as const),
    ...inFull,
  ]);
  return items.map(({ id, word, selected, rowsIn }, index) => (
    <Clickable
      key={id}
      flexDirection="column"
      onClick={() => (selected ? { key: "enter" } : { state: { cursor: first + index } })}
    >
      <Paragraph
        rows={rowsIn(shares[id] ?? 0)}
        lead={
          <>
            <Pointer selected={selected} />
            <Text tone={selected ? "selected" : "accent"}>{word}</Text>
            <Text tone="dim"> │ </Text>
          </>
        }
      />
    </Clickable>
  ));
}

/** Takes the fix's place when there is none, since the log is where one looks next. */
export function EarlierLog({ lines, size }: { readonly lines: readonly string[]; readonly size: Size }): ReactNode {
  const { height } = inside(size);
  return (
    <Clickable flexShrink={0} onClick={() => ({ key: "l" })}>
      <Pane size={size} title="Before that, in the log" corner={<Text tone="dim">l shows all of it</Text>}>
        <Paragraph rows={lines.slice(-height)} />
      </Pane>
    </Clickable>
  );
}
