import type { Span } from "../../../model/field-path.ts";
import { byteLength } from "../go/bytes.ts";
import { quoteGo } from "../go/quote.ts";
import { LIMITS, LimitError } from "../limits.ts";
import type { Dialect, Token } from "./lex.ts";
import { spanOf } from "./nodes.ts";

export class SyntaxFault {
  constructor(
    /** Go's wording, marked, without the leading name and line. */
    readonly detail: string,
    readonly span: Span,
    /** Go gives the line of the last token that it read. */
    readonly reportedAt: number,
    /** Set for the lexer's faults, where Go adds the line on which the action began. */
    readonly actionStart?: number | undefined,
  ) {}
}

/** The parser's place in the tokens. */
export class Tokens {
  position = 0;
  /** Where the action that is being read begins. */
  actionStart: number | undefined;
  private furthest = 0;
  private depth = 0;

  constructor(
    private readonly all: readonly Token[],
    readonly quote: Dialect["quote"],
  ) {}

  peek(): Token {
    this.furthest = Math.max(this.furthest, this.position);
    return this.at(this.position);
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  peekPastSpace(): Token {
    while (this.peek().type === "space") this.position++;
    return this.peek();
  }

  nextPastSpace(): Token {
    this.peekPastSpace();
    return this.next();
  }

  previous(): Token {
    return this.at(this.position - 1);
  }

  expectClose(context: string): Token {
    const token = this.nextPastSpace();
    return token.type === "close" ? token : this.unexpected(token, context);
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.nesting) throw new LimitError(`${LIMITS.nesting} levels of nesting`);
    const parsed = parse();
    this.depth--;
    return parsed;
  }

  fail(detail: string, span: Span): never {
    throw new SyntaxFault(detail, spanOf(span), this.at(this.furthest).start);
  }

  unexpected(token: Token, context: string): never {
    if (token.type === "error") throw new SyntaxFault(token.text, spanOf(token), token.start, this.actionStart);
    return this.fail(`unexpected ${this.describe(token)} in ${context}`, token);
  }

  private describe({ type, text }: Token): string {
    if (type === "end") return "EOF";
    if (type === "keyword") return `<${text}>`;
    return this.quote(
      byteLength(text) > 10 ? `${quoteGo([...text.slice(0, 20)].slice(0, 10).join(""))}...` : quoteGo(text),
    );
  }

  private at(position: number): Token {
    return this.all[Math.min(position, this.all.length - 1)] ?? { type: "end", text: "", start: 0, end: 0 };
  }
}

export function isSign(token: Token, sign: string): boolean {
  return token.type === "sign" && token.text === sign;
}

export function isKeyword(token: Token, word: string): boolean {
  return token.type === "keyword" && token.text === word;
}
