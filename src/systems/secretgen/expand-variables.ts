import type { DataRead, Step, Trace } from "../../model/trace.ts";
import { joinValues, known, type Value } from "../../model/value.ts";

const TOKEN = /\$\$|\$\(([^)]{0,253})\)|[^$]+|\$/g;

/** A generator's `$(name)`. It is no JSONPath: `$$` gives `$`, and an unknown name stays as it is written. */
export function expandVariables(text: string, variables: ReadonlyMap<string, Value>, record: boolean): Trace {
  const steps: Step[] = [];
  const reads: DataRead[] = [];
  const written: Value[] = [];
  for (const { 0: expression, 1: name, index } of text.matchAll(TOKEN)) {
    const span = { start: index, end: index + expression.length };
    const variable = name === undefined ? undefined : variables.get(name);
    const value = variable ?? known(expression === "$$" ? "$" : expression);
    if (name !== undefined) reads.push({ path: [name], span, found: variable !== undefined });
    const note = name === undefined ? "plain text" : variable ? undefined : "no such variable: the text stays";
    if (record) steps.push({ span, expression, value, wrote: value, note });
    written.push(value);
  }
  return { steps, reads, output: joinValues(written) };
}
