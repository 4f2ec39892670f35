import type { Binding, KeyResult, View } from "../view.ts";

const LONGEST_FILTER = 200;

/** Whether a text holds every word of a filter, in any case. */
export function passes(filter: string, text: string): boolean {
  const lower = text.toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** A typed line after backspace, ctrl-w or ctrl-u. */
export function erased(text: string, key: string): string {
  return key === "ctrl-u" ? "" : text.replace(key === "ctrl-w" ? /\S*\s*$/ : /.$/u, "");
}

function typing(text: string): KeyResult {
  return { filter: { text: text.slice(0, LONGEST_FILTER), typing: true } };
}

export function typeInFilter({ filter }: View, text: string): KeyResult {
  return typing((filter?.text ?? "") + text.replaceAll("\n", " "));
}

/** These come before a view's own keys, in the views that can be filtered. */
export const FILTER_KEYS: readonly Binding<View, never>[] = [
  {
    keys: ["/"],
    help: "Keep only the rows that hold these words; in a view without rows, search everything",
    when: ({ type }) => type.filters === true,
    hint: () => ["/", "filter"],
    rank: 2,
    run: ({ filter }) => typing(filter?.text ?? ""),
  },
  {
    keys: ["enter"],
    help: "Stop typing, and keep the filter",
    when: ({ filter }) => filter?.typing === true,
    hint: () => ["enter", "keep the filter"],
    run: ({ filter }) => ({ filter: filter?.text.trim() ? { ...filter, typing: false } : null }),
  },
  {
    keys: ["backspace", "ctrl-w", "ctrl-u"],
    help: "Delete a character, a word, or all of it",
    when: ({ filter }) => filter?.typing === true,
    run: ({ filter }, _, key) => typing(erased(filter?.text ?? "", key)),
  },
  {
    keys: ["esc"],
    help: "Drop the filter",
    when: ({ filter }) => filter !== undefined,
    hint: () => ["esc", "show all"],
    rank: 2,
    run: () => ({ filter: null }),
  },
];
