import type { Span } from "../../model/field-path.ts";
import { Cursor, END, HASH, isBreak, isGap, SPACE, TAB } from "./cursor.ts";
import { tooDeep, YAML_LIMITS } from "./fault.ts";
import type { ScalarText } from "./nodes.ts";
import { ScalarReader } from "./scalars.ts";

type Punctuation = "[" | "]" | "{" | "}" | "," | "-" | "?" | ":" | "---" | "...";
export type TokenType =
  Punctuation | ("map" | "list" | "dedent") | ("scalar" | "alias" | "anchor" | "tag" | "directive" | "end");

export interface Token extends Span {
  readonly type: TokenType;
  readonly scalar: ScalarText | undefined;
}

/** A token that turns out to begin a key if a colon follows on its line. */
interface KeyCandidate {
  /** Its place in the queue. */
  index: number;
  readonly start: number;
  readonly lineStart: number;
  /** It stands where only a key can. */
  readonly required: boolean;
}

const LONGEST_KEY = 1024;

/** Turns text into tokens by the rules of YAML 1.1 as go-yaml applies them, making indentation explicit. */
export class Scanner {
  private readonly cursor: Cursor;
  private readonly scalars: ScalarReader;
  private queue: Token[] = [];
  private head = 0;
  private indent = -1;
  private readonly outerIndents: number[] = [];
  /** One slot for the block context, and one for each open bracket. */
  private readonly candidates: (KeyCandidate | undefined)[] = [undefined];
  private keyAllowed = true;

  constructor(text: string, start: number, forEditing: boolean) {
    this.cursor = new Cursor(text);
    this.cursor.at = this.cursor.lineStart = start;
    this.scalars = new ScalarReader(this.cursor, forEditing);
  }

  peek(): Token {
    for (;;) {
      const token = this.queue[this.head];
      if (token && !this.mayBeginKey()) return token;
      this.scan();
    }
  }

  next(): Token {
    const token = this.peek();
    this.head++;
    return token;
  }

  private mayBeginKey(): boolean {
    for (let level = 0; level < this.candidates.length; level++)
      if (this.candidates[level]?.index === this.head) return this.liveCandidate(level) !== undefined;
    return false;
  }

  private get inFlow(): boolean {
    return this.candidates.length > 1;
  }

  private scan(): void {
    const { cursor } = this;
    if (this.head > 1024) {
      this.queue = this.queue.slice(this.head);
      for (const key of this.candidates) if (key) key.index -= this.head;
      this.head = 0;
    }
    this.skipToToken();
    this.dedentTo(cursor.column);
    const character = cursor.text.charAt(cursor.at);
    if (character === "") this.boundary("end");
    else if (character === "%" && cursor.column === 0) this.boundary("directive");
    else if (cursor.atDocumentMarker()) this.boundary(character === "-" ? "---" : "...");
    else if (!this.scanPunctuation(character)) this.scanNodePart(character);
  }

  private scanPunctuation(character: string): boolean {
    const alone = isGap(this.cursor.peek(1));
    switch (character) {
      case "[":
      case "{":
        this.noteCandidate();
        if (this.candidates.push(undefined) > YAML_LIMITS.depth + 1) throw tooDeep(this.cursor.at);
        this.keyAllowed = true;
        break;
      case "]":
      case "}":
        this.dropCandidate();
        if (this.inFlow) this.candidates.pop();
        this.keyAllowed = false;
        break;
      case ",":
        this.dropCandidate();
        this.keyAllowed = true;
        break;
      case "-":
        if (!alone) return false;
        this.openBlockHere("list", "block sequence entries");
        this.dropCandidate();
        this.keyAllowed = true;
        break;
      case "?":
        if (!alone && !this.inFlow) return false;
        this.openBlockHere("map", "mapping keys");
        this.dropCandidate();
        this.keyAllowed = !this.inFlow;
        break;
      case ":":
        if (!alone && !this.inFlow) return false;
        this.beforeColon();
        break;
      default:
        return false;
    }
    this.queue.push(token(character, this.cursor.at, ++this.cursor.at));
    return true;
  }

