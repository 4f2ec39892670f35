import { type Functions, fn } from "../functions/define.ts";
import { FunctionError, NIL_DEREFERENCE, WrongType } from "../go/failure.ts";
import { GoList, type GoValue, isNil, kindOf, type Plain } from "../go/values.ts";
import { spend } from "../limits.ts";
import { toInt64 } from "./cast.ts";
import { isEmpty } from "./defaults.ts";
import { withMustForms } from "./must.ts";
import { deepEqual } from "./reflection.ts";

/** `complaint` is Sprig's message, with `%s` for the kind that it got. */
function listOf(value: Plain, complaint: string): GoList {
  if (value instanceof GoList) return value;
  throw new WrongType(isNil(value) ? NIL_DEREFERENCE : complaint.replace("%s", kindOf(value)));
}

function itemsOf(value: Plain, deed: string): readonly GoValue[] {
  return listOf(value, `Cannot ${deed} on type %s`).items;
}

function includes(items: readonly GoValue[], wanted: GoValue): boolean {
  return items.some((item) => deepEqual(wanted, item));
}

function sliceOrNil(items: readonly GoValue[], start: number, end?: number): GoList {
  return new GoList(items.length === 0 ? null : items.slice(start, end));
}

function unique(list: Plain): GoList {
  const kept: GoValue[] = [];
  for (const item of itemsOf(list, "find uniq")) if (!includes(kept, item)) kept.push(item);
  return new GoList(kept);
}

function slice(value: Plain, bounds: readonly Plain[]): GoValue {
  const { items, type } = listOf(value, "list should be type of slice or array but %s");
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInt64(bound)));
  if (start < 0 || end < start || end > items.length)
    throw new WrongType("reflect.Value.Slice: slice index out of bounds");
  return new GoList(items.slice(start, end), type);
}

function chunk(size: number, list: Plain): GoList {
  const { items } = listOf(list, "Cannot chunk type %s");
  const count = Math.floor((items.length - 1) / size) + 1;
  if (size === 0 || (size < 0 && count !== 0)) throw new FunctionError("runtime error: makeslice: len out of range");
  spend(count);
  const chunks = Array.from({ length: count }, (_, index) => new GoList(items.slice(index * size, (index + 1) * size)));
  return new GoList(chunks, "[][]interface {}");
}

function concat(lists: readonly Plain[]): GoList {
  const parts = lists.map((list) => listOf(list, "Cannot concat type %s as list").items);
  for (const part of parts) spend(part.length / 8);
  return sliceOrNil(parts.flat(), 0);
}

const list = fn(["...item"], (items) => new GoList(items));
const push = fn(["any", "item"], (items, item) => new GoList([...itemsOf(items, "push"), item]));

export const LISTS: Functions = {
  list,
  tuple: list,
  concat: fn(["...any"], concat),
  ...withMustForms({
    push,
    append: push,
    prepend: fn(["any", "item"], (items, item) => new GoList([item, ...itemsOf(items, "prepend")])),
    first: fn(["any"], (items) => itemsOf(items, "find first")[0] ?? null),
    last: fn(["any"], (items) => itemsOf(items, "find last").at(-1) ?? null),
    rest: fn(["any"], (items) => sliceOrNil(itemsOf(items, "find rest"), 1)),
    initial: fn(["any"], (items) => sliceOrNil(itemsOf(items, "find initial"), 0, -1)),
    reverse: fn(["any"], (items) => new GoList(itemsOf(items, "find reverse").toReversed())),
    compact: fn(["any"], (items) => new GoList(itemsOf(items, "compact").filter((item) => !isEmpty(item)))),
    uniq: fn(["any"], unique),
    without: fn(
      ["any", "...item"],
      (items, omitted) => new GoList(itemsOf(items, "find without").filter((item) => !includes(omitted, item))),
    ),
    has: fn(["item", "any"], (wanted, items) => !isNil(items) && includes(itemsOf(items, "find has"), wanted)),
    slice: fn(["any", "...any"], slice),
    chunk: fn(["int", "any"], chunk),
  }),
};
