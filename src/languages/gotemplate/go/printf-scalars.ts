import { spend, spendOnText } from "../limits.ts";
import { toBytes } from "./bytes.ts";
import { formatMagnitude, isNegative } from "./numbers.ts";
import { isPrintable, quoteGo } from "./quote.ts";
import { Complex, Int, integerOf, type Plain } from "./values.ts";

/** One `%` directive of a format. */
export interface Directive {
  readonly verb: string;
  readonly flags: string;
  readonly width?: number | undefined;
  readonly precision?: number | undefined;
  /** With `%v`, `+` and `#` ask for field names and Go syntax, unless the verb only stands in for a wrong one. */
  readonly standIn?: boolean;
}

export const PLAIN: Directive = { verb: "v", flags: "" };

const BASES: Readonly<Record<string, readonly [base: number, prefix: string]>> = {
  v: [10, ""],
  d: [10, ""],
  b: [2, "0b"],
  o: [8, "0"],
  O: [8, "0"],
  x: [16, "0x"],
  X: [16, "0x"],
};

/** Undefined when the verb does not suit the value. */
export function formatScalar(value: Plain, directive: Directive): string | undefined {
  if (typeof value === "string") return formatString(value, directive);
  if (typeof value === "boolean") return "tv".includes(directive.verb) ? pad(String(value), directive) : undefined;
  if (typeof value === "number") return formatFloat(value, directive);
  if (value instanceof Complex) {
    const imaginary = formatFloat(value.imaginary, { ...directive, flags: `${verbFlags(directive)}+`, standIn: true });
    return imaginary && `(${formatFloat(value.real, directive)}${imaginary}i)`;
  }
  const integer = integerOf(value);
  if (integer === undefined) return undefined;
  const asHex = value instanceof Int && value.type.startsWith("u") && asksFor("#", directive);
  return formatInteger(integer, asHex ? { ...directive, verb: "x" } : directive);
}

export function asksFor(flag: "+" | "#", { verb, flags, standIn }: Directive): boolean {
  return verb === "v" && !standIn && flags.includes(flag);
}

