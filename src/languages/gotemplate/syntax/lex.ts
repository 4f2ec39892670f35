import type { Span } from "../../../model/field-path.ts";
import { describeCharacter, quoteGo } from "../go/quote.ts";

export type TokenType =
  | "text"
  | "open"
  | "close"
  | "space"
  | "keyword"
  | "identifier"
  | "field"
  | "variable"
  | "bool"
  | "number"
  | "string"
  | "sign"
  | "error"
  | "end";

export interface Token extends Span {
  readonly type: TokenType;
  /** For an error, Go's message as marked text. */
  readonly text: string;
}

export interface Dialect {
  readonly left: string;
  readonly right: string;
  /** Marks a piece of the template for use in a message. */
  readonly quote: (piece: string) => string;
}

const KEYWORDS = new Set("block break continue define else end if nil range template with".split(" "));
const WORD = /[\p{L}\p{Nd}_]*/uy;
const NUMBER =
  /[+-]?(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oO][0-7_]*(?:\.[0-7_]*)?|0[bB][01_]*(?:\.[01_]*)?|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)i?/y;
const UNTERMINATED: Readonly<Record<string, string>> = {
  '"': "unterminated quoted string",
  "'": "unterminated character constant",
  "`": "unterminated raw quoted string",
};

function isSpace(character: string | undefined): boolean {
  return character === " " || character === "\t" || character === "\r" || character === "\n";
}

/** Most tokens start with one, and need no pattern to tell. */
function isLetter(character: string): boolean {
  return (character >= "a" && character <= "z") || (character >= "A" && character <= "Z");
}

