import { COLON, type Cursor, END, HASH, isBlank, isBreak, isGap, SPACE, TAB } from "./cursor.ts";
import type { Piece, ScalarStyle, ScalarText } from "./nodes.ts";

const BACKSLASH = 92;
const ENDS_PLAIN_IN_FLOW = new Set([..."?,[]{}"].map((character) => character.charCodeAt(0)));
const HEX_DIGITS: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };
export const ESCAPES: Readonly<Record<string, string>> = {
  "0": "\0",
  a: "\x07",
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
  e: "\x1b",
  '"': '"',
  "\\": "\\",
  N: "\x85",
  _: "\xa0",
  L: "\u2028",
  P: "\u2029",
};

/** Reads the five kinds of scalar. Each method starts on the scalar's first character. */
export class ScalarReader {
  private value = "";
  private pieces: Piece[] | undefined;

  constructor(
    private readonly cursor: Cursor,
    private readonly forEditing: boolean,
  ) {}

  /** It also moves past the white space that follows. Further lines must be indented beyond `parentIndent`. */
  plain(parentIndent: number, inFlow: boolean): ScalarText {
    const { cursor } = this;
    const start = this.begin();
    let lineFrom = start;
    let end = start;
    let breaks = 0;
    while (cursor.peek() !== HASH && !cursor.atDocumentMarker()) {
      const wordStart = cursor.at;
      for (let code = cursor.peek(); !isGap(code); code = cursor.peek()) {
        if (code === COLON ? isGap(cursor.peek(1)) : inFlow && ENDS_PLAIN_IN_FLOW.has(code)) break;
        cursor.at++;
      }
      if (cursor.at === wordStart) break;
      if (breaks > 0) {
        this.copy(lineFrom, end);
        this.add(folded(breaks), end, wordStart);
        lineFrom = wordStart;
      }
      end = cursor.at;
      breaks = this.skipGap(parentIndent);
      if (cursor.at === end || (!inFlow && cursor.column <= parentIndent)) break;
    }
    this.copy(lineFrom, end);
    return this.finish("plain", start, end);
  }

  quoted(style: "single" | "double"): ScalarText {
    const { cursor } = this;
    const start = this.begin();
    const quote = cursor.peek();
    let from = ++cursor.at;
    for (;;) {
      const code = cursor.peek();
      const at = cursor.at;
      if (code === END) throw cursor.fault("found unexpected end of stream", start);
      if (isGap(code)) {
        const breaks = this.skipGap(-1);
        if (breaks === 0) continue;
        this.copy(from, at);
        this.add(folded(breaks), at, cursor.at);
      } else if (code === quote) {
        this.copy(from, at);
        if (style === "double" || cursor.peek(1) !== quote) return this.finish(style, start, ++cursor.at);
        cursor.at += 2;
        this.add("'", at, cursor.at);
      } else if (code === BACKSLASH && style === "double") {
        this.copy(from, at);
        this.add(this.escape(), at, cursor.at);
      } else {
        cursor.at++;
        continue;
      }
      if (cursor.atDocumentMarker()) throw cursor.fault("found unexpected document indicator", start);
      from = cursor.at;
    }
  }

  block(style: "literal" | "folded", parentIndent: number): ScalarText {
    const { cursor } = this;
    const start = this.begin();
    cursor.at++;
    const header = cursor.take(/[+-]\d?|\d[+-]?/y);
    if (header.includes("0")) throw cursor.fault("found an indentation indicator equal to 0");
    let end = cursor.at;
    cursor.skipBlanks();
    if (cursor.peek() === HASH) cursor.skipToLineEnd();
    if (isBreak(cursor.peek())) cursor.skipBreak();
    else if (cursor.peek() !== END) throw cursor.fault("did not find expected comment or line break");

    const stated = Number(header.replace(/[+-]/, ""));
    let gapStart = cursor.at;
    let { breaks, widest } = this.skipEmptyLines(stated > 0 ? Math.max(parentIndent, 0) + stated : Infinity);
    const indent = stated > 0 ? Math.max(parentIndent, 0) + stated : Math.max(widest, parentIndent + 1, 1);
    let foldable = false;
    while (cursor.column === indent && cursor.peek() !== END) {
      const flush = !isBlank(cursor.peek());
      this.add(foldable && flush ? folded(breaks) : "\n".repeat(breaks), gapStart, cursor.at);
      foldable = style === "folded" && flush;
      const lineFrom = cursor.at;
      cursor.skipToLineEnd();
      this.copy(lineFrom, cursor.at);
      end = gapStart = cursor.at;
      breaks = this.skipEmptyLines(indent).breaks;
    }
    const kept = header.includes("+") ? breaks : header.includes("-") || this.value === "" ? 0 : Math.min(breaks, 1);
    this.add("\n".repeat(kept), end, end);
    return this.finish(style, start, end, indent);
  }

  private skipEmptyLines(indent: number): { breaks: number; widest: number } {
    const { cursor } = this;
    let widest = 0;
    for (let breaks = 0; ; breaks++) {
      while (cursor.peek() === SPACE && cursor.column < indent) cursor.at++;
      widest = Math.max(widest, cursor.column);
      if (cursor.peek() === TAB && cursor.column < indent)
        throw cursor.fault("found a tab character where an indentation space is expected");
      if (!isBreak(cursor.peek())) return { breaks, widest };
      cursor.skipBreak();
    }
  }

  /** Returns the number of line breaks. */
  private skipGap(parentIndent: number): number {
    const { cursor } = this;
    let breaks = 0;
    for (let code = cursor.peek(); code !== END && isGap(code); code = cursor.peek()) {
      if (code === TAB && breaks > 0 && cursor.column <= parentIndent)
        throw cursor.fault("found a tab character that violates indentation");
      if (isBlank(code)) cursor.at++;
      else {
        cursor.skipBreak();
        breaks++;
      }
    }
    return breaks;
  }

  private escape(): string {
    const { cursor } = this;
    if (isBreak(cursor.peek(1))) {
      cursor.at++;
      return "\n".repeat(this.skipGap(-1) - 1);
    }
    const letter = cursor.text.charAt(cursor.at + 1);
    const simple =
      ESCAPES[letter] ?? (/[ \t']/.test(letter) || (letter === "/" && this.forEditing) ? letter : undefined);
    const length = HEX_DIGITS[letter] ?? 0;
    if (simple === undefined && length === 0) throw cursor.fault("found unknown escape character");
    const digits = cursor.text.slice(cursor.at + 2, cursor.at + 2 + length);
    if (digits.length < length || /[^\da-f]/i.test(digits))
      throw cursor.fault("did not find expected hexdecimal number");
    const point = Number.parseInt(digits, 16);
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff && !this.forEditing))
      throw cursor.fault("found invalid Unicode character escape code");
    cursor.at += 2 + length;
    return simple ?? String.fromCodePoint(point);
  }

  private begin(): number {
    this.value = "";
    this.pieces = this.forEditing ? [] : undefined;
    return this.cursor.at;
  }

  private copy(start: number, end: number): void {
    this.add(this.cursor.text.slice(start, end), start, end);
  }

  private add(text: string, start: number, end: number): void {
    this.value += text;
    if (text !== "") this.pieces?.push({ start, end, length: text.length });
  }

  private finish(style: ScalarStyle, start: number, end: number, indent = 0): ScalarText {
    return { style, value: this.value, start, end, pieces: this.pieces, indent };
  }
}

/** One line break reads as a space, and each further one as itself. */
function folded(breaks: number): string {
  return breaks === 1 ? " " : "\n".repeat(breaks - 1);
}
