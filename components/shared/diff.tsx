import { isDeepStrictEqual } from "node:util";
import { Box } from "ink";
import type { ReactNode } from "react";
import type { ChangeLine } from "../../src/model/fix.ts";
import { counted } from "../../src/model/wording.ts";
import type { Tone } from "../../src/tui/status.ts";
import { Line, wrapped } from "./text.tsx";

const LOOKS: Record<ChangeLine["type"], { readonly sign: string; readonly tone: Tone }> = {
  place: { sign: "", tone: "dim" },
  kept: { sign: "  ", tone: "plain" },
  removed: { sign: "- ", tone: "error" },
  added: { sign: "+ ", tone: "ok" },
};

const isChanged = ({ type }: ChangeLine): boolean => type === "removed" || type === "added";

function rowsOfLine({ type, text }: ChangeLine, width: number): ChangeLine[] {
  const { sign } = LOOKS[type];
  const rows = wrapped(text, width - sign.length);
  return rows.map((row, index) => ({ type, text: (index === 0 ? sign : " ".repeat(sign.length)) + row }));
}

/** Where a place gets the same lines as the one before it, only the place is named. */
function withoutRepeats(lines: readonly ChangeLine[]): ChangeLine[] {
  const starts = [...lines.keys()].filter((index) => index === 0 || lines[index]?.type === "place");
  const sections = starts.map((start, index) => lines.slice(start, starts[index + 1]));
  return sections.flatMap(([place, ...body], index): ChangeLine[] => {
    if (!place) return [];
    const [before, ...earlier] = sections[index - 1] ?? [];
    if (!before || !isDeepStrictEqual(body, earlier)) return [place, ...body];
    const [object, field] = place.text.split(" · ");
    return [{ type: "place", text: `and the same in ${before.text.endsWith(` · ${field}`) ? object : place.text}` }];
  });
}

/** A change as rows. Where they are too many, the lines that stay give way first, and then the end. */
export function diffRows(change: readonly ChangeLine[], width: number, most = Number.POSITIVE_INFINITY): ChangeLine[] {
  const lines = withoutRepeats(change);
  const rowsOf = (kept: readonly ChangeLine[]): ChangeLine[] =>
    kept
      .slice(0, most + 1)
      .flatMap((line) => (line.type === "place" && Number.isFinite(most) ? line : rowsOfLine(line, width)));
  const whole = rowsOf(lines);
  if (whole.length <= most) return whole;
  const essential = lines.filter((line) => isChanged(line) || (line.type === "place" && most > 3));
  const rows = rowsOf(essential);
  if (rows.length <= most) return rows;
  // A line that is cut at the edge says more than one that is left out.
  const places = essential.slice(most - 1).filter(({ type }) => type === "place").length;
  return essential.slice(0, most).map(({ type, text }, index) => {
    const isCutHere = index === most - 1 && essential.length > most;
    if (isCutHere && type === "place") return { type, text: `⋮ and in ${counted(places, "more place")}` };
    return { type, text: LOOKS[type].sign + text + (isCutHere ? " …" : "") };
  });
}

export function DiffRow({ row }: { readonly row: ChangeLine }): ReactNode {
  return (
    <Line tone={LOOKS[row.type].tone} wrap={row.type === "place" ? "truncate-middle" : "truncate"}>
      {row.text || " "}
    </Line>
  );
}

/** Rows from `diffRows`. */
export function Diff({ rows }: { readonly rows: readonly ChangeLine[] }): ReactNode {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {rows.map((row, index) => (
        <DiffRow key={index} row={row} />
      ))}
    </Box>
  );
}
