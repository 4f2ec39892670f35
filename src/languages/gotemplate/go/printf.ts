import { Unknown } from "../../../model/data.ts";
import { TextCursor } from "../../text-cursor.ts";
import { descend, joinWithinLimit, spend, spendOnText } from "../limits.ts";
import { entriesOf, fieldsOf, giveUp, reveal } from "./marks.ts";
import { asksFor, type Directive, formatScalar, PLAIN, pad } from "./printf-scalars.ts";
import { GoList, GoMap, GoStruct, type GoValue, integerOf, isNil, type Plain, typeOf } from "./values.ts";

const WIDEST = 1_000_000;
const INTERNALS = new Unknown("this format prints Go's private fields");

/** Go's `%v`. */
export function formatValue(value: GoValue): string {
  const plain = reveal(value);
  return typeof plain === "string" ? plain : formatArgument(plain, PLAIN);
}

/** Go's `fmt.Sprint`: a space goes between two operands when neither is a string. */
export function sprint(values: readonly Plain[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== "string" && typeof values[index - 1] !== "string";
  return joinWithinLimit(values.map((value, index) => (spaced(index) ? " " : "") + formatValue(value)));
}

function formatArgument(value: Plain, directive: Directive): string {
  const { verb } = directive;
  if (verb === "T" || (isNil(value) && verb === "v"))
    return isNil(value) ? pad("<nil>", directive) : (formatScalar(typeOf(value), { ...directive, verb: "s" }) ?? "");
  return isNil(value) ? `%!${verb}(<nil>)` : formatNested(value, directive, 0);
}

function formatNested(value: Plain, directive: Directive, depth: number): string {
  const { verb } = directive;
  const asCode = asksFor("#", directive);
  if (isNil(value)) return asCode ? "interface {}(nil)" : "<nil>";
  const inner = (item: GoValue): string => formatNested(reveal(item), directive, descend(depth));
  const join = (parts: readonly string[]): string => joinWithinLimit(parts, asCode ? ", " : " ");
  if (verb !== "p" && verb !== "w") {
    if (value instanceof GoList) {
      const items = join(value.items.map(inner));
      return asCode ? value.type + (value.nil ? "(nil)" : `{${items}}`) : `[${items}]`;
    }
    if (value instanceof GoMap) {
      const entries = join(entriesOf(value).map(([key, item]) => `${inner(key)}:${inner(item)}`));
      return asCode ? value.type + (value.nil ? "(nil)" : `{${entries}}`) : `map[${entries}]`;
    }
    if (value instanceof GoStruct) {
      if (value.fields.nil) return "<nil>";
      const { text } = value.behaviour;
      if (text !== undefined) return !asCode && "vsqxX".includes(verb) ? inner(text) : giveUp(INTERNALS);
      const named = asCode || asksFor("+", directive);
      const fields = join(fieldsOf(value).map(([name, item]) => (named ? `${name}:` : "") + inner(item)));
      return `${value.isPointer ? "&" : ""}${asCode ? value.type.replace("*", "") : ""}{${fields}}`;
    }
  }
  if (verb === "p" && (value instanceof GoList || value instanceof GoMap))
    giveUp(new Unknown("it is a memory address"));
  const text = formatScalar(value, directive);
  if (text !== undefined) return text;
  const fallback = { ...directive, verb: "v", standIn: true };
  return `%!${verb}(${typeOf(value)}=${formatNested(value, fallback, depth)})`;
}

/** Go's `fmt.Sprintf`, with its way of writing mistakes into the result. */
export function sprintf(format: string, values: readonly Plain[]): string {
  return new Formatter(format, values).run();
}

class Formatter extends TextCursor {
  private output = "";
  private next = 0;
  private reordered = false;
  private badIndex = false;

  constructor(
    format: string,
    private readonly values: readonly Plain[],
  ) {
    super(format);
  }

  run(): string {
    while (this.at < this.text.length) {
      this.write(this.take(/[^%]*/y));
      if (this.take(/%/y)) this.directive();
    }
    const extra = this.reordered ? [] : this.values.slice(this.next);
    const described = extra.map((value) => (isNil(value) ? "<nil>" : `${typeOf(value)}=${formatValue(value)}`));
    if (extra.length > 0) this.write(`%!(EXTRA ${joinWithinLimit(described, ", ")})`);
    return this.output;
  }

  /** flags [n]? width? (. [n]? precision?)? [n]? verb. The `%` is consumed. */
  private directive(): void {
    spend();
    this.badIndex = false;
    let flags = this.take(/[-+# 0]*/y);
    let width: number | undefined;
    let precision: number | undefined;
    let indexed = this.argumentIndex();
    if (this.take(/\*/y)) {
      width = this.numberArgument();
      if (width === undefined) this.write("%!(BADWIDTH)");
      else if (width < 0) [width, flags] = [-width, `${flags}-`];
      indexed = false;
    } else {
      width = this.number();
      this.badIndex ||= indexed && width !== undefined;
    }
    if (this.take(/\.(?=[\s\S])/y)) {
      this.badIndex ||= indexed;
      indexed = this.argumentIndex();
      if (this.take(/\*/y)) {
        const given = this.numberArgument() ?? -1;
        if (given < 0) this.write("%!(BADPREC)");
        else precision = given;
        indexed = false;
      } else precision = this.number() ?? 0;
    }
    if (!indexed) this.argumentIndex();
    const verb = this.take(/[\s\S]/uy);
    if (verb === "") this.write("%!(NOVERB)");
    else if (verb === "%") this.write("%");
    else if (this.badIndex) this.write(`%!${verb}(BADINDEX)`);
    else if (this.next >= this.values.length) this.write(`%!${verb}(MISSING)`);
    else this.write(formatArgument(this.values[this.next++], { verb, flags, width, precision }));
  }

  private argumentIndex(): boolean {
    const written = this.take(/\[(?:[^\]]{0,64}\])?/y);
    if (written === "") return false;
    this.reordered = true;
    const index = /^\[\d+\]$/.test(written) ? Number(written.slice(1, -1)) : undefined;
    if (index !== undefined && index >= 1 && index <= this.values.length) this.next = index - 1;
    else this.badIndex = true;
    return index !== undefined;
  }

  private number(): number | undefined {
    const digits = this.take(/\d*/y);
    if (Number(digits.slice(0, -1)) <= WIDEST) return digits === "" ? undefined : Number(digits);
    this.at = this.text.length;
    return undefined;
  }

  private numberArgument(): number | undefined {
    const value = this.next < this.values.length ? integerOf(this.values[this.next++]) : undefined;
    return value !== undefined && Math.abs(Number(value)) <= WIDEST ? Number(value) : undefined;
  }

  private write(text: string): void {
    spendOnText(text.length);
    this.output += text;
  }
}
