import { unescape as percentDecoded } from "node:querystring";
import { decodeBase64, encodeBase64 } from "./contents.ts";
import type { Span } from "./field-path.ts";
import { parseJson, stringLeaves } from "./json.ts";

/** Shorter values would match ordinary words, and hiding those would give the value away. */
const SHORTEST = 8;
/** A longer value is found by its lines and leaves. */
const LONGEST = 16_384;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@"']{0,256}:)[^\s/"']{1,512}(?=@)/g;
/** Inside a value that is secret anyway, a wrong guess costs nothing. */
const URL_PASSWORD_IN_SECRET = /(?<=:\/\/[^\s:/@]{0,256}:)\S{1,512}(?=@)/g;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).{12,}$/;
const SETTING = /^\s*(?:-\s+|export\s+)?(?:["']?[\w./-]+["']?\s*(?:=|:\s))?\s*(.*?)[\s,]*$/;

/** Finds known secret values in foreign text: whole, trimmed, escaped, encoded, or as one leaf of a JSON or YAML value. */
export class Scrubber {
  /** By their first characters, so that one pass over a text finds them all. */
  private readonly forms: Map<string, Set<string>> = new Map();

  constructor(
    values: Iterable<string>,
    private readonly isName: (text: string) => boolean,
  ) {
    for (const value of new Set(values)) for (const part of partsOf(value)) this.add(part);
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; this.forms.size > 0 && start + SHORTEST <= text.length; start++) {
      for (const form of this.forms.get(text.slice(start, start + SHORTEST)) ?? []) {
        const length = matchLength(text, start, form);
        if (length > 0) spans.push({ start, end: start + length });
      }
    }
    return spans;
  }

  private add(part: string): void {
    if (part.length < SHORTEST || part.length > LONGEST || this.isName(part)) return;
    for (const form of formsOf(part)) {
      const head = form.slice(0, SHORTEST);
      this.forms.set(head, (this.forms.get(head) ?? new Set<string>()).add(form));
    }
  }
}

/** The whole form, or a long start of it: controllers cut their messages in the middle of a value. */
function matchLength(text: string, start: number, form: string): number {
  let length = SHORTEST;
  while (length < form.length && text[start + length] === form[length]) length++;
  if (length === form.length) return length;
  const end = start + length;
  return text.startsWith("...", end) || text[end] === "…" || (end === text.length && length >= 2 * SHORTEST)
    ? length
    : 0;
}

function partsOf(value: string, depth = 0): Set<string> {
  const parts = new Set([value, value.trim()]);
  if (/^[\w-]*$/.test(value) && value.length % 4 !== 0) return parts;
  const json = /^\s*[[{]/.test(value) && value.length < 64 * LONGEST ? parseJson(value) : undefined;
  const inner = json === undefined ? [] : leavesOf(json);
  if (json === undefined && /[\n:=]/.test(value)) {
    for (const line of value.split("\n", 2000)) {
      if (line.length > 2048 || line.startsWith("-----")) continue;
      const leaf = SETTING.exec(line)?.[1] ?? "";
      parts.add(leaf.replace(/^(["'])(.*)\1$/, "$2"));
      for (const word of line.split(/\s+/)) if (RANDOM_WORD.test(word)) parts.add(word);
    }
  }
  for (const [password] of value.slice(0, LONGEST).matchAll(URL_PASSWORD_IN_SECRET))
    parts.add(password).add(percentDecoded(password));
  const decoded = value.length <= LONGEST ? decodeBase64(value.trim()) : undefined;
  if (decoded && /^[\t\n\r -~]+$/.test(decoded)) inner.push(decoded);
  if (depth < 3) for (const leaf of inner) for (const part of partsOf(leaf, depth + 1)) parts.add(part);
  return parts;
}

function leavesOf(json: NonNullable<ReturnType<typeof parseJson>> | null): string[] {
  try {
    return [...stringLeaves(json)].map(({ text }) => text);
  } catch {
    return []; // nested beyond the stack; the whole value is still known
  }
}

function formsOf(part: string): Set<string> {
  const base64 = encodeBase64(part);
  const forms = new Set([part, base64, base64.replace(/=+$/, "")]);
  if (/^[\w.-]*$/.test(part)) return forms;
  const escaped = JSON.stringify(part).slice(1, -1);
  const goEscaped = escaped.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const percent = encodeURIComponent(Buffer.from(part).toString());
  const query = percent.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  for (const form of [escaped, goEscaped, percent, query, query.replaceAll("%20", "+"), part.replaceAll("'", "''")])
    forms.add(form);
  return forms.add(JSON.stringify(escaped).slice(1, -1));
}

const CREDENTIAL_NAME =
  /(?:passw(?:or)?d|passphrase|pwd|token|(?:client|api|app|signing|shared)[_.-]?secret|(?:api|access|secret|private|signing|encryption)[_.-]?key)$/i;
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
