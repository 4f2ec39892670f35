import { once } from "../../../model/collections.ts";
import { SPRIG } from "../sprig/index.ts";
import { BUILTINS } from "./builtins.ts";
import type { Functions, TemplateFunction } from "./define.ts";

export interface FunctionSet {
  get(name: string): TemplateFunction | undefined;
  /** Sorted. */
  names(): readonly string[];
}

export interface FunctionChoice {
  /** False leaves only Go's own functions. */
  readonly sprig?: boolean;
  readonly without?: readonly string[];
  readonly add?: Functions;
}

export function functionSet({ sprig = true, without = [], add = {} }: FunctionChoice = {}): FunctionSet {
  const functions = once(() => {
    const chosen = sprig ? Object.entries(SPRIG).filter(([name]) => !without.includes(name)) : [];
    return new Map([...Object.entries(BUILTINS), ...chosen, ...Object.entries(add)]);
  });
  return { get: (name) => functions().get(name), names: () => [...functions().keys()].sort() };
}
