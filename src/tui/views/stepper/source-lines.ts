import type { Span } from "../../../model/field-path.ts";
import { around, type Excerpt, scrolled } from "../../frame.ts";
import { type Line, lineWidth, type Style, spaces, styled, wrap } from "../../text/line.ts";

/** A text that has passed the gate, and the part of it to point at. */
export interface Pointed {
  readonly text: string;
  readonly span: Span;
  /** What the text is, when it is not the field itself. */
  readonly label?: string | undefined;
  /** `selected` draws an editor's cursor; the others get carets. */
  readonly style: Extract<Style, "marked" | "markedError" | "selected">;
}

/** Of one enormous line, this much is drawn on each side of the span's start. */
const REACH = 2000;

/** Carets under the marked part of a row, so that it shows without colour or underlining. */
function caretsUnder(row: Line, gutter: Line, style: Style): Line[] {
  const index = row.findIndex((segment) => segment.style === style);
  if (index < 0 || style === "selected") return [];
  const carets = "^".repeat(lineWidth(row.filter((segment) => segment.style === style)));
  return [
    [
      ...gutter,
      spaces(lineWidth(row.slice(0, index)) - lineWidth(gutter)),
      styled(carets, style === "marked" ? "accent" : "error"),
    ],
  ];
}

/** The lines around a span, numbered and wrapped. */
export function sourceExcerpt({ text, span, style }: Pointed, width: number, height: number): Excerpt {
  const lines = (span.start < text.length ? text.replace(/\n$/, "") : text).split("\n");
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const current = Math.max(
    0,
    starts.findLastIndex((start) => start <= span.start),
  );
  const digits = lines.length > 1 ? String(lines.length).length : 0;

  const draw = (index: number): Line[] | undefined => {
    const line = lines[index];
    if (line === undefined) return undefined;
    const from = Math.max(0, span.start - (starts[index] ?? 0));
    const to = Math.max(0, span.end - (starts[index] ?? 0), index === current ? from + 1 : 0);
    const skipped = index === current ? Math.max(0, from - REACH) : 0;
    const shown = line.slice(0, skipped + 2 * REACH);
    const parts = [
      styled(shown.slice(skipped, from)),
      styled(shown.slice(from, to) || (index === current ? " " : ""), style),
      styled(shown.slice(to)),
    ];
    const number = digits > 0 ? `${String(index + 1).padStart(digits)} │ ` : "";
    const first = [styled(number, index === current ? "accent" : "dim")];
    const rest = [styled(number.replace(/\d/g, " "), "dim")];
    const rows = wrap(parts, width, { first, rest });
    if (index !== current) return rows;
    const marked = rows.flatMap((row) => [row, ...caretsUnder(row, rest, style)]);
    const at = marked.findIndex((row) => row.some((segment) => segment.style === style));
    return marked.length <= height ? marked : [...scrolled(marked, at - Math.floor(height / 3), height).lines];
  };
  return around(current, height, draw);
}
