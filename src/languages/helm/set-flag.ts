import type { Data } from "../../model/data.ts";
import type { Assignment } from "./layers.ts";

const LARGEST_INDEX = 65_536;
const DEEPEST = 30;

/**
 * Reads what follows `--set`: `a.b=1,list[0].name=x,hosts={a,b}`. A backslash keeps the next character as it is.
 * A string says why the text cannot be read, without quoting any value.
 */
export function parseAssignments(text: string, asStrings = false): Assignment[] | string {
  const assignments: Assignment[] = [];
  let at = 0;
  /** Reads up to one of these characters and past it. `stop` is empty at the end of the text. */
  const until = (stops: string): { word: string; stop: string } => {
    let word = "";
    for (; at < text.length && !stops.includes(text.charAt(at)); at++)
      word += text.charAt(text[at] === "\\" ? ++at : at);
    return { word, stop: text.charAt(at++) };
  };
  const typed = (word: string): Data => (asStrings ? word : typedValue(word));

  while (at < text.length) {
    const path: (string | number)[] = [];
    for (let stop = "."; stop !== "="; ) {
      const step = until(stop === "[" ? "]" : "=[,.");
      if (stop !== "[") path.push(step.word);
      else if (/^\d+$/.test(step.word) && Number(step.word) <= LARGEST_INDEX) path.push(Number(step.word));
      else return `an index must be a whole number up to ${LARGEST_INDEX}`;
      stop = stop === "[" ? until("=[,.").stop : step.stop;
      if (stop === "" || stop === "," || path.at(-1) === "")
        return "write it as key=value, and a comma in a value as \\,";
      if (path.length > DEEPEST) return `a key may have at most ${DEEPEST} levels`;
    }
    if (text[at] !== "{") {
      assignments.push({ path, value: typed(until(",").word) });
      continue;
    }
    at++;
    const items: Data[] = [];
    for (let stop = ","; stop !== "}"; ) {
      const item = until(",}");
      if (item.stop === "") return "a list that starts with { must end with }";
      items.push(typed(item.word));
      stop = item.stop;
    }
    if (text[at] === ",") at++;
    assignments.push({ path, value: items });
  }
  return assignments;
}

/** `1.5` and `007` stay strings. */
export function typedValue(word: string): Data {
  const lower = word.toLowerCase();
  if (lower === "true" || lower === "false") return lower === "true";
  if (lower === "null") return null;
  const isInteger = /^(?:0|[1-9]\d*|[-+]\d+)$/.test(word) && BigInt.asIntN(64, BigInt(word)) === BigInt(word);
  return isInteger ? BigInt(word) : word;
}
