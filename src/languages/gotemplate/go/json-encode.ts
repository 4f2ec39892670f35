import { descend, joinWithinLimit, spendOnText } from "../limits.ts";
import { strayByte } from "./bytes.ts";
import { FunctionError, WrongType } from "./failure.ts";
import { entriesOf, fieldsOf, reveal } from "./marks.ts";
import { formatFloat } from "./numbers.ts";
import { hex } from "./quote.ts";
import { Complex, GoList, GoMap, GoStruct, type GoValue, Int, isNil } from "./values.ts";

export interface JsonStyle {
  readonly indent?: string;
  /** Leaves `<`, `>` and `&` as they are. */
  readonly raw?: boolean;
}

/** Go's `json.Marshal`. */
export function encodeJson(marked: GoValue, style: JsonStyle = {}, depth = 0): string {
  const value = reveal(marked);
  if (isNil(value)) return "null";
  if (typeof value === "string") return encodeString(value, style);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new FunctionError(`json: unsupported value: ${formatFloat(value)}`);
    return Object.is(value, -0) ? "-0" : String(value);
  }
  if (typeof value !== "object") return String(value);
  if (value instanceof Int) return String(value.value);
  if (value instanceof Complex) throw new WrongType("json: unsupported type: complex128");
  if ((value instanceof GoStruct ? value.fields : value).nil) return "null";
  if (value instanceof GoStruct && value.behaviour.json !== undefined)
    return encodeJson(value.behaviour.json, style, depth);
  const inner = (item: GoValue): string => encodeJson(item, style, descend(depth));
  if (value instanceof GoList) return enclose("[]", value.items.map(inner), style, depth);
  const colon = style.indent ? ": " : ":";
  const entries = value instanceof GoMap ? entriesOf(value) : fieldsOf(value);
  const members = entries.map(([key, item]) => inner(key) + colon + inner(item));
  return enclose("{}", members, style, depth);
}

function enclose(brackets: string, parts: readonly string[], { indent }: JsonStyle, depth: number): string {
  if (parts.length === 0) return brackets;
  const line = (level: number): string => (indent ? `\n${indent.repeat(level)}` : "");
  return brackets[0] + line(depth + 1) + joinWithinLimit(parts, `,${line(depth + 1)}`) + line(depth) + brackets[1];
}

function encodeString(text: string, { raw }: JsonStyle): string {
  const encoded = text.replace(/[^ !#-%'-;=?-[\]-\u2027\u202a-\ud7ff\ue000-\u{10ffff}]/gu, (character) => {
    if (strayByte(character) !== undefined) return "\\ufffd";
    if ("<>&".includes(character) && raw) return character;
    if ("<>&\u2028\u2029".includes(character)) return `\\u${hex(character.charCodeAt(0), 4)}`;
    return JSON.stringify(character).slice(1, -1);
  });
  spendOnText(encoded.length);
  return `"${encoded}"`;
}
