import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { getOrAdd } from "../../src/model/collections.ts";
import type { Span } from "../../src/model/field-path.ts";
import { lineAt } from "../../src/model/lines.ts";
import type { Size } from "../../src/tui/view.ts";
import { windowOf } from "./list.tsx";
import type { More } from "./pane.tsx";
import { harmless, Line, Text } from "./text.tsx";

/** A text that has passed the gate, and the part of it to point at. */
export interface Pointed {
  readonly text: string;
  readonly span: Span;
  /** The number of the text's first line, where it is a part of a file. */
  readonly firstLine?: number | undefined;
  /** `selected` draws an editor's cursor; the others get carets. */
  readonly tone: "marked" | "markedError" | "selected";
}

type Parts = readonly [before: string, marked: string, after: string];

interface SourceRow {
  readonly key: string;
  readonly gutter: string;
  readonly parts: Parts;
  readonly isCurrent: boolean;
  /** Stands under a marked row, so that the mark shows without colour or underlining. */
  readonly isCarets?: boolean;
}

export interface Excerpt extends More {
  readonly rows: readonly SourceRow[];
  readonly tone: Pointed["tone"];
}

/** Of one enormous line, this much is drawn on each side of the span's start. */
const REACH = 2000;

/** Wraps a line, and finds its marked part again in each row. */
function wrappedParts(line: Parts, width: number): Parts[] {
  const [before = "", marked = "", after = ""] = line.map((part) => harmless(part).normalize());
  const whole = before + marked + after;
  const rows = stringWidth(whole) <= width ? [whole] : wrapAnsi(whole, width, { hard: true, trim: false }).split("\n");
  let offset = 0;
  return rows.map((row) => {
    const [from, to] = [before.length, before.length + marked.length].map((end) => Math.max(0, end - offset));
    offset += row.length;
    return [row.slice(0, from), row.slice(from, to), row.slice(to)];
  });
}

/** The lines around a span, numbered and wrapped. */
export function excerptOf({ text, span, tone, firstLine }: Pointed, { width, height }: Size): Excerpt {
  const lines = (span.start < text.length ? text.replace(/\n$/, "") : text).split("\n");
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const current = lineAt(text, span.start) - 1;
  const first = firstLine ?? 1;
  const digits = lines.length > 1 || firstLine ? String(first + lines.length - 1).length : 0;

  const made = new Map<number, SourceRow[]>();
  const rowsOfLine = (index: number): SourceRow[] => {
    const isCurrent = index === current;
    const from = Math.max(0, span.start - (starts[index] ?? 0));
    const to = Math.max(0, span.end - (starts[index] ?? 0), isCurrent ? from + 1 : 0);
    const skipped = isCurrent ? Math.max(0, from - REACH) : 0;
    const shown = (lines[index] ?? "").slice(0, skipped + 2 * REACH);
    const line: Parts = [shown.slice(skipped, from), shown.slice(from, to) || (isCurrent ? " " : ""), shown.slice(to)];
    const number = digits > 0 ? `${String(first + index).padStart(digits)} │ ` : "";
    const blank = number.replace(/\d/g, " ");
    const rows = wrappedParts(line, Math.max(2, width - number.length)).flatMap((parts, at) => {
      const row = { key: `${index}.${at}`, gutter: at === 0 ? number : blank, parts, isCurrent };
      const hasCarets = isCurrent && parts[1] !== "" && tone !== "selected";
      return hasCarets ? [row, { ...row, key: `${row.key}^`, gutter: blank, isCarets: true }] : [row];
    });
    const marked = rows.findIndex(({ parts }) => parts[1] !== "");
    const top = Math.max(0, Math.min(marked - Math.floor(height / 3), rows.length - height));
    return isCurrent ? rows.slice(top, top + height) : rows;
  };
  const rowsAt = (index: number): SourceRow[] => getOrAdd(made, index, () => rowsOfLine(index));
  const window = windowOf({ count: lines.length, cursor: current, height, rowsOf: (index) => rowsAt(index).length });
  return { rows: window.indexes.flatMap(rowsAt).slice(0, height), tone, above: window.above, below: window.below };
}

/** Source text with a marker. */
export function Source({ excerpt: { rows, tone } }: { readonly excerpt: Excerpt }): ReactNode {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {rows.map(({ key, gutter, parts: [before, marked, after], isCurrent, isCarets }) => (
        <Line key={key}>
          <Text tone={isCurrent && !isCarets ? "accent" : "dim"}>{gutter}</Text>
          {isCarets ? " ".repeat(stringWidth(before)) : before}
          {isCarets ? (
            <Text tone={tone === "marked" ? "accent" : "error"}>{"^".repeat(stringWidth(marked))}</Text>
          ) : (
            <Text tone={tone}>{marked}</Text>
          )}
          {isCarets ? "" : after || (gutter + before + marked === "" ? " " : "")}
        </Line>
      ))}
    </Box>
  );
}