/** The flags that keep their plain meaning. */
function verbFlags({ verb, flags, standIn }: Directive): string {
  return verb === "v" && !standIn ? flags.replace(/[+#]/g, "") : flags;
}

export function pad(text: string, { flags, width }: Directive, zeros = flags.includes("0")): string {
  const missing = width === undefined ? 0 : width - [...text].length;
  if (missing <= 0) return text;
  spendOnText(missing);
  return flags.includes("-") ? text + " ".repeat(missing) : (zeros ? "0" : " ").repeat(missing) + text;
}

function formatString(whole: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  const sharp = flags.includes("#");
  if (verb === "x" || verb === "X") {
    const digits = toBytes(whole).subarray(0, precision).toString("hex");
    const groups = flags.includes(" ") ? digits.match(/../g) : digits.match(/.+/);
    const text = (groups ?? []).map((group) => (sharp ? "0x" : "") + group).join(" ");
    return pad(verb === "X" ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? whole : [...whole].slice(0, precision).join("");
  if (verb === "s" || (verb === "v" && !asksFor("#", directive))) return pad(text, directive);
  if (verb === "v") return pad(quoteGo(text), directive);
  if (verb !== "q") return undefined;
  const raw = sharp && /^[\t -_a-~\u0080-\ud7ff\ue000-\ufefe\uff00-\u{10ffff}]*$/u.test(text);
  return pad(raw ? `\`${text}\`` : quoteGo(text, '"', flags.includes("+")), directive);
}

function signOf(negative: boolean, directive: Directive): string {
  const flags = verbFlags(directive);
  if (negative) return "-";
  return flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  const isCharacter = value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
  const character = isCharacter ? String.fromCodePoint(Number(value)) : "\ufffd";
  if (verb === "c") return pad(character, directive);
  if (verb === "q") return pad(quoteGo(character, "'", flags.includes("+")), directive);
  spendOnText(Math.max(width, precision ?? 0));
  if (verb === "U") {
    const code = BigInt.asUintN(64, value).toString(16).toUpperCase();
    const shown = flags.includes("#") && isCharacter && isPrintable(character) ? ` '${character}'` : "";
    return pad(`U+${code.padStart(Math.max(4, precision ?? 0), "0")}${shown}`, directive, false);
  }
  const [base, prefix] = BASES[verb] ?? [];
  if (base === undefined) return undefined;
  if (precision === 0 && value === 0n) return pad("", directive, false);
  const sign = signOf(value < 0, directive);
  const fewest = precision ?? (flags.includes("0") && !flags.includes("-") ? width - sign.length : 0);
  let digits = (value < 0 ? -value : value).toString(base).padStart(fewest, "0");
  if (flags.includes("#") && !(base === 8 && digits[0] === "0")) digits = prefix + digits;
  return pad(sign + (verb === "O" ? "0o" : "") + (verb === "X" ? digits.toUpperCase() : digits), directive, false);
}

function formatFloat(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0 } = directive;
  if (!"vgGeEfFbxX".includes(verb)) return undefined;
  const sign = signOf(isNegative(value), directive);
  if (!Number.isFinite(value)) return pad(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, directive, false);
  const digits = floatDigits(Math.abs(value), directive);
  const cased = verb < "a" ? digits.toUpperCase() : digits;
  if (!flags.includes("0") || flags.includes("-")) return pad(sign + cased, directive);
  return sign + pad(cased, { ...directive, width: width - sign.length });
}

function floatDigits(magnitude: number, directive: Directive): string {
  const { verb, precision } = directive;
  const letter = verb.toLowerCase();
  if (precision !== undefined) spend(precision / 8);
  const style = letter === "e" || letter === "f" ? letter : "g";
  const digits =
    letter === "b" || letter === "x"
      ? binaryDigits(magnitude, letter, precision)
      : formatMagnitude(magnitude, style, precision);
  if (!verbFlags(directive).includes("#") || verb === "b") return digits;
  // `#` keeps the point, and the zeros that the short forms drop.
  const [number = "", exponent = ""] = digits.split(letter === "x" ? /(?=p)/ : /(?=e)/);
  const significant = number === "0" ? 1 : number.replace(".", "").replace(/^0+/, "").length;
  const zeros = "vgGx".includes(verb) ? Math.max(0, (precision ?? 6) - significant) : 0;
  return (number.includes(".") ? number : `${number}.`) + "0".repeat(zeros) + exponent;
}

/** `%b` and `%x` write the mantissa and a power of two. */
function binaryDigits(magnitude: number, letter: "b" | "x", precision: number | undefined): string {
  const bits = new BigUint64Array(new Float64Array([magnitude]).buffer)[0] ?? 0n;
  const biased = Number(bits >> 52n);
  let mantissa = BigInt.asUintN(52, bits) | (biased > 0 ? 1n << 52n : 0n);
  let power = Math.max(biased, 1) - 1023;
  if (letter === "b") return `${mantissa}p${power >= 52 ? "+" : ""}${power - 52}`;
  if (magnitude === 0) power = 0;
  if (precision !== undefined && precision < 13) {
    const dropped = BigInt(52 - 4 * precision);
    mantissa = ((mantissa + (1n << (dropped - 1n)) - 1n + ((mantissa >> dropped) & 1n)) >> dropped) << dropped;
    if (mantissa >> 53n) [mantissa, power] = [mantissa >> 1n, power + 1];
  }
  const all = mantissa.toString(16).padStart(14, "0");
  const fraction = all
    .slice(1)
    .replace(/0+$/, "")
    .padEnd(precision ?? 0, "0");
  return `0x${all[0]}${fraction && "."}${fraction}p${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}
