import type { Span } from "../../model/field-path.ts";
import { TextCursor } from "../text-cursor.ts";

export type Part = Literal | Substitution;

export interface Literal {
  readonly type: "literal";
  readonly span: Span;
  /** With its escapes resolved. */
  readonly text: string;
}

export interface Substitution {
  readonly type: "substitution";
  readonly span: Span;
  readonly name: string;
  readonly nameSpan: Span;
  /** As written, such as `:=` or `##`. Empty for `${V}`, and `length` for `${#V}`. */
  readonly operator: string;
  readonly operands: readonly Part[];
}

export interface ParseFailure {
  /** Flux's own wording. */
  readonly message: string;
  /** From the outermost `${` to where the parser gave up. */
  readonly span: Span;
  readonly limit?: string | undefined;
}

const MAX_NESTING = 100;

const BAD_SUBSTITUTION = "bad substitution";
const NAME = /[\p{L}\p{Nd}_]+/uy;
const OPERATOR = /:[=?+-]?|=|[,^]{1,2}|\/[/#%]?|##?|%%?/y;
// Each run stops before `${`. Escapes count only in plain text and in a replacement.
const TEXT = /[^$]+|\$\$|\$(?!\{)/y;
const OPERAND = /[^}$]+|\$(?!\{)/y;
const OFFSET = /[^:}$]+|\$(?!\{)/y;
const SEARCH = /[^/$\\]+|\$\$|\\[/\\]?|\$(?!\{)/y;
const REPLACEMENT = /[^}$\\]+|\$\$|\\[/\\]?|\$(?!\{)/y;
const ESCAPES = new Set(["$$", "\\/", "\\\\"]);

class Refusal extends Error {
  constructor(
    message: string,
    readonly limit?: string,
  ) {
    super(message);
  }
}

export function parseEnvsubst(text: string): { parts: readonly Part[] } | { failure: ParseFailure } {
  const parser = new Parser(text);
  const parts: Part[] = [];
  while (parser.at < text.length) {
    const start = parser.at;
    try {
      parts.push(parser.part(TEXT, 0));
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      return { failure: { message: thrown.message, span: spanOfTag(text, start), limit: thrown.limit } };
    }
  }
  return { parts };
}

/** What the writer would see as the tag: up to its closing brace, or else to the end of its name. */
function spanOfTag(text: string, start: number): Span {
  const [tag = "${"] = /^\$\{(?:[^}\n]*\}|\w*)/.exec(text.slice(start, start + 200)) ?? [];
  return { start, end: start + tag.length };
}

class Parser extends TextCursor {
  /** One substitution, or one run of the characters that `run` accepts. */
  part(run: RegExp, depth: number): Part {
    const start = this.at;
    if (this.skip("${")) return this.substitution(start, depth);
    let text = "";
    for (let piece = this.take(run); piece !== ""; piece = this.take(run)) {
      const escaped = run === TEXT ? piece === "$$" : (run === SEARCH || run === REPLACEMENT) && ESCAPES.has(piece);
      text += escaped ? piece.slice(1) : piece;
    }
    if (text === "") throw new Refusal("unable to parse substitution within function");
    return { type: "literal", span: { start, end: this.at }, text };
  }

  /** `${` has been consumed. */
  private substitution(start: number, depth: number): Substitution {
    if (depth >= MAX_NESTING) throw new Refusal("substitutions nest too deeply", `${MAX_NESTING} levels of nesting`);
    const isLength = this.skip("#");
    const nameStart = this.at;
    const name = this.take(NAME);
    if (name === "") throw new Refusal(isLength ? BAD_SUBSTITUTION : "unable to parse variable name");
    const nameSpan = { start: nameStart, end: this.at };
    const operator = isLength ? "length" : this.take(OPERATOR);
    const operands = this.operands(operator, depth + 1);
    if (!this.skip("}")) throw new Refusal(operator === "" ? "missing closing brace" : BAD_SUBSTITUTION);
    return { type: "substitution", span: { start, end: this.at }, name, nameSpan, operator, operands };
  }

  private operands(operator: string, depth: number): Part[] {
    if (isDefault(operator)) {
      const parts: Part[] = [];
      while (!this.atClose()) parts.push(this.part(OPERAND, depth));
      return parts;
    }
    if (operator === ":") {
      // Flux's scanner loses its place when the colon is last, or a character of several bytes follows it.
      if (!(this.text.charCodeAt(this.at) < 0x80)) throw new Refusal(BAD_SUBSTITUTION);
      const offset = this.part(OFFSET, depth);
      return this.take(/:+/y) ? [offset, this.part(OPERAND, depth)] : [offset];
    }
    if (operator.startsWith("/")) {
      const search = this.part(SEARCH, depth);
      if (!this.take(/\/+/y)) throw new Refusal(BAD_SUBSTITUTION);
      return this.atClose() ? [search] : [search, this.part(REPLACEMENT, depth)];
    }
    return /^[#%]/.test(operator) ? [this.part(OPERAND, depth)] : [];
  }

  private atClose(): boolean {
    return this.text[this.at] === "}";
  }
}

/** Unlike in a shell, `:+` and `:?` are plain defaults too. */
export function isDefault(operator: string): boolean {
  return operator === "=" || /^:[=?+-]$/.test(operator);
}