/** The last token is the end or an error. Comments and trimmed white space leave none. */
export function lex(source: string, dialect: Dialect): Token[] {
  return new Lexer(source, dialect).run();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private at = 0;
  private failed = false;
  private openParentheses = 0;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
  ) {}

  run(): Token[] {
    const { source, dialect } = this;
    while (!this.failed) {
      const open = source.indexOf(dialect.left, this.at);
      if (open < 0) {
        if (this.at < source.length) this.emit("text", source.length);
        this.emit("end", source.length);
        break;
      }
      const inside = open + dialect.left.length;
      const trims = source[inside] === "-" && isSpace(source[inside + 1]);
      let textEnd = open;
      while (trims && textEnd > this.at && isSpace(source[textEnd - 1])) textEnd--;
      if (textEnd > this.at) this.emit("text", textEnd);
      this.at = open;
      const first = trims ? inside + 2 : inside;
      if (source.startsWith("/*", first)) this.lexComment(first);
      else this.lexAction(inside, first);
    }
    return this.tokens;
  }

  private lexComment(start: number): void {
    const close = this.source.indexOf("*/", start + 2);
    const end = close < 0 ? undefined : this.closingAt(close + 2);
    if (end !== undefined) this.skipPastClosing(close + 2, end);
    else if (close < 0) this.fail("unclosed comment", start + 2);
    else this.fail("comment ends before closing delimiter", close + 2);
  }

  private lexAction(inside: number, first: number): void {
    this.emit("open", inside);
    this.at = first;
    this.openParentheses = 0;
    while (!this.failed) {
      const start = this.at;
      const end = this.closingAt(start);
      if (end === undefined) this.lexToken();
      else if (this.openParentheses > 0) this.fail("unclosed left paren", end);
      else {
        this.at = end - this.dialect.right.length;
        this.emit("close", end);
        this.skipPastClosing(start, end);
        return;
      }
    }
  }

  /** Where the closing delimiter that starts here ends, its trim marker included. */
  private closingAt(start: number): number | undefined {
    const { source, dialect } = this;
    if (isSpace(source[start]) && source[start + 1] === "-" && source.startsWith(dialect.right, start + 2))
      return start + 2 + dialect.right.length;
    return source.startsWith(dialect.right, start) ? start + dialect.right.length : undefined;
  }

  private skipPastClosing(start: number, end: number): void {
    const trims = end - start > this.dialect.right.length;
    this.at = end;
    while (trims && isSpace(this.source[this.at])) this.at++;
  }

  private lexToken(): void {
    const { source, at } = this;
    const character = this.characterAt(at);
    if (isLetter(character) || character === "$" || (character === "." && isLetter(source.charAt(at + 1))))
      this.lexWord(character);
    else if (character === "") this.fail("unclosed action", at);
    else if (isSpace(character)) {
      let end = at + 1;
      while (isSpace(source[end]) && this.closingAt(end) === undefined) end++;
      this.emit("space", end);
    } else if (character === ":") {
      if (source[at + 1] === "=") this.emit("sign", at + 2);
      else this.fail("expected :=", at + 1);
    } else if (character in UNTERMINATED) this.lexQuoted(character);
    else if (/^(?:[-+\d]|\.\d|\.$)/.test(source.slice(at, at + 2))) this.lexNumber();
    else if (character === "." || this.endOf(WORD, at) > at) this.lexWord(character);
    else if (character === ")" && this.openParentheses === 0) this.fail("unexpected right paren", at + 1);
    else if (character > " " && character <= "~") {
      if (character === "(") this.openParentheses++;
      if (character === ")") this.openParentheses--;
      this.emit("sign", at + 1);
    } else this.failAtCharacter("unrecognized character in action:", at);
  }

  private lexQuoted(mark: string): void {
    const { source } = this;
    const raw = mark === "`";
    let end = this.at + 1;
    while (end < source.length && source[end] !== mark && (raw || source[end] !== "\n"))
      end += !raw && source[end] === "\\" && source[end + 1] !== "\n" ? 2 : 1;
    if (source[end] === mark) this.emit(mark === "'" ? "number" : "string", end + 1);
    else this.fail(UNTERMINATED[mark] ?? "", Math.min(end, source.length));
  }

  private lexNumber(): void {
    const runsOn = (end: number): boolean => this.endOf(WORD, end) > end;
    let end = this.endOf(NUMBER, this.at);
    const complex = !runsOn(end) && (this.source[end] === "+" || this.source[end] === "-");
    if (complex) end = this.endOf(NUMBER, end);
    if (runsOn(end)) end += this.characterAt(end).length;
    else if (!complex || this.source[end - 1] === "i") {
      this.emit("number", end);
      return;
    }
    this.fail(`bad number syntax: ${this.dialect.quote(quoteGo(this.source.slice(this.at, end)))}`, end);
  }

  private lexWord(first: string): void {
    const { source, at } = this;
    const end = this.endOf(WORD, first === "$" || first === "." ? at + 1 : at);
    const word = source.slice(at, end);
    if (!/^[ \t\r\n.,|:()]?$/.test(source.charAt(end)) && !source.startsWith(this.dialect.right, end))
      this.failAtCharacter("bad character", end);
    else if (word === "." || KEYWORDS.has(word)) this.emit("keyword", end);
    else if (first === "$") this.emit("variable", end);
    else if (first === ".") this.emit("field", end);
    else this.emit(word === "true" || word === "false" ? "bool" : "identifier", end);
  }

  private characterAt(at: number): string {
    const code = this.source.codePointAt(at) ?? 0;
    return code > 0xffff ? String.fromCodePoint(code) : this.source.charAt(at);
  }

  private endOf(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.test(this.source) ? pattern.lastIndex : start;
  }

  private emit(type: TokenType, end: number, text = this.source.slice(this.at, end)): void {
    this.tokens.push({ type, text, start: this.at, end });
    this.at = end;
  }

  private failAtCharacter(problem: string, at: number): void {
    const character = this.characterAt(at);
    this.fail(`${problem} ${this.dialect.quote(describeCharacter(character))}`, at + character.length);
  }

  private fail(message: string, end: number): void {
    this.emit("error", end, message);
    this.failed = true;
  }
}
