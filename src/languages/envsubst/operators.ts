import { Glob } from "../glob.ts";

/** What an operator other than a default makes of a value. Undefined where Flux panics. */
export function applyOperator(operator: string, value: string, operands: readonly string[]): string | undefined {
  const [first = "", second] = operands;
  const replacement = second ?? "";
  switch (operator) {
    case "length":
      return String(Buffer.byteLength(value));
    case "^":
      return value.replace(/^./su, upper);
    case "^^":
      return value.replace(/./gsu, upper);
    case ",":
      return value.replace(/^./su, lower);
    case ",,":
      return value.replace(/./gsu, lower);
    case ":":
      return substring(value, first, second);
    case "#":
    case "##":
      return trimStart(value, first, operator === "##");
    case "%":
    case "%%":
      // Flux reverses the glob too, so a character class does not work here.
      return reverse(trimStart(reverse(value), reverse(first), operator === "%%"));
    case "/":
      return value.replace(first, () => replacement);
    case "//":
      return first === "" ? ["", ...value, ""].join(replacement) : value.split(first).join(replacement);
    case "/#":
      return second !== undefined && value.startsWith(first) ? second + value.slice(first.length) : value;
    case "/%":
      return second !== undefined && value.endsWith(first)
        ? value.slice(0, value.length - first.length) + second
        : value;
    default:
      return value;
  }
}

// Go maps one character to one character, so "ß" stays.
const sameLength = (from: string, to: string): string => (to.length === from.length ? to : from);
const upper = (character: string): string => sameLength(character, character.toUpperCase());
const lower = (character: string): string => sameLength(character, character.toLowerCase());
const reverse = (text: string): string => [...text].reverse().join("");

function trimStart(value: string, glob: string, longest: boolean): string {
  const lengths = new Glob(glob, { strictBrackets: true }).prefixLengths(value).filter((length) => length > 0);
  return value.slice(lengths.at(longest ? -1 : 0));
}

/** Counts bytes. An operand that is no integer leaves the value whole. */
function substring(value: string, offset: string, length: string | undefined): string | undefined {
  if (![offset, length ?? "0"].every((operand) => /^[+-]?\d{1,18}$/.test(operand))) return value;
  const bytes = Buffer.from(value);
  const start = Number(offset) < 0 ? Math.max(0, bytes.length + Number(offset)) : Number(offset);
  const end = length === undefined ? bytes.length : start + Number(length);
  if (end >= bytes.length) return bytes.subarray(start).toString();
  return end < start ? undefined : bytes.subarray(start, end).toString();
}
