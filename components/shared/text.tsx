import chalk from "chalk";
import { Box, Text as InkText, type TextProps } from "ink";
import { Children, createContext, type ReactNode, useContext } from "react";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { printable } from "../../src/model/gate.ts";
import type { Tone } from "../../src/tui/status.ts";

// Ink's chalk would drop every style under CI=true. The UI only ever runs on a terminal.
chalk.level = 2;

/** Each colour has a contrast of 3.5 or more against both white and black, which a theme's yellow and cyan lack. */
export const TONES: Record<Tone, TextProps> = {
  plain: {},
  dim: { dimColor: true },
  bold: { bold: true },
  error: { color: "ansi256(167)" },
  warning: { color: "ansi256(130)", bold: true },
  ok: { color: "ansi256(29)" },
  accent: { color: "ansi256(32)" },
  selected: { inverse: true },
  marked: { bold: true, underline: true },
  markedError: { color: "ansi256(167)", bold: true, underline: true },
};

/** False under NO_COLOR. */
export const Colour = createContext(true);
const InLine = createContext(false);
const InSelection = createContext(false);

/** No terminal is wider, and Ink measures a text whole before it cuts it. */
const LONGEST_LINE = 600;

/** Ink passes escape sequences on to the terminal, and counts a tab as no width. */
export function harmless(text: string): string {
  return printable(text).replaceAll("\t", "  ");
}

interface Props {
  readonly tone?: Tone | undefined;
  readonly children?: ReactNode;
}

/** Ink's `<Text>` with a tone. All text reaches Ink through this, so none of it can drive the terminal. */
export function Text({ tone = "plain", wrap, children }: Props & Pick<TextProps, "wrap">): ReactNode {
  const [colour, inLine, inSelection] = [useContext(Colour), useContext(InLine), useContext(InSelection)];
  const words = Children.map(children, (child) => {
    if (typeof child !== "string") return child;
    return inLine ? harmless(child.slice(0, LONGEST_LINE)).replaceAll("\n", "↵") : harmless(child);
  });
  // Inside a selection a colour would become the background.
  const { color, ...looks } = inSelection && tone !== "marked" ? TONES.plain : TONES[tone];
  return (
    <InkText {...looks} color={colour ? color : undefined} wrap={wrap}>
      {tone === "selected" ? <InSelection value>{words}</InSelection> : words}
    </InkText>
  );
}

/** One row, which ends in "…" where it does not fit. */
export function Line({ tone, wrap = "truncate", children }: Props & Pick<TextProps, "wrap">): ReactNode {
  return (
    <InLine value>
      <Text tone={tone} wrap={wrap}>
        {children}
      </Text>
    </InLine>
  );
}

/** A part of a row that keeps its width, or without one its content's. */
export function Cell({ width, tone, children }: Props & { readonly width?: number }): ReactNode {
  return (
    <Box width={width} flexShrink={0}>
      <Line tone={tone}>{children}</Line>
    </Box>
  );
}

export function Gap(): ReactNode {
  return <Box height={1} flexShrink={0} />;
}

/**
 * The rows of a text at this width, by the library that Ink wraps with. For layouts that must count or scroll rows.
 * Past `most` rows, the last ends in "…".
 */
export function wrapped(text: string, width: number, most = Number.POSITIVE_INFINITY): string[] {
  const room = Math.max(2, width);
  const rows = harmless(text.slice(0, (most + 1) * room * 4))
    .split("\n")
    .flatMap((line) =>
      stringWidth(line) <= room
        ? line
        : wrapAnsi(line, room, { hard: true, trim: false })
            .split("\n")
            .map((row, index) => (index > 0 ? row.trimStart() : row))
            .filter((row) => row !== ""),
    );
  return rows.length <= most ? rows : rows.slice(0, most).map((row, index) => (index === most - 1 ? `${row}…` : row));
}

function marking(row: string, words: string): ReactNode {
  const pattern = words
    .trim()
    .replace(/[^\w\s]/g, "\\$&")
    .replace(/\s+/g, "|");
  return row.split(new RegExp(`(${pattern})`, "i")).map((part, index) => (
    <Text key={index} tone={index % 2 === 1 ? "marked" : "plain"}>
      {part}
    </Text>
  ));
}

interface ParagraphProps extends Pick<Props, "tone"> {
  readonly rows: readonly string[];
  /** A mark or a label that hangs before the rows. */
  readonly lead?: ReactNode;
  /** A filter's words, which are marked. */
  readonly found?: string;
}

/** Rows from `wrapped`. */
export function Paragraph({ rows, tone, lead, found = "" }: ParagraphProps): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Box flexShrink={0}>
      {lead && <Cell>{lead}</Cell>}
      <Box flexDirection="column" flexGrow={1}>
        {rows.map((row, index) => (
          <Line key={index} tone={tone}>
            {row && found.trim() ? marking(row, found) : row || " "}
          </Line>
        ))}
      </Box>
    </Box>
  );
}
