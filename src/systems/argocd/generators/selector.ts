import { type Data, entriesOf, Shaped, Unknown } from "../../../model/data.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import { itemsAt, type Json, stringAt, stringMapAt, stringsAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { matchesSelector } from "../../../model/selector.ts";
import { isCertain } from "../../kit/templating/rendered-text.ts";
import { flatten, isStringMap, type ParameterSet, parameter, printed } from "../parameters.ts";
import type { Reconcile } from "../reconcile.ts";
import { isLabelKey } from "../valid-names.ts";
import { failGenerator } from "./generator.ts";

/** The sets that pass the `selector` beside a generator. One that cannot be decided stays, as an invented one. */
export function selected(
  run: Reconcile,
  field: FieldPath,
  selector: Json,
  sets: readonly ParameterSet[],
): ParameterSet[] {
  const expressions = itemsAt(selector, "matchExpressions").map(({ item }) => item);
  const keys = [
    ...Object.keys(stringMapAt(selector, "matchLabels")),
    ...expressions.map((item) => stringAt(item, "key") ?? ""),
  ];
  const undecided = (set: ParameterSet): ParameterSet => ({ ...set, invented: true });
  if (!isCertain(JSON.stringify(selector))) return sets.map(undecided);
  const problem = [...keys.map(keyProblem), ...expressions.map(expressionProblem)].find(Boolean);
  if (problem) {
    const fault = { subject: "selector", title: "the selector is invalid" };
    failGenerator(run, field, fault, `is invalid: ${problem} (error parsing label selector)`);
    return sets.map(undecided);
  }
  const blind = run.engine.go && run.installation.isBefore("3.4.0");
  return sets.flatMap((set) => {
    if (keys.some((key) => isUnknownKey(set, key))) return [undecided(set)];
    const passes = matchesSelector(selector, labelsOf(set, keys, blind));
    if (blind && passes !== matchesSelector(selector, labelsOf(set, keys, false))) reportBlind(run, field, set);
    return passes ? [set] : [];
  });
}

function keyProblem(key: string): string | undefined {
  return isLabelKey(key) ? undefined : `${foreign(key)} is not a valid label key`;
}

function expressionProblem(expression: Json): string | undefined {
  const operator = stringAt(expression, "operator") ?? "";
  const listsValues = stringsAt(expression, "values").length > 0;
  if (operator === "In" || operator === "NotIn") return listsValues ? undefined : `${operator} needs values`;
  if (operator === "Exists" || operator === "DoesNotExist")
    return listsValues ? `${operator} takes no values` : undefined;
  return `the operator ${foreign(operator)} is none of In, NotIn, Exists and DoesNotExist`;
}

function isUnknownKey(set: ParameterSet, key: string): boolean {
  const isOpen = (data: Data | undefined, rest: string): boolean => {
    if (data instanceof Unknown) return true;
    const entries = Object.entries(entriesOf(data) ?? {});
    const child = entries.find(([name]) => rest === name || rest.startsWith(`${name}.`));
    if (child) return isOpen(child[1], rest.slice(child[0].length + 1));
    return data instanceof Shaped && data.shape.open !== undefined;
  };
  return parameter(set, key) instanceof Unknown || isOpen(set.values, key);
}

function labelsOf(set: ParameterSet, keys: readonly string[], blind: boolean): Record<string, string> {
  const flat = flatten(set.values, (data) => blind && isStringMap(data));
  return Object.fromEntries(
    keys.flatMap((key) => (Object.hasOwn(flat, key) ? [[key, printed(flat[key] ?? null)]] : [])),
  );
}

function reportBlind(run: Reconcile, field: FieldPath, set: ParameterSet): void {
  run.report({
    code: "controller-bug",
    severity: "warning",
    field,
    subject: "selector",
    title: "the selector cannot see this key",
    message: `${formatPath(field)} decides wrongly for ${set.label}: under goTemplate, Argo CD v${run.installation.version} cannot see into a cluster's labels and annotations, or a generator's values`,
    fixes: [{ title: "Select clusters with clusters.selector, or upgrade Argo CD to v3.4.0 or later" }],
  });
}
