import { looksLikeCredential } from "../../../model/credentials.ts";
import { type Data, entriesOf, Hidden, isDataList, Unknown } from "../../../model/data.ts";
import { type FieldPath, startsWithPath } from "../../../model/field-path.ts";
import { type Gate, printable } from "../../../model/gate.ts";
import type { Json } from "../../../model/json.ts";
import { HIDDEN_TEXT, UNKNOWN_TEXT } from "../../../model/value.ts";
import type { Excerpt } from "../../frame.ts";
import { memoLast } from "../../memo.ts";
import { pointer } from "../../status.ts";
import { indented, type OutlineRow, outline, rowOfField } from "../../text/outline.ts";

const DEEPEST = 40;

function shown(data: Data | undefined, gate: Gate, name: string, secret: boolean, depth: number): Json {
  if (depth > DEEPEST) return "…";
  if (data instanceof Unknown) return UNKNOWN_TEXT;
  if (data instanceof Hidden) return shown(data.value, gate, name, true, depth);
  if (isDataList(data)) return data.map((item) => shown(item, gate, "", secret, depth + 1));
  const entries = entriesOf(data);
  if (entries) {
    const nameOf = (key: string): string => (key === "value" && typeof entries.name === "string" ? entries.name : key);
    return Object.fromEntries(
      Object.entries(entries).map(([key, item]) => [printable(key), shown(item, gate, nameOf(key), secret, depth + 1)]),
    );
  }
  const guessed = typeof data === "string" && looksLikeCredential(name, data);
  if ((secret || guessed) && !gate.showsSecrets) return HIDDEN_TEXT;
  if (typeof data === "string") return gate.foreign(data);
  if (typeof data === "bigint") return Number.isSafeInteger(Number(data)) ? Number(data) : String(data);
  return typeof data === "object" ? null : (data ?? null);
}

/** What a template reads, as YAML. */
export const inputRows = memoLast((data: Data, gate: Gate): OutlineRow[] => outline(shown(data, gate, "", false, 0)));

/** The inputs around the place that a step reads. */
export function inputExcerpt(data: Data, read: FieldPath, gate: Gate, height: number): Excerpt {
  const rows = inputRows(data, gate);
  const cursor = rowOfField(rows, read);
  const found = read.length > 0 && startsWithPath(rows[cursor]?.path ?? [], read.slice(0, 1));
  const above = found ? Math.floor((height - 1) / 3) : 0;
  const top = Math.max(0, Math.min(cursor - above, rows.length - height));
  const lines = rows
    .slice(top, top + height)
    .map((row, index) => [pointer(found && top + index === cursor), ...indented(row)]);
  return { lines, moreAbove: top > 0, moreBelow: top + height < rows.length };
}
