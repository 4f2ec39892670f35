import { strayByte } from "../go/bytes.ts";
import { fitsInt64, parseFloat64, parseInteger } from "../go/numbers.ts";
import { quoteGo, unquoteGo } from "../go/quote.ts";

/** A constant has no type until it is used, so it holds each form that it can take. */
export interface NumberLiteral {
  /** What it is where any type would do. */
  readonly natural: "int" | "float" | "complex";
  readonly integer: bigint | undefined;
  readonly float: number;
  readonly imaginary: number;
}

/** The literal, or Go's complaint about it. */
export function parseNumberLiteral(text: string, quote: (piece: string) => string): NumberLiteral | string {
  if (/^(?:0|[1-9]\d{0,8})$/.test(text)) return ofInteger(BigInt(text));
  if (text[0] === "'") {
    const [character, ...more] = unquoteGo(text) ?? "";
    if (character === undefined) return "invalid syntax";
    if (more.length > 0) return `malformed character constant: ${quote(text)}`;
    return ofInteger(BigInt(strayByte(character) ?? character.codePointAt(0) ?? 0));
  }
  const illegal = `illegal number syntax: ${quote(quoteGo(text))}`;
  if (text.endsWith("i")) {
    const split = text.search(/(?<=[^eEpP])[+-]/);
    const real = split < 0 ? 0 : parseFloat64(text.slice(0, split));
    const imaginary = parseFloat64(text.slice(Math.max(split, 0), -1));
    if (real === undefined || imaginary === undefined) return illegal;
    return { natural: "complex", integer: imaginary === 0 ? wholeOf(real) : undefined, float: real, imaginary };
  }
  const integer = parseInteger(text);
  if (integer !== undefined && (fitsInt64(integer) || (/^\d/.test(text) && integer < 2n ** 64n)))
    return ofInteger(integer);
  const float = parseFloat64(text);
  if (float === undefined) return illegal;
  if (!/[.eEpP]/.test(text)) return `integer overflow: ${quote(quoteGo(text))}`;
  return { natural: "float", integer: wholeOf(float), float, imaginary: 0 };
}

function ofInteger(integer: bigint): NumberLiteral {
  return { natural: "int", integer, float: Number(integer), imaginary: 0 };
}

function wholeOf(float: number): bigint | undefined {
  return Number.isInteger(float) ? BigInt(float) : undefined;
}
