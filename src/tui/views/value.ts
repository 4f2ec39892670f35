import type { Gate, ShownValue } from "../../model/gate.ts";
import { HIDDEN_TEXT, isSecret, UNKNOWN_TEXT, type Value } from "../../model/value.ts";
import type { View } from "../view.ts";
import { openText } from "./text.ts";

export function gateFor(gate: Gate, revealed: boolean): Gate {
  return revealed ? gate.revealing() : gate;
}

/** `shown` is what the gate made of the value. */
export function valueText(value: Value, shown: ShownValue): string {
  if (shown.state === "hidden") return shown.text ?? HIDDEN_TEXT;
  const isReason = value.state === "unknown" && value.partial === undefined;
  return isReason ? `${UNKNOWN_TEXT} ${shown.text ?? ""}` : shown.text || '""';
}

/** Whether revealing would show more of the value. */
export function hidesSomething(value: Value | undefined, gate: Gate): boolean {
  if (value === undefined || value.state === "unknown" || gate.showsSecrets) return false;
  return isSecret(value) || gate.secretSpans(value.text).length > 0;
}

/** A value in full. A last line feed is drawn, since it is so often the fault. */
export function fullValue(value: Value, gate: Gate): string {
  return valueText(value, gate.value(value)).replace(/\n$/, "↵");
}

export function openValue(title: string, value: Value, gate: Gate): View {
  return openText(title, (revealed) => fullValue(value, gateFor(gate, revealed)), hidesSomething(value, gate));
}
