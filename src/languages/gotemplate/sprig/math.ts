import { type Functions, fn, type TemplateFunction } from "../functions/define.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { Decimal } from "../go/lazy.ts";
import { formatFloat } from "../go/numbers.ts";
import { formatValue } from "../go/printf.ts";
import { GoList, Int, int, type Plain } from "../go/values.ts";
import { spend } from "../limits.ts";
import { atoi, orZero, toFloat64, toInt64 } from "./cast.ts";

type Exact = InstanceType<ReturnType<typeof Decimal>>;

/** The places to which Sprig's decimal library divides. */
const DIVISION_PLACES = 16;

function integers(values: readonly Plain[], combine: (a: bigint, b: bigint) => bigint): bigint {
  return values.map(toInt64).reduce((a, b) => BigInt.asIntN(64, combine(a, b)));
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new WrongType("runtime error: integer divide by zero");
  return value;
}

/** Sprig does float arithmetic in decimal, so that 0.1 and 0.2 make 0.3. */
function decimals(values: readonly Plain[], combine: (a: Exact, b: Exact) => Exact): number {
  const exact = (value: Plain): Exact => {
    const float = toFloat64(value);
    spend(8);
    if (!Number.isFinite(float)) throw new FunctionError(`Cannot create a Decimal from ${formatFloat(float)}`);
    return new (Decimal())(float);
  };
  const result = values.slice(1).reduce((sum: Exact, value) => combine(sum, exact(value)), exact(values[0]));
  return result.isZero() ? 0 : result.toNumber();
}

function divide(a: Exact, b: Exact): Exact {
  if (b.isZero()) throw new WrongType("decimal division by 0");
  return a.div(b).toDecimalPlaces(DIVISION_PLACES);
}

function round(value: Plain, places: number, [threshold = 0.5]: readonly number[]): number {
  const scale = Number(`1e${places}`);
  const scaled = scale * toFloat64(value);
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

function steps(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  spend(length / 4);
  return Array.from({ length }, (_, index) => start + index * step);
}

function until(start: number, stop: number, step: number): GoList {
  return new GoList(steps(start, stop, step).map(int), "[]int");
}

function seq(bounds: readonly number[]): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return "";
  const start = bounds.length > 1 ? (bounds[0] ?? 1) : 1;
  const direction = end < start ? -1 : 1;
  return steps(start, end + direction, bounds.length === 3 ? (bounds[1] ?? 1) : direction).join(" ");
}

function fromOctal(value: Plain): bigint {
  const [, sign, digits] = /^([+-]?)([0-7]{1,64})$/.exec(formatValue(value)) ?? [];
  return digits ? orZero(BigInt(`0o${digits}`) * (sign === "-" ? -1n : 1n)) : 0n;
}

function overIntegers(combine: (a: bigint, b: bigint) => bigint): TemplateFunction {
  return fn(["any", "...any"], (first, others) => integers([first, ...others], combine));
}

function overDecimals(combine: (a: Exact, b: Exact) => Exact): TemplateFunction {
  return fn(["any", "...any"], (first, others) => decimals([first, ...others], combine));
}

function overFloats(combine: (a: number, b: number) => number): TemplateFunction {
  return fn(["any", "...any"], (first, others) => [first, ...others].map(toFloat64).reduce((a, b) => combine(a, b)));
}

const max = overIntegers((a, b) => (b - a > 0n ? b : a));

export const MATH: Functions = {
  atoi: fn(["string"], (text) => new Int(atoi(text))),
  int: fn(["any"], (value) => new Int(toInt64(value))),
  int64: fn(["any"], toInt64),
  float64: fn(["any"], toFloat64),
  toDecimal: fn(["any"], fromOctal),
  add1: fn(["any"], (value) => integers([value, 1n], (a, b) => a + b)),
  add: fn(["...any"], (values) => integers([0n, ...values], (a, b) => a + b)),
  sub: fn(["any", "any"], (x, y) => integers([x, y], (a, b) => a - b)),
  div: fn(["any", "any"], (x, y) => integers([x, y], (a, b) => a / divisor(b))),
  mod: fn(["any", "any"], (x, y) => integers([x, y], (a, b) => a % divisor(b))),
  mul: overIntegers((a, b) => a * b),
  max,
  biggest: max,
  min: overIntegers((a, b) => (b - a < 0n ? b : a)),
  add1f: fn(["any"], (value) => decimals([value, 1], (a, b) => a.add(b))),
  addf: fn(["...any"], (values) => decimals([0, ...values], (a, b) => a.add(b))),
  subf: overDecimals((a, b) => a.sub(b)),
  mulf: overDecimals((a, b) => a.mul(b)),
  divf: overDecimals(divide),
  maxf: overFloats(Math.max),
  minf: overFloats(Math.min),
  ceil: fn(["any"], (value) => Math.ceil(toFloat64(value))),
  floor: fn(["any"], (value) => Math.floor(toFloat64(value))),
  round: fn(["any", "int", "...float64"], round),
  until: fn(["int"], (count) => until(0, count, count < 0 ? -1 : 1)),
  untilStep: fn(["int", "int", "int"], until),
  seq: fn(["...int"], seq),
};
