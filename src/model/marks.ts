import { maskedText, type Value } from "./value.ts";

// Messages are plain strings that carry their marks inline, between Unicode noncharacters, until they pass the gate.
// Never cut or pad marked text: do that to what the gate returns.

const SECRET_START = "\ufdd0";
const SECRET_END = "\ufdd1";
const FOREIGN_START = "\ufdd2";
const FOREIGN_END = "\ufdd3";
const ANY_MARK = /[\ufdd0-\ufdd3]/g;
const FOREIGN_MARK = /[\ufdd2\ufdd3]/g;
// A mark whose partner was cut off hides all the way to the text's edge.
const SECRET_PART = /\ufdd0([^\ufdd1]*)\ufdd1?|^([^\ufdd0\ufdd1]*)\ufdd1/g;
const FOREIGN_PART = /\ufdd2([^\ufdd3]*)\ufdd3?|^([^\ufdd2\ufdd3]*)\ufdd3/g;

/** Marks text as secret, or as computed from a secret. */
export function conceal(text: string): string {
  return SECRET_START + unmarked(text) + SECRET_END;
}

/** Marks text that we did not write and that may quote a secret: a log line, a status, a piece of a template. */
export function foreign(text: string): string {
  return FOREIGN_START + text.replace(FOREIGN_MARK, "") + FOREIGN_END;
}

/** A value as part of a message. */
export function mention(value: Value): string {
  return value.state === "hidden" ? conceal(value.text) : foreign(maskedText(value));
}

/** The real text, secrets included. For comparing, never for showing. */
export function unmarked(text: string): string {
  return text.replace(ANY_MARK, "");
}

export function resolveMarks(
  text: string,
  onSecret: (part: string) => string,
  onForeign: (part: string) => string,
): string {
  const withoutSecrets = text.replace(SECRET_PART, (_, whole?: string, cut?: string) => onSecret(whole ?? cut ?? ""));
  return unmarked(
    withoutSecrets.replace(FOREIGN_PART, (_, whole?: string, cut?: string) => onForeign(whole ?? cut ?? "")),
  );
}
