import { renderToString } from "ink";
import type { Row, Slice } from "../src/tui/frame.ts";
import { Slices } from "./slices.tsx";

const MOST_REMEMBERED = 4000;

/**
 * Turns rows into terminal text. Ink takes some 10 µs for each character, so a whole frame would use up the time that a
 * key has. It therefore draws only the slices that it has not drawn before.
 */
export function createRenderer(colour: boolean): (rows: readonly Row[]) => string[] {
  const drawn = new Map<string, string>();
  return (rows) => {
    if (drawn.size > MOST_REMEMBERED) drawn.clear();
    const keyed = rows.map((row) => row.map((slice): [string, Slice] => [JSON.stringify(slice), slice]));
    const missing = [...new Map(keyed.flat())].filter(([key]) => !drawn.has(key));
    for (const columns of new Set(missing.map(([, { width }]) => width))) {
      const slices = missing.filter(([, { width }]) => width === columns);
      const lines = renderToString(<Slices slices={slices} colour={colour} />, { columns }).split("\n");
      for (const [index, [key]] of slices.entries()) drawn.set(key, lines[index] ?? "");
    }
    return keyed.map((row) => row.map(([key]) => drawn.get(key)).join(""));
  };
}
