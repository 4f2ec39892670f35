import { type Functions, fn } from "../functions/define.ts";
import { FunctionError } from "../go/failure.ts";
import { isTrue } from "../go/marks.ts";
import type { GoValue } from "../go/values.ts";
import { spend } from "../limits.ts";

export function isEmpty(value: GoValue): boolean {
  spend(1 / 8);
  return !isTrue(value);
}

export const DEFAULTS: Functions = {
  default: fn(["item", "...item"], (fallback, [given]) => (isEmpty(given) ? fallback : given)),
  empty: fn(["any"], isEmpty),
  coalesce: fn(["...item"], (values) => values.find(isTrue) ?? null),
  all: fn(["...any"], (values) => values.every(isTrue)),
  any: fn(["...any"], (values) => values.some(isTrue)),
  ternary: fn(["item", "item", "bool"], (yes, no, condition) => (condition ? yes : no)),
  fail: fn(["string"], (message) => {
    throw new FunctionError(message);
  }),
};