  private scanNodePart(character: string): void {
    const { cursor, scalars } = this;
    const start = cursor.at;
    if ((character === "|" || character === ">") && !this.inFlow) {
      this.dropCandidate();
      this.keyAllowed = true;
      this.pushScalar(scalars.block(character === "|" ? "literal" : "folded", this.indent));
      return;
    }
    this.noteCandidate();
    this.keyAllowed = false;
    switch (character) {
      case "*":
      case "&":
        cursor.at++;
        if (cursor.take(/[\w-]+(?=[ \t\r\n?:,\]}%@`]|$)/y) === "")
          throw cursor.fault("did not find expected alphabetic or numeric character");
        this.queue.push(token(character === "*" ? "alias" : "anchor", start, cursor.at));
        return;
      case "!":
        if (cursor.take(/!<[^\s>]+>|[\w;/?:@&=+$,.!~*'()[\]%-]+/y) === "!!")
          throw cursor.fault("did not find expected tag URI");
        if (!isGap(cursor.peek())) throw cursor.fault("did not find expected whitespace or line break");
        this.queue.push(token("tag", start, cursor.at));
        return;
      case "'":
      case '"':
        this.pushScalar(scalars.quoted(character === "'" ? "single" : "double"));
        return;
      case "\t":
      case "|":
      case ">":
      case "%":
      case "@":
      case "`":
        throw cursor.fault("found character that cannot start any token");
      default:
        this.keyAllowed = this.pushScalar(scalars.plain(this.indent, this.inFlow)).end < cursor.lineStart;
    }
  }

  private pushScalar(scalar: ScalarText): ScalarText {
    this.queue.push({ type: "scalar", start: scalar.start, end: scalar.end, scalar });
    return scalar;
  }

  private boundary(type: TokenType): void {
    const { cursor } = this;
    const start = cursor.at;
    this.dedentTo(-1);
    this.dropCandidate();
    this.candidates.fill(undefined);
    this.keyAllowed = false;
    if (type === "directive") skipDirective(cursor);
    else if (type !== "end") cursor.at += type.length;
    this.queue.push(token(type, start, cursor.at));
  }

  private beforeColon(): void {
    const key = this.liveCandidate(this.candidates.length - 1);
    this.keyAllowed = key ? false : this.openBlockHere("map", "mapping values");
    if (!key) return;
    this.queue.splice(key.index, 0, token("?", key.start, key.start));
    if (this.indentTo(key.start - key.lineStart)) this.queue.splice(key.index, 0, token("map", key.start, key.start));
    this.candidates[this.candidates.length - 1] = undefined;
  }

  /** Returns whether this is the block context. */
  private openBlockHere(type: "map" | "list", what: string): boolean {
    const { cursor } = this;
    if (this.inFlow) return false;
    if (!this.keyAllowed) throw cursor.fault(`${what} are not allowed in this context`);
    if (this.indentTo(cursor.column)) this.queue.push(token(type, cursor.at, cursor.at));
    return true;
  }

  private indentTo(column: number): boolean {
    if (this.inFlow || column <= this.indent) return false;
    if (this.outerIndents.push(this.indent) > YAML_LIMITS.depth) throw tooDeep(this.cursor.at);
    this.indent = column;
    return true;
  }

  private dedentTo(column: number): void {
    while (!this.inFlow && this.indent > column) {
      this.queue.push(token("dedent", this.cursor.at, this.cursor.at));
      this.indent = this.outerIndents.pop() ?? -1;
    }
  }

  private noteCandidate(): void {
    if (!this.keyAllowed) return;
    const { at: start, lineStart, column } = this.cursor;
    this.dropCandidate();
    const required = !this.inFlow && column === this.indent;
    this.candidates[this.candidates.length - 1] = { index: this.queue.length, start, lineStart, required };
  }

  private liveCandidate(level: number): KeyCandidate | undefined {
    const key = this.candidates[level];
    if (!key || (key.lineStart === this.cursor.lineStart && this.cursor.at <= key.start + LONGEST_KEY)) return key;
    this.dropCandidate(level);
    return undefined;
  }

  private dropCandidate(level = this.candidates.length - 1): void {
    const key = this.candidates[level];
    if (key?.required) throw this.cursor.fault("could not find expected ':'", key.start);
    this.candidates[level] = undefined;
  }

  private skipToToken(): void {
    const { cursor } = this;
    for (let code = cursor.peek(); code !== END; code = cursor.peek()) {
      if (code === SPACE || (code === TAB && (this.inFlow || !this.keyAllowed))) cursor.at++;
      else if (code === HASH) cursor.skipToLineEnd();
      else if (isBreak(code)) {
        cursor.skipBreak();
        if (!this.inFlow) this.keyAllowed = true;
      } else return;
    }
  }
}

function token(type: TokenType, start: number, end: number): Token {
  return { type, start, end, scalar: undefined };
}

function skipDirective(cursor: Cursor): void {
  const name = cursor.take(/%[\w-]*/y);
  if (name === "%") throw cursor.fault("could not find expected directive name");
  if (!isGap(cursor.peek())) throw cursor.fault("found unexpected non-alphabetical character");
  if (name !== "%YAML" && name !== "%TAG") throw cursor.fault("found unknown directive name");
  cursor.skipToLineEnd();
}
