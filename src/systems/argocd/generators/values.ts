import type { DataMap } from "../../../model/data.ts";
import { stringMapAt } from "../../../model/json.ts";
import { textData } from "../../kit/templating/rendered-text.ts";
import { combined, type ParameterSet, stringMap } from "../parameters.ts";
import type { GeneratorSite } from "./generator.ts";

/** Adds a generator's `values`, each rendered once against its own parameters. */
export function withValues({ run, spec, path, outer }: GeneratorSite, set: ParameterSet): ParameterSet {
  const entries = Object.entries(stringMapAt(spec, "values"));
  if (entries.length === 0) return set;
  const both = outer ? combined(set, outer, `${outer.label} × ${set.label}`) : set;
  const early = outer && run.engine.go && run.installation.isBefore("3.4.0");
  const input = early ? { ...outer, label: both.label, tooEarlyFor: both } : both;
  const rendered = entries.map(([key, text]) => [
    key,
    textData(run.fields.render([...path, "values", key], text, input)),
  ]);
  return addValues(run.engine.go, set, Object.fromEntries(rendered));
}

export function addValues(go: boolean, set: ParameterSet, values: DataMap): ParameterSet {
  const entries = Object.entries(values);
  if (entries.length === 0) return set;
  const added = go
    ? { values: stringMap(values) }
    : Object.fromEntries(entries.map(([key, value]) => [`values.${key}`, value]));
  return { ...set, values: { ...set.values, ...added } };
}
