import type { Span } from "./field-path.ts";

const URL_PASSWORD = /(?<=:\/\/[^\s:/@"']{0,256}:)[^\s/"']{1,512}(?=@)/g;
const CREDENTIAL_NAME =
  /(?:passw(?:or)?d|passphrase|(?<!proxy|cgi|wsgi|grpc)[_.-]pass|pwd|token|(?:client|api|app|signing|shared|jwt|session|cookie|hmac)[_.-]?secret|(?:api|access|secret|private|signing|encryption)[_.-]?key)$/i;
const ASSIGNMENT = /(?<![\w.-])([\w.-]{3,80})(\\?["']?(?::[ \t]+|:(?=\\?")|[ \t]?=[ \t]?)\\?["']?)([^\s"'\\,;&]+)/g;
const NAMED_VALUE =
  /\bname\\?"?:[ \t]*\\?["']?([\w.-]{3,80})(\\?["']?,?(?:\s|\\n){0,80}\\?"?value\\?"?:[ \t]*\\?["']?)([^\s"'\\]+)/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{16,}/g;
/** fasttemplate's error quotes a whole field, and then its rest, where a password may stand under any name. */
const QUOTED_TEMPLATE = [
  /(?<=Cannot find end tag=\\?"\}\}\\?" in the template=\\?").+?(?=\\?" starting from |$)/gm,
  /(?<=" starting from \\?" ?[\w./[\]-]{0,120} ?\}?)(?![\w./[\]}-]).+$/gm,
];
/** A reference, a path or a keyword, which is no credential. */
const NOT_A_LITERAL = /^(?:[{$<%/‹•[(|>*&!.~]|(?:true|false|null|nil)$)|\{\{|\$[{(]/;

/** Whether a variable or setting of this name usually holds a credential, and this value looks like a literal one. */
export function looksLikeCredential(name: string, value: string): boolean {
  return CREDENTIAL_NAME.test(name) && value !== "" && !NOT_A_LITERAL.test(value);
}

/** Credentials written into text that is not marked secret: `password: hunter2`, `user:pw@host`, a bearer token. */
export function credentialSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const pattern of [URL_PASSWORD, BEARER]) {
    for (const { 0: value, index } of text.matchAll(pattern)) {
      if (!/\{\{|\$[{(]|<%|^[$‹]/.test(value)) spans.push({ start: index, end: index + value.length });
    }
  }
  for (const pattern of text.includes("Cannot find end tag") ? QUOTED_TEMPLATE : []) {
    for (const { 0: quoted, index } of text.matchAll(pattern)) spans.push({ start: index, end: index + quoted.length });
  }
  for (const pattern of [ASSIGNMENT, NAMED_VALUE]) {
    for (const { 0: whole, 1: name = "", 2: joint = "", 3: value = "", index } of text.matchAll(pattern)) {
      if (!looksLikeCredential(name, value)) continue;
      const start = index + whole.length - value.length;
      // In `reading token: open /x`, a bare short word after the colon is prose.
      if (/^:[ \t]+$/.test(joint) && /^[A-Za-z]{1,12}:?$/.test(value) && text[start + value.length] === " ") continue;
      const quote = /["']$/.exec(joint)?.[0];
      const closing = quote ? text.slice(start, start + 512).search(new RegExp(`\\\\?${quote}|\\n`)) : -1;
      spans.push({ start, end: start + Math.max(closing, value.length) });
    }
  }
  return spans;
}
