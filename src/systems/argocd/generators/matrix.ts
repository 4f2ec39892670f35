import { formatPath } from "../../../model/field-path.ts";
import { at, itemsAt, type JsonObject, stringAt } from "../../../model/json.ts";
import { isTemplated } from "../../kit/templating/rendered-text.ts";
import { combined, hasParameter, type ParameterSet } from "../parameters.ts";
import { checkChildTemplates, checkFirstChild } from "../unrendered-fields.ts";
import { failGenerator, type Generate, type GeneratorSite, STOPS_ALL } from "./generator.ts";

const MOST_SETS = 50_000;

export function matrixGenerator(site: GeneratorSite, generate: Generate): ParameterSet[] {
  const { run, spec, path, outer } = site;
  const field = [...path, "generators"];
  const children = itemsAt(spec, "generators").map((child) => [...path, ...child.path]);
  const [first, second] = children;
  if (!first || !second || children.length > 2) {
    const problem = `has ${children.length}, but a matrix takes exactly two; one of them may be another matrix`;
    const fault = { subject: "generators", title: "a matrix takes exactly two generators" };
    return failGenerator(run, field, fault, problem);
  }
  checkChildTemplates(run, path);
  if (!outer) checkFirstChild(run, first);
  const dependent = isTemplated(JSON.stringify(at(run.appSet.body, ...second)));
  const independent = dependent ? undefined : generate(second, undefined);
  const sets: ParameterSet[] = [];
  for (const left of generate(first, outer)) {
    for (const right of independent ?? generate(second, outer ? combined(left, outer, left.label) : left)) {
      if (sets.length === MOST_SETS) {
        run.world.unverified(`only its first ${MOST_SETS} parameter sets were checked`, { field: path });
        return sets;
      }
      if (!run.engine.go) reportClash(site, left, right);
      sets.push(combined(right, left, `${left.label} × ${right.label}`));
    }
  }
  return sets;
}

function reportClash({ run, spec, path }: GeneratorSite, left: ParameterSet, right: ParameterSet): void {
  const bothGit = [0, 1].every((index) => at(spec, "generators", index, "git") !== undefined);
  const key = Object.keys(right.values).find((name) => {
    if (!hasParameter(left, name)) return false;
    const [a, b] = [left.values[name], right.values[name]];
    if (typeof a === "string" && typeof b === "string") return a !== b;
    return bothGit && /(?:^|\.)path$/.test(name) && areApart(patternStarts(spec, 0), patternStarts(spec, 1));
  });
  if (key === undefined) return;
  const remedy = bothGit
    ? "Give one git generator a pathParamPrefix, and use it in the template"
    : `Rename ${key} in one generator`;
  run.report({
    code: "field-invalid",
    field: path,
    subject: "duplicate key",
    title: "both sides of a matrix set one key",
    message: `${left.label} and ${right.label} in ${formatPath(path)} both set ${key}, to different values (found duplicate key ${key}). ${STOPS_ALL}`,
    fixes: [{ title: remedy }],
  });
}

/** The folder that each pattern of a git child names before its first wildcard or tag. */
function patternStarts(matrix: JsonObject, child: number): string[] {
  return ["directories", "files"]
    .flatMap((kind) => itemsAt(matrix, "generators", child, "git", kind))
    .filter(({ item }) => item.exclude !== true)
    .map(({ item }) => (stringAt(item, "path") ?? "").replace(/[*?[{].*/s, "").replace(/^\.\/|[^/]*$/g, ""));
}

/** Patterns below different folders never give one path, so the clash shows without a checkout. */
function areApart(left: readonly string[], right: readonly string[]): boolean {
  return left.some((a) => right.some((b) => !a.startsWith(b) && !b.startsWith(a)));
}
