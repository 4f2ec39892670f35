import type { Span } from "../../model/field-path.ts";
import { foreign } from "../../model/marks.ts";
import { RunFailure, type TraceError } from "../../model/trace.ts";
import { validText } from "../gotemplate/go/bytes.ts";
import { fitsInt64 } from "../gotemplate/go/numbers.ts";
import { describeCharacter, unquoteGo } from "../gotemplate/go/quote.ts";
import { TextCursor } from "../text-cursor.ts";
import { LIMITS, type Operation, overLimit, type Part } from "./syntax.ts";

const FIELD_NAME = /(?:\\.?|[^ \t\r\n.,[\]$@{}\\])*/sy;
const WORD = /[\p{L}_][^ \t\r\n.,[\]$@{}]*/uy;
const WORD_START = /[\p{L}\p{Nd}_]/uy;
const NUMBER = /[+-][.\p{Nd}]*|\p{Nd}[.\p{Nd}]*/uy;
const SLICE = /^(-?\d*)(?::(-?\d*))?(?::(-?\d*))?$/;
const COMPARISON = /^([^!<>=]+)([!<>=]+)(.+)$/s;
const INT64 = 2n ** 63n;

const CHARACTER_HINTS: Readonly<Record<string, string>> = {
  "|": "JSONPath has no pipes and no functions",
  "{": "an expression cannot hold a second {; this is JSONPath, not a Go template",
  "&": "a filter holds one comparison only",
  "~": "a filter cannot match regular expressions",
};

export function parseJsonPath(text: string): Part[] {
  if (text.length > LIMITS.characters) throw overLimit("parse", { start: 0, end: text.length }, "characters");
  return new Parser(text, 0, 0).parts();
}

class Parser extends TextCursor {
  /** `base` is the offset of `text` in the whole template. */
  constructor(
    text: string,
    private readonly base: number,
    private readonly depth: number,
  ) {
    super(text);
  }

  parts(): Part[] {
    const parts: Part[] = [];
    while (this.at < this.text.length) {
      const start = this.at;
      if (this.text[start] === "{") {
        const operations = this.action();
        parts.push({ type: "action", operations, span: this.spanFrom(start) });
        continue;
      }
      const brace = this.text.indexOf("{", start);
      this.at = brace < 0 ? this.text.length : brace;
      parts.push({ type: "text", text: this.text.slice(start, this.at), span: this.spanFrom(start) });
    }
    return parts;
  }

  private action(): Operation[] {
    const opening = this.at++;
    const operations: Operation[] = [];
    for (;;) {
      const character = this.text[this.at];
      if (character === undefined || character === "\n" || character === "\r")
        this.fail(opening, "unclosed action", { explanation: "this { opens an expression that its line never closes" });
      if (!" @$}".includes(character)) {
        for (const operation of this.operation(character, operations.at(-1))) operations.push(operation);
        continue;
      }
      this.at++;
      if (character === "}") return operations;
    }
  }

  private operation(character: string, previous: Operation | undefined): readonly Operation[] {
    const start = this.at;
    if (this.text.startsWith("[?(", start)) return [this.filter()];
    if (this.text.startsWith("..", start)) return this.descend(previous);
    if (character === "[") return this.brackets();
    if (character === '"' || character === "'") return [this.string(character)];
    if (this.skip(".")) return [this.field(start)];
    const digits = this.take(NUMBER);
    if (digits) return [{ type: "constant", value: this.number(digits, start), span: this.spanFrom(start) }];
    const word = this.take(WORD);
    const span = this.spanFrom(start);
    if (word === "true" || word === "false") return [{ type: "constant", value: word === "true", span }];
    if (word) return [{ type: "word", word, span }];

    const whole = String.fromCodePoint(this.text.codePointAt(start) ?? 0);
    this.at += whole.length;
    const shown = describeCharacter(whole);
    const explanation = CHARACTER_HINTS[whole] ?? `${shown} has no meaning in a JSONPath expression`;
    return this.fail(start, `unrecognized character in action: ${shown}`, { explanation });
  }

  private field(start: number): Operation {
    const nameStart = this.at;
    const written = this.take(FIELD_NAME);
    const span = this.spanFrom(start);
    if (written === "*") return { type: "wildcard", span };
    return { type: "field", name: written.replaceAll("\\", ""), span, nameSpan: this.spanFrom(nameStart) };
  }

  private descend(previous: Operation | undefined): readonly Operation[] {
    const start = this.at;
    this.at += 2;
    if (previous?.type === "descend") this.fail(start, "invalid multiple recursive descent");
    const descend: Operation = { type: "descend", span: this.spanFrom(start) };
    WORD_START.lastIndex = this.at;
    return WORD_START.test(this.text) ? [descend, this.field(this.at)] : [descend];
  }

