import type { VariableRow } from "../model/finding.ts";
import { at, type Json, stringAt } from "../model/json.ts";
import { foreign } from "../model/marks.ts";
import { referencesIn, type Variable } from "./environment.ts";
import type { ContainerView } from "./pod-view.ts";

function originOf({ source, field }: Variable, entry: Json | undefined): string {
  if (source)
    return `${source.kind.kind} ${source.name}, key ${source.key}${field.includes("envFrom") ? " (envFrom)" : ""}`;
  const path =
    stringAt(entry, "valueFrom", "fieldRef", "fieldPath") ??
    stringAt(entry, "valueFrom", "resourceFieldRef", "resource");
  if (path !== undefined) return `the pod's ${foreign(path)}`;
  const names = new Set(referencesIn(stringAt(entry, "value") ?? "").map(({ name }) => foreign(`$(${name})`)));
  return `written in the spec${names.size > 0 ? `, with ${[...names].join(", ")}` : ""}`;
}

/** The variables that the pod spec gives a container, by name, each with where its value comes from. */
export function variableRows({ container, environment }: ContainerView): VariableRow[] {
  const rows = [...environment.variables].map(([name, variable]) => {
    const entry = at(container.body, ...variable.field.slice(container.field.length));
    return { name, value: variable.value, origin: originOf(variable, entry) };
  });
  return rows.sort((a, b) => (a.name < b.name ? -1 : 1));
}
