import { Decimal } from "./lazy.ts";

const INTEGER = /^[+-]?(?:0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/;
const DECIMAL_FLOAT = /^[+-]?(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:[eE][+-]?\d(?:_?\d)*)?$/;
const HEX_FLOAT = /^([+-]?)0[xX]([\da-fA-F_]*)(?:\.([\da-fA-F_]*))?[pP]([+-]?\d+)$/;
const LONGEST_NUMBER = 1000;

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** An integer in Go's syntax, of any size: `0x1f`, `0o17`, `017`, `1_000`. */
export function parseInteger(text: string): bigint | undefined {
  if (text.length > LONGEST_NUMBER || !INTEGER.test(text)) return undefined;
  const magnitude = BigInt(text.replace(/^[+-]|_/g, "").replace(/^0(?=\d)/, "0o"));
  return text[0] === "-" ? -magnitude : magnitude;
}

/** Go's `strconv.ParseFloat`. */
export function parseFloat64(text: string): number | undefined {
  if (text.length > LONGEST_NUMBER) return undefined;
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  let value = DECIMAL_FLOAT.test(text) ? Number(text.replaceAll("_", "")) : Number.NaN;
  const [, sign, whole, fraction = "", power] = HEX_FLOAT.exec(text.replaceAll("_", "")) ?? [];
  if (whole !== undefined)
    value = Number(`${sign}1`) * Number.parseInt(whole + fraction, 16) * 2 ** (Number(power) - 4 * fraction.length);
  return Number.isFinite(value) ? value : undefined;
}

/** Go's `int64(x)`, with what amd64 gives for a value out of range. */
export function truncateToInt64(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : -(2n ** 63n);
}

/** Go's `strconv.FormatFloat` for a finite value that is not negative. Without a precision, `g` is as short as is exact. */
export function formatMagnitude(value: number, style: "e" | "f" | "g", precision?: number): string {
  if (style === "f") return exact(value).toFixed(precision ?? 6, HALF_EVEN);
  if (style === "e") return padExponent(exact(value).toExponential(precision ?? 6, HALF_EVEN));
  const significant = precision === undefined ? undefined : Math.max(precision, 1);
  const rounded = significant === undefined ? value : exact(value).toSignificantDigits(significant, HALF_EVEN);
  const scientific = rounded.toExponential();
  const exponent = Number(scientific.split("e")[1]);
  if (exponent < -4 || exponent >= (significant ?? 6)) return padExponent(scientific);
  return typeof rounded === "number" ? String(rounded) : rounded.toFixed();
}

const HALF_EVEN = 6;

/** Go rounds the exact binary value half to even, where JavaScript rounds half up. */
function exact(value: number): InstanceType<ReturnType<typeof Decimal>> {
  let [scaled, halvings] = [value, 0];
  for (; !Number.isInteger(scaled); halvings++) scaled *= 2;
  return new (Decimal())(`${BigInt(scaled) * 5n ** BigInt(halvings)}e-${halvings}`);
}

function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, "e$10$2");
}

/** A float as `%v` writes it. */
export function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  return (isNegative(value) ? "-" : "") + formatMagnitude(Math.abs(value), "g");
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}