  private number(digits: string, start: number): bigint | number {
    const whole = /^[+-]?\d+$/.test(digits) ? BigInt(digits) : undefined;
    if (whole !== undefined && fitsInt64(whole)) return whole;
    return Number.isFinite(Number(digits)) ? Number(digits) : this.fail(start, `cannot parse number ${digits}`);
  }

  private string(quote: string): Operation {
    const start = this.at++;
    while (this.next(start, "unterminated quoted string") !== quote || this.text[this.at - 2] === "\\");
    const quoted = this.text.slice(start, this.at);
    const text = unquoteGo(quoted) ?? this.fail(start, `unquote string ${quoted} error invalid syntax`);
    return { type: "string", text: validText(text), span: this.spanFrom(start) };
  }

  /** `[0]`, `[1:3]`, `[*]`, `['key']`, or several of these between commas. */
  private brackets(): readonly Operation[] {
    const start = this.at++;
    while (this.next(start, "unterminated array") !== "]");
    const inside = this.text.slice(start + 1, this.at - 1);
    const span = this.spanFrom(start);
    if (inside.includes(",")) {
      const members = [...inside.matchAll(/(?<=^|,) *([^,]*)/g)].map((match) => {
        const member = match[1] ?? "";
        const offset = start + match.index + match[0].length - member.length;
        return this.nested(`[${member.trimEnd()}]`, offset);
      });
      return [{ type: "union", members, span }];
    }
    if (/^'[^']*'$/.test(inside)) {
      // The quotes protect nothing: the key is read as if it stood after a dot.
      const operations = this.nested(`.${inside.slice(1, -1)}`, start + 1);
      return operations.length === 1 ? operations.map((operation) => ({ ...operation, span })) : operations;
    }
    const [matched, from, to, stride] = SLICE.exec(inside === "*" ? ":" : inside) ?? [];
    if (matched === undefined) return this.fail(start, `invalid array index ${inside}`, quoteAdvice(inside, span));
    const index = (digits: string | undefined): number | undefined => {
      if (!digits) return undefined;
      return Math.abs(Number(digits)) < INT64
        ? Number(digits)
        : this.fail(start, `array index ${digits} is not a number`);
    };
    const first = index(from) ?? 0;
    const last = to === undefined ? "single" : (index(to) ?? "end");
    return [{ type: "slice", from: first, to: last, stride: index(stride) ?? 1, span }];
  }

  /** `[?(left op right)]` or `[?(path)]`. Only its first pair of quotes protects a `)`. */
  private filter(): Operation {
    const start = this.at;
    this.at += 3;
    let quote: string | undefined;
    let quoted = false;
    for (;;) {
      const character = this.next(start, "unterminated filter");
      if (character === ")" && !quoted) break;
      if (quote === undefined && (character === '"' || character === "'")) [quote, quoted] = [character, true];
      else if (character === quote && this.text[this.at - 2] !== "\\") quoted = false;
    }
    const inside = this.text.slice(start + 3, this.at - 1);
    if (!this.skip("]")) this.fail(start, "unclosed array expect ]");
    const span = this.spanFrom(start);
    const [, leftText = inside, operator, rightText = ""] = COMPARISON.exec(inside) ?? [];
    const left = this.nested(leftText, start + 3);
    if (operator === undefined) return { type: "filter", left, span };
    const right = this.nested(rightText, start + 3 + inside.length - rightText.length);
    return { type: "filter", left, comparison: { operator, right }, span };
  }

  /** Parses a piece that stands at `offset` as an action of its own. */
  private nested(piece: string, offset: number): readonly Operation[] {
    if (this.depth >= LIMITS.depth) throw overLimit("parse", this.spanFrom(offset), "depth");
    const [first] = new Parser(`{${piece}}`, this.base + offset - 1, this.depth + 1).parts();
    return first?.type === "action" ? first.operations : [];
  }

  private next(start: number, atEndOfLine: string): string {
    const character = this.text[this.at];
    if (character === undefined || character === "\n") this.fail(start, atEndOfLine);
    this.at++;
    return character;
  }

  private spanFrom(start: number): Span {
    return { start: this.base + start, end: this.base + this.at };
  }

  private fail(start: number, message: string, advice: Partial<TraceError> = {}): never {
    throw new RunFailure({ stage: "parse", message: foreign(message), span: this.spanFrom(start), ...advice });
  }
}

function quoteAdvice(inside: string, span: Span): Partial<TraceError> {
  const key = /^("?)([\w./\\-]+)\1$/.exec(inside)?.[2];
  if (key === undefined) return {};
  const text = `['${key.replace(/\\?\./g, "\\.")}']`;
  return {
    explanation: "a key in brackets takes single quotes, and its dots a backslash",
    repairs: [{ title: `Write ${foreign(text)}`, span, text }],
  };
}
