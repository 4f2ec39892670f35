import { compareText } from "../go/bytes.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { reveal } from "../go/marks.ts";
import { formatValue, sprintf } from "../go/printf.ts";
import {
  Complex,
  GoList,
  GoMap,
  GoStruct,
  type GoValue,
  integerOf,
  isNil,
  kindOf,
  type Plain,
  typeOf,
} from "../go/values.ts";
import { type Functions, fn } from "./define.ts";

/** Values of one family can be compared. Lists, maps, structs and nil have none. */
function familyOf(value: Plain): string | undefined {
  if (integerOf(value) !== undefined) return "integer";
  if (value instanceof Complex) return "complex";
  return typeof value === "object" || value === undefined ? undefined : typeof value;
}

function incompatible(a: Plain, b: Plain): WrongType {
  return new WrongType(`incompatible types for comparison: ${typeOf(a)} and ${typeOf(b)}`);
}

function holdsNil(value: Plain): boolean {
  if (value instanceof GoStruct) return value.fields.nil;
  return isNil(value) || ((value instanceof GoList || value instanceof GoMap) && value.nil);
}

function equal(a: Plain, b: Plain): boolean {
  if (isNil(a) || isNil(b)) return holdsNil(a) && holdsNil(b);
  if (familyOf(a) !== familyOf(b)) throw incompatible(a, b);
  if (a instanceof Complex && b instanceof Complex) return a.real === b.real && a.imaginary === b.imaginary;
  if (familyOf(a)) return (integerOf(a) ?? a) === (integerOf(b) ?? b);
  if (kindOf(a) !== kindOf(b))
    throw new FunctionError(sprintf("non-comparable types %s: %v, %s: %v", [a, typeOf(a), typeOf(b), b]));
  if (holdsNil(a) || holdsNil(b)) return holdsNil(a) === holdsNil(b);
  if (!(b instanceof GoStruct)) throw new FunctionError(sprintf("non-comparable type %s: %v", [b, typeOf(b)]));
  return b.isPointer ? a === b : typeOf(a) === b.type && formatValue(a) === formatValue(b);
}

function less(a: Plain, b: Plain): boolean {
  if (familyOf(a) && familyOf(b) && familyOf(a) !== familyOf(b)) throw incompatible(a, b);
  if (typeof a === "string" && typeof b === "string") return compareText(a, b) < 0;
  const [x, y] = [a, b].map((value) => (typeof value === "number" ? value : integerOf(value)));
  if (x === undefined || y === undefined) throw new WrongType("invalid type for comparison");
  return x < y;
}

function equalsAny(first: Plain, others: readonly GoValue[]): boolean {
  if (others.length === 0) throw new WrongType("missing argument for comparison");
  return others.some((other) => equal(first, reveal(other)));
}

export const COMPARISONS: Functions = {
  eq: fn(["any", "...item"], equalsAny),
  ne: fn(["any", "any"], (a, b) => !equal(a, b)),
  lt: fn(["any", "any"], less),
  le: fn(["any", "any"], (a, b) => less(a, b) || equal(a, b)),
  gt: fn(["any", "any"], (a, b) => !less(a, b) && !equal(a, b)),
  ge: fn(["any", "any"], (a, b) => !less(a, b)),
};
