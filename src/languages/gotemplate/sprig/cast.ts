import { fitsInt64, parseFloat64, parseInteger, truncateToInt64 } from "../go/numbers.ts";
import { integerOf, type Plain } from "../go/values.ts";

// Sprig converts loosely: whatever is not a number is 0.

export function toInt64(value: Plain): bigint {
  if (typeof value === "number") return truncateToInt64(value);
  if (typeof value !== "string") return integerOf(value) ?? (value === true ? 1n : 0n);
  return orZero(parseInteger(value.replace(/\.0+$/, "")));
}

export function toFloat64(value: Plain): number {
  if (typeof value === "string") return parseFloat64(value) ?? 0;
  return typeof value === "number" ? value : Number(toInt64(value));
}

export function orZero(value: bigint | undefined): bigint {
  return value !== undefined && fitsInt64(value) ? value : 0n;
}

/** Go's `strconv.Atoi` with its error dropped: 0 for bad syntax, and the nearest int64 for too large a number. */
export function atoi(text: string): bigint {
  if (!/^[+-]?\d+$/.test(text)) return 0n;
  const value = text.length < 1000 ? BigInt(text) : undefined;
  return value !== undefined && fitsInt64(value) ? value : text[0] === "-" ? -(2n ** 63n) : 2n ** 63n - 1n;
}
