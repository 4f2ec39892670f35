import { Unknown } from "../../../model/data.ts";
import { byteLength, sliceBytes, toBytes } from "../go/bytes.ts";
import { escapeHtml, escapeJs, escapeQuery } from "../go/escape.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { bare, giveUp, isTrue, reveal } from "../go/marks.ts";
import { formatValue, sprint, sprintf } from "../go/printf.ts";
import {
  factsOf,
  GoList,
  GoMap,
  GoStruct,
  type GoValue,
  Int,
  int,
  integerOf,
  isNil,
  type Plain,
  typeOf,
  zeroOf,
} from "../go/values.ts";
import { joinWithinLimit } from "../limits.ts";
import { COMPARISONS } from "./compare.ts";
import { type CallSite, type Functions, fn, type TemplateFunction } from "./define.ts";

function position(index: Plain, most: number): number {
  const value = integerOf(index);
  if (value === undefined)
    throw new WrongType(`cannot index slice/array with ${isNil(index) ? "nil" : `type ${typeOf(index)}`}`);
  if (value < 0 || value > most) throw new FunctionError(`index out of range: ${value}`);
  return Number(value);
}

function indexOnce(marked: GoValue, markedKey: GoValue, site: CallSite): GoValue {
  const unknown = bare(marked);
  const key = reveal(markedKey);
  if (unknown instanceof Unknown) {
    const step = typeof key === "string" ? key : integerOf(key);
    return step === undefined ? giveUp(unknown) : site.read(unknown, typeof step === "string" ? step : Number(step));
  }
  const item = reveal(marked);
  if (isNil(item) || (item instanceof GoStruct && item.fields.nil)) throw new WrongType("index of nil pointer");
  if (item instanceof GoMap) {
    if (typeof key !== "string")
      throw new WrongType(
        `value ${isNil(key) ? "is nil; should be of type" : `has type ${typeOf(key)}; should be`} string`,
      );
    return site.read(item, key) ?? zeroOf(item.elementType);
  }
  if (item instanceof GoList) {
    const found = site.read(item, position(key, item.items.length));
    if (found === undefined) throw new WrongType("reflect: slice index out of range");
    return found;
  }
  if (typeof item !== "string") throw new WrongType(`can't index item of type ${typeOf(item).replace("*", "")}`);
  const byte = toBytes(item)[position(key, byteLength(item))];
  if (byte === undefined) throw new WrongType("reflect: string index out of range");
  return new Int(BigInt(byte), "uint8");
}

function index(item: GoValue, keys: readonly GoValue[], site: CallSite): GoValue {
  const top = bare(item);
  if (top === null || top === undefined) throw new WrongType("index of untyped nil");
  return keys.reduce<GoValue>((container, key) => indexOnce(container, key, site), item);
}

function slice(item: Plain, indexes: readonly Plain[]): GoValue {
  if (isNil(item)) throw new WrongType("slice of untyped nil");
  if (indexes.length > 3) throw new WrongType(`too many slice indexes: ${indexes.length}`);
  if (typeof item !== "string" && !(item instanceof GoList))
    throw new WrongType(`can't slice item of type ${typeOf(item)}`);
  if (typeof item === "string" && indexes.length === 3) throw new WrongType("cannot 3-index slice a string");
  const size = length(item);
  const [start = 0, end = size, capacity = size] = indexes.map((each) => position(each, size));
  if (start > end) throw new FunctionError(`invalid slice index: ${start} > ${end}`);
  if (end > capacity) throw new FunctionError(`invalid slice index: ${end} > ${capacity}`);
  return typeof item === "string" ? sliceBytes(item, start, end) : new GoList(item.items.slice(start, end), item.type);
}

function length(item: Plain): number {
  if (item === undefined) throw new WrongType("reflect: call of reflect.Value.Type on zero Value");
  if (item === null || (item instanceof GoStruct && item.fields.nil)) throw new WrongType("len of nil pointer");
  if (typeof item === "string") return byteLength(item);
  if (item instanceof GoList) return item.items.length;
  if (item instanceof GoMap) return item.open ? giveUp(item.open) : item.listedKeys().length;
  throw new WrongType(`len of type ${typeOf(item).replace("*", "")}`);
}

function escaper(escapeText: (text: string) => string): TemplateFunction {
  return fn(["...any"], (values) => escapeText(sprint(values.map((value) => value ?? "<no value>"))));
}

/** The evaluator runs these three itself: two stop early, and `call` quotes its operand. */
export const AND = fn(["item", "...item"], () => undefined);
export const OR = fn(["item", "...item"], () => undefined);
export const CALL = fn(["item", "...item"], () => undefined);

export const BUILTINS: Functions = {
  ...COMPARISONS,
  and: AND,
  or: OR,
  call: CALL,
  not: fn(["any"], (value) => !isTrue(value)),
  index: fn(["item", "...item"], index),
  slice: fn(["any", "...any"], slice),
  len: { parameters: ["any"], rest: undefined, call: ([item]) => int(factsOf(item).length ?? length(reveal(item))) },
  print: fn(["...any"], sprint),
  println: fn(["...any"], (values) => `${joinWithinLimit(values.map(formatValue), " ")}\n`),
  printf: fn(["string", "...any"], sprintf),
  html: escaper(escapeHtml),
  js: escaper(escapeJs),
  urlquery: escaper(escapeQuery),
};
