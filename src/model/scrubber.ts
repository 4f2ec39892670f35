import { decodeBase64 } from "./contents.ts";
import { passwordSpans } from "./credentials.ts";
import type { Span } from "./field-path.ts";
import { parseJson, stringLeaves } from "./json.ts";
import { isPlain } from "./plain-words.ts";
import { unescaped } from "./unescape.ts";

/** The shortest piece that is looked for. Shorter ones would match ordinary words, and hiding those gives them away. */
const PIECE = 8;
/** A longer value is found by its settings and leaves. */
const LONGEST = 16_384;
/** A piece that many values share, such as `postgres`, tells none of them apart. */
const MOST_SHARERS = 8;
const SETTING = /^\s*(?:-\s+|export\s+)?(?:["']?[\w./-]+["']?\s*(?:=|:\s))?\s*(.*?)[\s,]*$/;
const WORDS: readonly RegExp[] = [/[A-Za-z0-9]{4,}/g, /[^\s=:,;()[\]{}]{4,}/g];
/** Values that are not yet read keep their objects alive, which a long session must not pile up. */
const MOST_UNREAD = 16;

type IsName = (text: string) => boolean;

/** Remembers secret values, and finds any long enough piece of one in a text, however it was quoted or encoded. */
export class Scrubber {
  private readonly values: Set<string> = new Set();
  /** Read and indexed at the first search: a healthy cluster's report quotes nothing. */
  private readonly unread: Iterable<string>[] = [];
  private readonly unindexed: string[] = [];
  private readonly parts: Set<string> = new Set();
  private readonly partsByPiece: Map<number, string[]> = new Map();
  /** Too short to be a piece, but no ordinary word either. They count only where they stand alone. */
  private readonly words: Set<string> = new Set();

  remember(values: Iterable<string>): void {
    if (this.unread.push(values) > MOST_UNREAD) this.read();
  }

  private read(): void {
    for (const value of this.unread.splice(0).flatMap((values) => [...values])) {
      if (!this.values.has(value)) this.unindexed.push(value);
      this.values.add(value);
    }
  }

  spansIn(original: string, isName: IsName): Span[] {
    this.read();
    for (const value of this.unindexed.splice(0)) for (const part of partsOf(value)) this.index(part);
    if (this.parts.size === 0) return [];
    const { text, originalSpan } = unescaped(original);
    const spans = this.find(text, isName).map(originalSpan);
    for (const { 0: run, index } of original.matchAll(/[\w+/-]{8,}=*/g)) {
      if (
        /.[A-Z\d]/.test(run) &&
        decodings(run).some((decoded) => this.find(unescaped(decoded).text, isName).length > 0)
      )
        spans.push({ start: index, end: index + run.length });
    }
    return spans;
  }

  private index(written: string): void {
    const part = written.length > LONGEST ? "" : unescaped(written).text.trim();
    if (part.length < 4 || this.parts.has(part)) return;
    this.parts.add(part);
    if (part.length < PIECE && (!isPlain(part) || /^[a-z]{4,}\d+$/i.test(part))) this.words.add(part);
    // A parser that stops at a `/` or a `#` inside a password quotes only what came before it.
    if (part.length <= 64)
      for (const word of part.match(/[A-Za-z0-9]{4,}/g) ?? [])
        if (word.length < PIECE && !isPlain(word)) this.words.add(word);
    // A match grows both ways from any piece, so a long value needs only some of its pieces in the index.
    const stride = Math.min(24, Math.ceil(part.length / 24));
    for (let start = 0; start + PIECE <= part.length; start += stride) {
      const hash = hashOfPiece(part, start);
      const sharers = this.partsByPiece.get(hash);
      if (!sharers) this.partsByPiece.set(hash, [part]);
      else if (sharers.length < MOST_SHARERS || part.length === PIECE) sharers.push(part);
    }
  }

  private find(text: string, isName: IsName): Span[] {
    const spans: Span[] = [];
    for (let at = 0; at + PIECE <= text.length; at++) {
      let reached = at;
      for (const part of this.partsByPiece.get(hashOfPiece(text, at)) ?? []) {
        if (!part.includes(text.slice(at, at + PIECE))) continue;
        const span = sharedSpan(text, at, part);
        if (!givesAway(text, span, part) || isName(part) || isName(nameAround(text, span))) continue;
        spans.push(span);
        reached = Math.max(reached, span.end - PIECE);
      }
      at = reached;
    }
    for (const { 0: word, index } of this.words.size > 0 ? WORDS.flatMap((each) => [...text.matchAll(each)]) : []) {
      const span = { start: index, end: index + word.length };
      if (this.words.has(word) && !isName(nameAround(text, span))) spans.push(span);
    }
    return spans;
  }
}

/** A small integer, since cutting out hundreds of thousands of pieces as strings is slow. */
function hashOfPiece(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + PIECE; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return hash >> 2;
}

/** The longest stretch around a piece at which the text and the part agree. */
function sharedSpan(text: string, at: number, part: string): Span {
  const shift = part.indexOf(text.slice(at, at + PIECE)) - at;
  let [start, end] = [at, at + PIECE];
  while (start > 0 && text[start - 1] === part[start - 1 + shift]) start--;
  while (end < text.length && text[end] === part[end + shift]) end++;
  return { start, end };
}

/** A Secret that holds an address or a file shares plain words with any log, so those must be longer to count. */
function givesAway(text: string, { start, end }: Span, part: string): boolean {
  const piece = text.slice(start, end);
  const isCutOff = part.startsWith(piece) && /^(?:\.\.\.|…)/.test(text.slice(end, end + 3));
  // The words at a piece's edges may be cut, and then look odd though they are not.
  const isOdd = !isPlain(piece) && !isPlain(part);
  const isAddressOrFile = /\w[./:=]+\w|\n/.test(part);
  const enough = isAddressOrFile ? Math.min(40, part.length) : Math.min(12, part.length * 0.6);
  return isCutOff || isOdd || piece.length >= enough;
}

/** The whole name that a span is in, or the span's own text when it is more than a name. */
function nameAround(text: string, { start, end }: Span): string {
  const before = /[\w.-]*$/.exec(text.slice(Math.max(0, start - 64), start))?.[0] ?? "";
  const after = /^[\w.-]*/.exec(text.slice(end, end + 64))?.[0] ?? "";
  return before + text.slice(start, end) + after;
}

/** A run as hex, and as base64 from each character at which that can start. */
function decodings(run: string): string[] {
  const encoded = [0, 1, 2, 3].map((skipped) => Buffer.from(run.slice(skipped), "base64").toString());
  return /^[0-9a-f]+$/i.test(run) ? [Buffer.from(run, "hex").toString()] : encoded;
}

/** A value, and what a program takes out of it: its settings, its JSON leaves, its passwords, its decoded form. */
function partsOf(value: string, depth = 0): string[] {
  if (value.startsWith("-----BEGIN ") && !value.includes("PRIVATE KEY")) return [];
  if (value.startsWith("-----BEGIN ") || depth > 3) return [value];
  const inner = /^\s*[[{]/.test(value) ? jsonLeaves(value) : [];
  const settings = inner.length === 0 && /[\n:=]/.test(value) ? settingsOf(value) : [];
  const decoded = value.length <= LONGEST ? decodeBase64(value.trim()) : undefined;
  if (decoded && /^[\t\n\r -~]+$/.test(decoded)) inner.push(decoded);
  return [value, ...settings, ...inner.flatMap((leaf) => partsOf(leaf, depth + 1))];
}

function settingsOf(value: string): string[] {
  const lines = value.split("\n", 2000).filter((line) => line.length <= 2048 && !line.startsWith("-----"));
  return lines.flatMap((line) => [
    SETTING.exec(line)?.[1] ?? "",
    // In a connection string, `;`, `&` or a space ends a password. In a log they may be part of it, so both are kept.
    ...passwordSpans(line).flatMap(({ start, end }) => {
      const credential = line.slice(start, end);
      return [credential, credential.replace(/[;& ][\w ]+=.*/, "")];
    }),
  ]);
}

function jsonLeaves(value: string): string[] {
  try {
    return [...stringLeaves(parseJson(value))].map(({ text }) => text);
  } catch {
    return []; // nested beyond the stack; the whole value is still known
  }
}
