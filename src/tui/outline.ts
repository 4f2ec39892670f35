import { blockYaml } from "../languages/yaml/stringify.ts";
import { type FieldPath, startsWithPath } from "../model/field-path.ts";
import { childrenOf, type Json } from "../model/json.ts";
import { passes } from "./keys/filter.ts";
import { memoLast } from "./memo.ts";

/** One line of a value written as YAML, with the field that it belongs to. */
export interface OutlineRow {
  readonly path: FieldPath;
  readonly indent: number;
  /** The dashes and the key: "- name: ". */
  readonly label: string;
  readonly text: string;
}

/** `lead` is what already stands on the value's first line: its key, its dash, or both. */
function* rowsOf(value: Json, path: FieldPath, lead: OutlineRow, indent: number): Generator<OutlineRow> {
  const children = childrenOf(value);
  if (typeof value === "string" && value.includes("\n")) {
    yield { ...lead, path, text: value.endsWith("\n") ? "|" : "|-" };
    for (const text of value.replace(/\n$/, "").split("\n")) yield { path, indent, label: "", text };
  } else if (children.length === 0) yield { ...lead, path, text: blockYaml(value) };

  const ownLine = children.length > 0 && typeof path.at(-1) === "string";
  if (ownLine) yield { ...lead, path };
  for (const [index, [step, child]] of children.entries()) {
    const label = typeof step === "number" ? "- " : `${blockYaml(step)}: `;
    const start = index === 0 && !ownLine ? lead : { path, indent, label: "", text: "" };
    yield* rowsOf(child ?? null, [...path, step], { ...start, label: start.label + label }, indent + 2);
  }
}

/** The value must have passed the gate. */
export function outline(value: Json): OutlineRow[] {
  return [...rowsOf(value, [], { path: [], indent: 0, label: "", text: "" }, 0)];
}

export function outlineText(rows: readonly OutlineRow[]): string {
  return rows.map(({ indent, label, text }) => " ".repeat(indent) + label + text).join("\n");
}

/** The places of the rows that pass a filter, and of those with the rows that they stand under or hold. */
export const rowsPassing = memoLast((rows: readonly OutlineRow[], filter: string) => {
  const matches = [...rows.entries()].flatMap(([place, { label, text }]) =>
    passes(filter, label + text) ? place : [],
  );
  const shown = new Set(matches);
  let within = Number.POSITIVE_INFINITY;
  for (const [place, { indent }] of rows.entries()) {
    if (indent > within) shown.add(place);
    else within = shown.has(place) ? indent : Number.POSITIVE_INFINITY;
  }
  let depth = 0;
  for (const [place, { indent }] of [...rows.entries()].reverse()) {
    if (indent < depth) shown.add(place);
    if (shown.has(place)) depth = indent;
  }
  return { matches, shown: [...shown].sort((a, b) => a - b) };
});

/** The first row of a field. An absent field gives its nearest ancestor. */
export function rowOfField(rows: readonly OutlineRow[], field: FieldPath): number {
  for (let length = field.length; length > 0; length--) {
    const prefix = field.slice(0, length);
    const index = rows.findIndex(({ path }) => startsWithPath(path, prefix));
    if (index >= 0) return index;
  }
  return 0;
}
