import { isDataList, Unknown } from "../../model/data.ts";
import {
  HIDDEN_TEXT,
  isSecret,
  joinValues,
  known,
  maskedText,
  textOf,
  UNKNOWN_TEXT,
  unknown,
  type Value,
} from "../../model/value.ts";
import { formatFloat } from "../gotemplate/go/numbers.ts";
import { childrenOf, type Item, shapeOf, unlistedOf } from "./item.ts";
import { LIMITS } from "./syntax.ts";

const PREVIEWED_ENTRIES = 12;

/** Results as the library prints them: joined by spaces, maps and lists as compact JSON. */
export function printItems(items: readonly Item[]): Value {
  const [only] = items;
  if (only && items.length === 1) return printItem(only);
  return joinValues(items.flatMap((item, index) => (index === 0 ? [printItem(item)] : [known(" "), printItem(item)])));
}

function printItem(item: Item): Value {
  const { data, secret } = item;
  if (data instanceof Unknown) return unknown(data.reason, secret);
  if (isScalar(item)) return { state: secret ? "hidden" : "known", text: scalarText(item) };
  const json = joinValues([...jsonPieces(item, 0)]);
  if (json.state === "known") return json;
  return json.state === "hidden" ? { ...json, masked: preview(item) } : { ...json, partial: preview(item) };
}

/** Results as a step shows them: a map or list is there, even when some of what it holds is not known. */
export function showItems(items: readonly Item[]): Value {
  const [only] = items;
  if (!only || items.length > 1 || only.data instanceof Unknown || isScalar(only)) return printItems(items);
  const pieces = [...jsonPieces(only, 0)];
  const json = joinValues(pieces.map((piece) => (piece.state === "unknown" ? known(UNKNOWN_TEXT) : piece)));
  return json.state === "hidden" || pieces.some(isSecret)
    ? { state: "hidden", text: textOf(json) ?? "", masked: preview(only) }
    : json;
}

function isScalar({ data }: Item): boolean {
  return typeof data !== "object" || data === null;
}

function scalarText({ data }: Item): string {
  return typeof data === "number" ? formatFloat(data) : String(data);
}

function* jsonPieces(item: Item, depth: number): Generator<Value> {
  const { data, secret } = item;
  if (data instanceof Unknown) yield unknown(data.reason, secret);
  else if (depth > LIMITS.depth) yield unknown("nested too deeply to print", true);
  else if (isScalar(item))
    yield { state: secret ? "hidden" : "known", text: typeof data === "string" ? quote(data) : String(data) };
  else {
    const list = isDataList(data);
    yield known(list ? "[" : "{");
    for (const [index, child] of childrenOf(item).entries()) {
      yield known((index > 0 ? "," : "") + (list ? "" : `${quote(String(child.path.at(-1)))}:`));
      yield* jsonPieces(child, depth + 1);
    }
    const unlisted = unlistedOf(item);
    if (unlisted) yield* jsonPieces(unlisted, depth);
    yield known(list ? "]" : "}");
  }
}

/** Go's encoder also escapes what is unsafe in HTML. */
function quote(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, escaped);
}

/** One level of a map or list, safe to show: `{ password: ‹hidden›, metadata: {…} }`. */
function preview(item: Item): string {
  const list = isDataList(item.data);
  const children = childrenOf(item);
  const entries = children
    .slice(0, PREVIEWED_ENTRIES)
    .map((child) => (list ? glimpse(child) : `${child.path.at(-1)}: ${glimpse(child)}`));
  if (children.length > PREVIEWED_ENTRIES || shapeOf(item).open !== undefined) entries.push("…");
  return list ? `[ ${entries.join(", ")} ]` : `{ ${entries.join(", ")} }`;
}

function glimpse(item: Item): string {
  if (item.data instanceof Unknown) return UNKNOWN_TEXT;
  if (isScalar(item)) return item.secret ? HIDDEN_TEXT : maskedText(printItem(item));
  return isDataList(item.data) ? "[…]" : "{…}";
}

/** A value as Go's `%v` shows it in an error message. */
export function goText(item: Item, depth = 0): string {
  if (item.data === null) return "<nil>";
  if (isScalar(item)) return scalarText(item);
  if (item.data instanceof Unknown || depth > LIMITS.depth) return UNKNOWN_TEXT;
  const children = childrenOf(item);
  if (isDataList(item.data)) return `[${children.map((child) => goText(child, depth + 1)).join(" ")}]`;
  return `map[${children.map((child) => `${child.path.at(-1)}:${goText(child, depth + 1)}`).join(" ")}]`;
}
