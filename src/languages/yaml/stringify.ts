import { isList, isObject, type Json, type JsonObject } from "../../model/json.ts";
import { resolvePlain } from "./resolve.ts";
import { ESCAPES } from "./scalars.ts";

interface Layout {
  readonly keys: (map: JsonObject) => string[];
  /** A string breaks at its first space past this column. */
  readonly width: number;
  /** A list in a map stands further in than its key. */
  readonly indentsLists?: boolean;
}

const AS_GO: Layout = { keys: (map) => Object.keys(map).sort(naturalOrder), width: 80 };
const AS_GIVEN: Layout = { keys: Object.keys, width: Infinity };

/** YAML as sigs.k8s.io/yaml writes it, and so Helm's `toYaml` and kubectl: sorted keys, folded lines, a last newline. */
export function stringifyYaml(value: Json): string {
  return `${block(value, 0, 0, AS_GO)}\n`;
}

/** As Helm's `toYamlPretty` writes it. */
export function prettyYaml(value: Json): string {
  return block(value, 0, 0, { ...AS_GO, width: Infinity, indentsLists: true });
}

/** YAML for a person's file: keys in the given order, no folding, and no last newline. */
export function blockYaml(value: Json): string {
  return block(value, 0, 0, AS_GIVEN);
}

/** YAML on one line, safe inside brackets too. */
export function flowYaml(value: Json): string {
  if (isList(value)) return `[${value.map(flowYaml).join(", ")}]`;
  if (isObject(value))
    return `{${entriesOf(value, AS_GIVEN)
      .map(([key, item]) => `${flowYaml(key)}: ${flowYaml(item)}`)
      .join(", ")}}`;
  return typeof value === "string" && /^:|[\n,?[\]{}]/.test(value) ? doubleQuoted(value) : blockYaml(value);
}

function isFilled(value: Json): boolean {
  return typeof value === "object" && value !== null && Object.values(value).some((item) => item !== undefined);
}

/** The text of a value that starts at `column`, with its further lines indented by `indent`. */
function block(value: Json, indent: number, column: number, layout: Layout): string {
  const newLine = `\n${" ".repeat(indent)}`;
  if (typeof value === "string") return string(value, Math.max(indent, 2), column, layout.width);
  if (typeof value === "number") return number(value);
  if (!isFilled(value)) return JSON.stringify(value);
  if (isList(value)) return value.map((item) => `- ${block(item, indent + 2, indent + 2, layout)}`).join(newLine);
  const lines = entriesOf(value as JsonObject, layout).map(([name, item]) => {
    const key = name.includes("\n") ? doubleQuoted(name) : string(name, 0, 0, Infinity);
    if (!isFilled(item)) return `${key}: ${block(item, indent + 2, indent + key.length + 2, layout)}`;
    const inner = isList(item) && !layout.indentsLists ? indent : indent + 2;
    return `${key}:\n${" ".repeat(inner)}${block(item, inner, inner, layout)}`;
  });
  return lines.join(newLine);
}

function entriesOf(map: JsonObject, layout: Layout): [string, Json][] {
  return layout.keys(map).flatMap((key): [string, Json][] => (map[key] === undefined ? [] : [[key, map[key]]]));
}

function number(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(value) ? size < 2 ** 64 : size >= 1e-4 && size < 1e6) return String(value);
  return value.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
}

const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const NEEDS_ESCAPE = /[^\x20\x21\x23-\x5b\x5d-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const NOT_PLAIN = /^[ #,[\]{}&*!|>'"%@`]|^[-?](?: |$)|^---|^\.\.\.|:(?: |$)| #| $/;
/** Dates and base 60 read back as strings here, but not in every parser. */
const AMBIGUOUS = /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d?:\d\d?\S*)?|<<)$/;

function string(text: string, indent: number, column: number, width: number): string {
  const fold = (written: string, spaces: RegExp): string => folded(written, spaces, indent, column, width);
  const lines = text.includes("\n");
  if (UNPRINTABLE.test(text) || (lines ? / \n| $/.test(text) : resolvePlain(text) !== text || AMBIGUOUS.test(text)))
    return fold(doubleQuoted(text), /(?<!^"| ) (?!"$)/g);
  if (lines) return literal(text, indent);
  if (NOT_PLAIN.test(text)) return fold(`'${text.replaceAll("'", "''")}'`, /(?<!^'| ) (?! |'$)/g);
  return fold(text, /(?<! ) (?! )/g);
}

function literal(text: string, indent: number): string {
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const lines = text.replace(/\n$/, "").split("\n");
  const body = lines.map((line) => (line === "" ? "" : " ".repeat(indent) + line)).join("\n");
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${body}`;
}

function folded(written: string, spaces: RegExp, indent: number, column: number, width: number): string {
  if (column + written.length <= width) return written;
  let lineOrigin = -column;
  return written.replace(spaces, (space, at: number) => {
    if (at - lineOrigin <= width) return space;
    const guard = written[at + 1] === " " ? "\\" : "";
    lineOrigin = at + 1 - indent - guard.length;
    return `\n${" ".repeat(indent)}${guard}`;
  });
}

export function doubleQuoted(text: string): string {
  const escaped = text.replace(NEEDS_ESCAPE, (character) => {
    const letter = Object.keys(ESCAPES).find((name) => ESCAPES[name] === character);
    if (letter !== undefined) return `\\${letter}`;
    const point = character.codePointAt(0) ?? 0;
    const [prefix, digits] = point <= 0xff ? ["x", 2] : point <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${prefix}${point.toString(16).toUpperCase().padStart(digits, "0")}`;
  });
  return `"${escaped}"`;
}

/** go-yaml's order of keys: runs of digits by their value, and letters after everything else. */
function naturalOrder(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const [xLetter, yLetter] = [/\p{L}/u.test(x), /\p{L}/u.test(y)];
  if (xLetter && yLetter) return x < y ? -1 : 1;
  if (xLetter || yLetter) return xLetter ? 1 : -1;
  const shared = /[1-9]\d*$/.test(a.slice(0, at)) ? "1" : "";
  const [m = "", n = ""] = [a, b].map((key) => /^\d*/.exec(key.slice(at))?.[0]);
  return Number(shared + m) - Number(shared + n) || m.length - n.length || (x < y ? -1 : 1);
}
