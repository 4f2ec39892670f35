import { type Data, type DataMap, entriesOf, isDataList } from "../../../model/data.ts";
import { messageOf } from "../../../model/user-error.ts";
import { descend, joinWithinLimit } from "../limits.ts";
import { FunctionError, WrongType } from "./failure.ts";
import { toml } from "./lazy.ts";
import { formatFloat } from "./numbers.ts";

export function decodeToml(text: string): Data {
  let parsed: unknown;
  try {
    parsed = toml().parse(text, { integersAsBigInt: true });
  } catch (thrown) {
    throw new FunctionError(`toml: ${messageOf(thrown).split("\n")[0]}`);
  }
  return withoutDates(parsed, 0);
}

function withoutDates(value: unknown, depth: number): Data {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => withoutDates(item, descend(depth)));
  if (typeof value !== "object" || value === null) return value as Data;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutDates(item, descend(depth))]));
}

/** TOML as Go's usual library lays it out, which differs from ours: every table has a header, indented by its depth. */
export function encodeToml(data: Data): string {
  const table = entriesOf(data);
  if (!table) return inline(data);
  const lines = tableLines(table, []).map((line) => `${line}\n`);
  return joinWithinLimit(lines, "").replace(/^\n/, "");
}

function tableLines(table: DataMap, path: readonly string[]): string[] {
  const margin = "  ".repeat(path.length);
  const plain: string[] = [];
  const nested: string[][] = [];
  for (const [key, value] of presentEntries(table)) {
    const inner = [...path, key];
    const rows = isDataList(value) ? value.map(entriesOf).filter((row) => row !== undefined) : [];
    const map = entriesOf(value);
    if (map) nested.push(path.length === 0 ? [""] : [], [`${margin}[${inner.join(".")}]`], tableLines(map, inner));
    else if (isDataList(value) && rows.length > 0 && rows.length === value.length)
      for (const row of rows) nested.push(["", `${margin}[[${inner.join(".")}]]`], tableLines(row, inner));
    else plain.push(`${margin}${key} = ${inline(value)}`);
  }
  return [...plain, ...nested.flat()];
}

function presentEntries(table: DataMap): [string, Data][] {
  return Object.keys(table)
    .sort()
    .flatMap((key) => {
      const value = table[key] ?? null;
      return value === null ? [] : [[/^[\w-]+$/.test(key) ? key : JSON.stringify(key), value] as [string, Data]];
    });
}

function inline(value: Data): string {
  if (value === null) throw new WrongType("toml: cannot encode array with nil element");
  if (isDataList(value)) return `[${joinWithinLimit(value.map(inline), ", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number") return formatFloat(value).replace(/^-?\d+$/, "$&.0");
  const table = entriesOf(value);
  if (!table) return String(value);
  const pairs = presentEntries(table).map(([key, item]) => `${key} = ${inline(item)}`);
  return `{${joinWithinLimit(pairs, ", ")}}`;
}
