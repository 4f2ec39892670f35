import type { Value } from "../../model/value.ts";

const LONG_OPTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    archive: "a",
    dereference: "L",
    force: "f",
    "no-clobber": "n",
    "no-dereference": "P",
    "no-preserve": "p",
    "no-target-directory": "T",
    preserve: "p",
    recursive: "r",
    symbolic: "s",
    verbose: "v",
  }),
);

/** Splits a command's words. `flags` holds the letters in order, with `?` for a long option that is not known. */
export function readOptions(
  words: readonly Value[],
  long: Readonly<Record<string, string>> = {},
): { flags: string; operands: Value[] } {
  let flags = "";
  const operands: Value[] = [];
  let isOver = false;
  for (const word of words) {
    if (isOver || word.state !== "known" || !/^-./.test(word.text)) operands.push(word);
    else if (word.text === "--") isOver = true;
    else if (word.text.startsWith("--")) {
      const [name = ""] = word.text.slice(2).split("=");
      flags += (Object.hasOwn(long, name) ? long[name] : LONG_OPTIONS.get(name)) ?? "?";
    } else flags += word.text.slice(1);
  }
  return { flags, operands };
}

export function hasOnly(flags: string, allowed: string): boolean {
  return [...flags].every((flag) => allowed.includes(flag));
}
