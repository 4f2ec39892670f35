import { unescape as percentDecoded } from "node:querystring";
import { decodeBase64, encodeBase64 } from "./contents.ts";
import type { Span } from "./field-path.ts";
import { type Json, parseJson, stringLeaves } from "./json.ts";
import { append } from "./multimap.ts";

/** Shorter values would match ordinary words, and hiding those would give the value away. */
const SHORTEST = 8;
/** A longer value is found by its lines and leaves. */
const LONGEST = 16_384;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,256}:)\S{1,512}(?=@)/g;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).{12,}$/;
const SETTING = /^\s*(?:-\s+|export\s+)?(?:["']?[\w./-]+["']?\s*(?:=|:\s))?\s*(.*?)[\s,]*$/;

/** Finds known secret values in foreign text: whole, trimmed, escaped, encoded, or as one leaf of a JSON or YAML value. */
export class Scrubber {
  /** By the first characters of each form, so that one pass over a text finds them all. */
  private readonly parts: Map<string, string[]> = new Map();
  /** Worked out on the first hit: a cluster has thousands of values, and a log quotes few. */
  private readonly forms: Map<string, readonly string[]> = new Map();

  constructor(
    values: Iterable<string>,
    private readonly isName: (text: string) => boolean,
  ) {
    const seen = new Set<string>();
    for (const value of values) {
      if (value.length < SHORTEST || seen.has(value)) continue;
      for (const part of partsOf(value)) {
        if (part.length < SHORTEST || part.length > LONGEST || seen.has(part)) continue;
        seen.add(part);
        for (const head of headsOf(part)) append(this.parts, head, part);
      }
    }
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; this.parts.size > 0 && start + SHORTEST <= text.length; start++) {
      const head = text.slice(start, start + SHORTEST);
      for (const part of this.parts.get(head) ?? []) {
        const forms = this.forms.get(part) ?? [...formsOf(part)];
        this.forms.set(part, forms);
        const length = Math.max(...forms.map((form) => (form.startsWith(head) ? matchLength(text, start, form) : 0)));
        if (length > 0 && !this.isName(part)) spans.push({ start, end: start + length });
      }
    }
    return spans;
  }
}

function headsOf(part: string): Iterable<string> {
  const start = part.slice(0, SHORTEST + 1);
  if (/^[\w.-]*$/.test(start)) return [start.slice(0, SHORTEST), btoa(start.slice(0, (SHORTEST * 3) / 4))];
  return new Set([...formsOf(start)].map((form) => form.slice(0, SHORTEST)));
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
  const isCertificate = value.startsWith("-----BEGIN CERTIFICATE-----") && !value.includes("PRIVATE KEY");
  if (isCertificate || /^[0-9a-f]*$/.test(value)) return parts;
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
  for (const [password] of value.slice(0, LONGEST).matchAll(URL_PASSWORD))
    parts.add(password).add(percentDecoded(password));
  const decoded = value.length <= LONGEST ? decodeBase64(value.trim()) : undefined;
  if (decoded && /^[\t\n\r -~]+$/.test(decoded)) inner.push(decoded);
  if (depth < 3) for (const leaf of inner) for (const part of partsOf(leaf, depth + 1)) parts.add(part);
  return parts;
}

function leavesOf(json: Json): string[] {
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
