import type { Functions } from "../functions/define.ts";

export function mustName(name: string): string {
  return `must${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}

/** Adds `mustFirst` beside `first`. One panics where the other returns an error, and a template fails alike on both. */
export function withMustForms(functions: Functions): Functions {
  return {
    ...functions,
    ...Object.fromEntries(Object.entries(functions).map(([name, each]) => [mustName(name), each])),
  };
}
