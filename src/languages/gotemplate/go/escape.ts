import { strayByte, toBytes } from "./bytes.ts";
import { hex, isPrintable } from "./quote.ts";

const ENTITIES: Readonly<Record<string, string>> = {
  "\0": "\ufffd",
  '"': "&#34;",
  "'": "&#39;",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "+": "&#43;",
};

export function escapeHtml(text: string): string {
  return text.replace(/["'&<>\0]/g, (character) => ENTITIES[character] ?? character);
}

/** What html/template does to an action's result outside any tag. */
export function escapeHtmlText(text: string): string {
  return escapeHtml(text).replaceAll("+", ENTITIES["+"] ?? "");
}

export function escapeJs(text: string): string {
  return text.replace(/[\\'"<>&=]|[^ -\u007f]/gu, (character) => {
    if ("\\'\"".includes(character)) return `\\${character}`;
    if (character > "~" && (isPrintable(character) || strayByte(character) !== undefined)) return character;
    return `\\u${hex(character.codePointAt(0) ?? 0, 4).toUpperCase()}`;
  });
}

/** Writes each run of characters that `unsafe` matches as `%XX`. */
export function percentEncode(text: string, unsafe: RegExp): string {
  return text.replace(unsafe, (run) => toBytes(run).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

export function escapeQuery(text: string): string {
  return percentEncode(text, /[^\w.~ -]+/g).replaceAll(" ", "+");
}
