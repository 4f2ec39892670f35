import { spliceText } from "../../model/field-path.ts";
import { numberAt, parseJson } from "../../model/json.ts";
import { errorAt, type ParseError } from "./syntax.ts";

export function jsonError(text: string): ParseError | undefined {
  if (parseJson(text) !== undefined) return undefined;
  // JSON.parse does not always say where it stopped.
  const offset = stoppedAt(text, "json");
  if (offset === undefined) return undefined;
  const before = text.slice(0, offset).trimEnd();
  const isTolerated = stoppedAt(text, "json5") === undefined || isJsonLines(text);
  const mended = (error: ParseError, replacement: string): ParseError => {
    const parses = parseJson(spliceText(text, error.span, replacement)) !== undefined;
    return { ...error, isTolerated, replacement: parses ? replacement : undefined };
  };
  const next = text.slice(offset).trimStart();
  if (/^,\s*[\]}]/.test(next)) return mended(errorAt(text, text.indexOf(",", offset), TRAILING_COMMA), "");
  if (before.endsWith(",") && /^[\]}]/.test(next)) return mended(errorAt(text, before.length - 1, TRAILING_COMMA), "");
  if (/["\d\]}el]$/.test(before) && /^["{[]/.test(next) && /\s/.test(text.charAt(before.length))) {
    const span = { start: before.length, end: before.length };
    return mended({ ...errorAt(text, before.length - 1, "a comma is missing"), span }, ",");
  }
  const problem = PROBLEMS.find(([start]) => start.test(next))?.[1] ?? "a character is out of place";
  return { ...errorAt(text, offset, problem), isTolerated };
}

const TRAILING_COMMA = "a comma has nothing after it";
/** By what stands where the parser stopped. */
const PROBLEMS: readonly (readonly [RegExp, string])[] = [
  [/^$/, "a bracket or a quote is never closed"],
  [/^(?:\/[/*]|#)/, "JSON has no comments"],
  [/^['“”]/, "JSON takes only straight double quotes"],
  [/^[A-Za-z_]/, "a word lacks its quotes"],
];

function stoppedAt(text: string, mode: "json" | "json5"): number | undefined {
  const { parse } = require("@humanwhocodes/momoa") as typeof import("@humanwhocodes/momoa");
  try {
    parse(text, { mode });
    return undefined;
  } catch (thrown) {
    if (/end of input/i.test(String(thrown))) return text.length;
    return numberAt({ ...(thrown as object) }, "offset") ?? 0;
  }
}

function isJsonLines(text: string): boolean {
  return text.split("\n").every((line) => line.trim() === "" || parseJson(line) !== undefined);
}
