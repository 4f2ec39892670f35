import type { Json } from "../../../model/json.ts";
import { TextCursor } from "../../text-cursor.ts";
import { descend, spend } from "../limits.ts";
import { toBytes, validText } from "./bytes.ts";
import { FunctionError } from "./failure.ts";
import { quoteGo } from "./quote.ts";

const WORDS: Readonly<Record<string, string>> = { t: "true", f: "false", n: "null" };

/** Go's `json.Unmarshal` into an `interface {}`. It throws a FunctionError in Go's words. */
export function decodeJson(text: string): Json {
  new Checker(text).document();
  return JSON.parse(validText(text)) as Json;
}

/** JavaScript's parser accepts the same texts, but words its complaints differently. */
class Checker extends TextCursor {
  private overflow: string | undefined;

  document(): void {
    this.value(0);
    this.take(/[ \t\r\n]*/y);
    if (this.at < this.text.length) this.fail("after top-level value");
    if (this.overflow)
      throw new FunctionError(`json: cannot unmarshal number ${this.overflow} into Go value of type float64`);
  }

  private value(depth: number): void {
    if (this.sign("{")) this.members("}", "after object key:value pair", () => this.pair(depth));
    else if (this.sign("[")) this.members("]", "after array element", () => this.value(descend(depth)));
    else if (this.sign('"')) this.string();
    else if (/[-\d]/.test(this.text.charAt(this.at))) this.number();
    else {
      const word = WORDS[this.text.charAt(this.at)] ?? this.fail("looking for beginning of value");
      for (const letter of word) if (!this.skip(letter)) this.fail(`in literal ${word} (expecting '${letter}')`, true);
    }
  }

  private members(closing: string, context: string, member: () => void): void {
    if (this.sign(closing)) return;
    do member();
    while (this.sign(","));
    if (!this.sign(closing)) this.fail(context);
  }

  private pair(depth: number): void {
    if (!this.sign('"')) this.fail("looking for beginning of object key string");
    this.string();
    if (!this.sign(":")) this.fail("after object key");
    this.value(descend(depth));
  }

  private string(): void {
    for (this.take(/[ !#-[\]-\uffff]*/y); this.take(/\\/y); this.take(/[ !#-[\]-\uffff]*/y)) {
      spend(1 / 16);
      if (this.take(/["\\/bfnrt]/y)) continue;
      if (!this.take(/u/y)) this.fail("in string escape code", true);
      if (this.take(/[\da-fA-F]{0,4}/y).length < 4) this.fail("in \\u hexadecimal character escape", true);
    }
    if (!this.take(/"/y)) this.fail("in string literal");
  }

  private number(): void {
    const start = this.at;
    this.take(/-/y);
    if (!this.take(/0|\d+/y)) this.fail("in numeric literal", true);
    if (this.take(/\./y) && !this.take(/\d+/y)) this.fail("after decimal point in numeric literal", true);
    if (this.take(/[eE][+-]?/y) && !this.take(/\d+/y)) this.fail("in exponent of numeric literal", true);
    const written = this.text.slice(start, this.at);
    if (!Number.isFinite(Number(written))) this.overflow ??= written;
  }

  private sign(sign: string): boolean {
    this.take(/[ \t\r\n]*/y);
    return this.skip(sign);
  }

  /** Inside a token, Go reads the end of the text as a space. */
  private fail(context: string, insideToken = false): never {
    const [byte] = toBytes(this.text.slice(this.at, this.at + 2));
    if (byte === undefined && !insideToken) throw new FunctionError("unexpected end of JSON input");
    throw new FunctionError(`invalid character ${quoteGo(String.fromCharCode(byte ?? 0x20), "'")} ${context}`);
  }
}
