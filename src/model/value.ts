/**
 * A piece of text with its two marks. `text` is always the real text, for computing with.
 * Only the gate turns a Value into something that may be shown.
 */
export type Value =
  | { readonly state: "known"; readonly text: string }
  /** `masked` is a safe stand-in that says more than ‹hidden›, such as a map's keys. */
  | { readonly state: "hidden"; readonly text: string; readonly masked?: string }
  /** `partial` is the text with ‹unknown› and ‹hidden› in the gaps. It is safe to show. */
  | { readonly state: "unknown"; readonly reason: string; readonly secret?: boolean; readonly partial?: string };

export const HIDDEN_TEXT = "‹hidden›";
export const UNKNOWN_TEXT = "‹unknown›";

export function known(text: string): Value {
  return { state: "known", text };
}

export function hidden(text: string): Value {
  return { state: "hidden", text };
}

export function unknown(reason: string, secret = false): Value {
  return { state: "unknown", reason, secret };
}

export function isSecret(value: Value): boolean {
  return value.state === "hidden" || (value.state === "unknown" && value.secret === true);
}

/** The real text, which may be secret; undefined when it is unknown. */
export function textOf(value: Value | undefined): string | undefined {
  return value === undefined || value.state === "unknown" ? undefined : value.text;
}

/** Whatever is computed from a secret is secret, and from an unknown, unknown. */
export function mapValue(value: Value, compute: (text: string) => string): Value {
  if (value.state === "unknown") return unknown(value.reason, value.secret);
  return { state: value.state, text: compute(value.text) };
}

/** The text with a stand-in for whatever is secret or unknown. */
export function maskedText(value: Value): string {
  if (value.state === "known") return value.text;
  return value.state === "hidden" ? (value.masked ?? HIDDEN_TEXT) : (value.partial ?? UNKNOWN_TEXT);
}

export function joinValues(parts: readonly Value[]): Value {
  const secret = parts.some(isSecret);
  const gap = parts.find((part) => part.state === "unknown");
  if (gap) return { state: "unknown", reason: gap.reason, secret, partial: parts.map(maskedText).join("") };
  const text = parts.map(textOf).join("");
  return secret ? { state: "hidden", text, masked: parts.map(maskedText).join("") } : known(text);
}

/** Secret as a whole: not even a masked or partial form of it may be shown. */
export function whollySecret(value: Value): Value {
  return value.state === "unknown" ? unknown(value.reason, true) : hidden(value.text);
}

/** How much text it holds, for limits on size. */
export function lengthOf(value: Value): number {
  return (value.state === "unknown" ? (value.partial ?? "") : value.text).length;
}
