import { spend } from "../limits.ts";
import { byteAsText, fromBytes, strayByte, toBytes } from "./bytes.ts";

const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]{3})|([\s\S]?))/g;

export function isPrintable(character: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
}

export function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}

/** Go's `%q`. */
export function quoteGo(text: string, mark = '"', asciiOnly = false): string {
  const escaped = text.replace(/[^ !#-&(-[\]-~]/gu, (character) => {
    spend(1 / 8);
    if (character === mark || character === "\\") return `\\${character}`;
    const code = character.codePointAt(0) ?? 0;
    if (isPrintable(character) && !(asciiOnly && code > 0x7f)) return character;
    const letter = Object.keys(LETTER_ESCAPES).find((key) => LETTER_ESCAPES[key] === character);
    if (letter) return `\\${letter}`;
    const byte = code < 0x80 ? code : strayByte(character);
    if (byte !== undefined) return `\\x${hex(byte, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + escaped + mark;
}

/** Go's `%#U`: `U+002D '-'`. */
export function describeCharacter(character: string): string {
  const code = `U+${hex(character.codePointAt(0) ?? 0, 4).toUpperCase()}`;
  return isPrintable(character) ? `${code} '${character}'` : code;
}

/** The value of a Go literal in any of its three kinds of quotes; undefined when an escape is wrong. */
export function unquoteGo(literal: string): string | undefined {
  const body = literal.slice(1, -1);
  if (literal[0] === "`") return body.replaceAll("\r", "");
  if (!body.includes("\\")) return body;
  let valid = true;
  const text = body.replace(ESCAPE, (_, x?: string, u?: string, long?: string, octal?: string, letter = "") => {
    const byte = x ? Number.parseInt(x, 16) : octal ? Number.parseInt(octal, 8) : undefined;
    if (byte !== undefined && byte < 256) return byteAsText(byte);
    const code = Number.parseInt(u ?? long ?? "", 16);
    if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
    const plain = letter === literal[0] ? letter : LETTER_ESCAPES[letter];
    valid &&= plain !== undefined;
    return plain ?? "";
  });
  return valid ? fromBytes(toBytes(text)) : undefined;
}
