import { type Functions, fn } from "../functions/define.ts";
import { WrongType } from "../go/failure.ts";
import { bare, entriesOf, isSecret, reveal, secretIf } from "../go/marks.ts";
import { formatValue } from "../go/printf.ts";
import { GoList, GoMap, type GoValue, isNil, kindOf, typeOf } from "../go/values.ts";
import { descend, spend } from "../limits.ts";
import { withMustForms } from "./must.ts";

/** Go's `reflect.DeepEqual`: the types must match too. */
export function deepEqual(first: GoValue, second: GoValue, depth = 0): boolean {
  spend(1 / 2);
  const [a, b] = [reveal(first), reveal(second)];
  if (typeOf(a) !== typeOf(b)) return false;
  if (isNil(a) || typeof a !== "object") return isNil(a) || a === b;
  const sameItems = (left: readonly GoValue[], right: readonly GoValue[]): boolean =>
    left.length === right.length && left.every((item, index) => deepEqual(item, right[index], descend(depth)));
  if (a instanceof GoList && b instanceof GoList) return a.nil === b.nil && sameItems(a.items, b.items);
  if (a instanceof GoMap && b instanceof GoMap)
    return a.nil === b.nil && sameItems(entriesOf(a).flat(), entriesOf(b).flat());
  return formatValue(a) === formatValue(b);
}

function deepCopy(marked: GoValue, depth: number): GoValue {
  const value = bare(marked);
  const inner = (item: GoValue): GoValue => deepCopy(item, descend(depth));
  if (value instanceof GoList)
    return secretIf(isSecret(marked), new GoList(value.nil ? null : value.items.map(inner), value.type));
  if (!(value instanceof GoMap)) return marked;
  const entries = value.allKeys().map((key) => [key, inner(value.listed(key))] as const);
  const copy = new GoMap(entries, value.type);
  const { open, nil, label, named } = value;
  return secretIf(isSecret(marked), Object.assign(copy, { open, nil, label, named }));
}

export const REFLECTION: Functions = {
  typeOf: fn(["any"], typeOf),
  kindOf: fn(["any"], kindOf),
  typeIs: fn(["string", "any"], (type, value) => type === typeOf(value)),
  typeIsLike: fn(["string", "any"], (type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindIs: fn(["string", "any"], (kind, value) => kind === kindOf(value)),
  deepEqual: fn(["any", "any"], (a, b) => deepEqual(a, b)),
  ...withMustForms({
    deepCopy: fn(["any"], (value) => {
      if (isNil(value)) throw new WrongType("reflect: call of reflect.Value.Type on zero Value");
      return deepCopy(value, 0);
    }),
  }),
};
