import { looksLikeCredential } from "../../../model/credentials.ts";
import { type Data, entriesOf, Hidden, isDataList, Unknown } from "../../../model/data.ts";
import { type FieldPath, overlaps, startsWithPath } from "../../../model/field-path.ts";
import { type Gate, printable } from "../../../model/gate.ts";
import type { Json } from "../../../model/json.ts";
import { HIDDEN_TEXT, UNKNOWN_TEXT } from "../../../model/value.ts";
import { memoLast } from "../../memo.ts";
import { type OutlineRow, outline, rowOfField } from "../../outline.ts";
import type { Run } from "./run.ts";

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

function pathReadBy({ steps, trace }: Run, step: number): FieldPath {
  const { span, error } = steps[step] ?? {};
  if (error !== undefined && trace.error?.missing) return trace.error.missing.path;
  return (span && trace.reads?.find((read) => overlaps(read.span, span))?.path) ?? [];
}

/** The row of the input that a step reads. Undefined when it reads none. */
export function rowReadBy(rows: readonly OutlineRow[], run: Run, step: number): number | undefined {
  const read = pathReadBy(run, step);
  const row = rowOfField(rows, read);
  return read.length > 0 && startsWithPath(rows[row]?.path ?? [], read.slice(0, 1)) ? row : undefined;
}
