import type { Key } from "ink";
import type { Point } from "../src/model/diagram/layout.ts";
import type { Input } from "../src/tui/view.ts";

const NAMES: readonly (readonly [keyof Key, string])[] = [
  ["upArrow", "up"],
  ["downArrow", "down"],
  ["leftArrow", "left"],
  ["rightArrow", "right"],
  ["pageUp", "pageup"],
  ["pageDown", "pagedown"],
  ["home", "home"],
  ["end", "end"],
  ["return", "enter"],
  ["escape", "esc"],
  ["backspace", "backspace"],
  ["delete", "delete"],
];

/** A button's number, the column and the row; a final `m` lets the button go. */
const MOUSE_REPORT = /^\[<(\d+);(\d+);(\d+)([Mm])$/;
const WHEEL: Record<string, string> = { 64: "up", 65: "down" };

/** What `useInput` heard, as the key bindings name it. The wheel is the arrow keys. */
export function inputOf(text: string, key: Key): Input | { readonly click: Point } | undefined {
  const [, button, column, row, final] = MOUSE_REPORT.exec(text) ?? [];
  if (button !== undefined) {
    if (button === "0" && final === "M") return { click: { x: Number(column) - 1, y: Number(row) - 1 } };
    return WHEEL[button] ? { key: WHEEL[button] } : undefined;
  }
  if (key.tab) return { key: key.shift ? "shift-tab" : "tab" };
  const name = NAMES.find(([flag]) => key[flag])?.[1] ?? (key.ctrl ? `ctrl-${text}` : undefined);
  if (name) return { key: name };
  if (text === "") return undefined;
  return [...text].length === 1 ? { key: text } : { pasted: text };
}
