import { type Data, type DataMap, entriesOf, Shaped, Unknown } from "../../../model/data.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import { itemsAt, stringLeaves, stringsAt } from "../../../model/json.ts";
import { listed } from "../../../model/wording.ts";
import { isCertain } from "../../kit/templating/rendered-text.ts";
import { combined, flatten, isStringMap, mapEntries, type ParameterSet, parameter, printed } from "../parameters.ts";
import { checkChildTemplates } from "../unrendered-fields.ts";
import { failGenerator, type Generate, type GeneratorSite, STOPS_ALL } from "./generator.ts";

const MAYBE = "a merge may override it";

export function mergeGenerator(site: GeneratorSite, generate: Generate): ParameterSet[] {
  const { run, spec, path, outer } = site;
  const children = itemsAt(spec, "generators").map((child) => [...path, ...child.path]);
  const [base, ...overrides] = children;
  const keys = stringsAt(spec, "mergeKeys");
  if (!base || overrides.length === 0 || keys.length === 0) {
    const fault = { subject: "merge", title: "a merge is incomplete" };
    return failGenerator(run, path, fault, "needs mergeKeys and two or more generators");
  }
  checkChildTemplates(run, path);
  let sets = generate(base, outer);
  byIdentity(site, base, sets, keys);
  for (const child of overrides) {
    const candidates = generate(child, outer);
    const known = byIdentity(site, child, candidates, keys);
    if (run.engine.go) reportFlatValues(site, child, candidates);
    const anyOf = unknownOverride(candidates, keys);
    const unidentified = candidates.filter((set) => identityOf(set, keys) === undefined);
    const unmatched = unknownOverride(unidentified, keys);
    sets = sets.map((set) => {
      const identity = identityOf(set, keys);
      const override = identity === undefined ? anyOf : (known.get(identity) ?? unmatched);
      if (!override) return set;
      reportPanic(site, child, set, override);
      return { ...combined(set, override, set.label), invented: set.invented };
    });
  }
  return sets;
}

/** A merge key is a top-level lookup, and missing ones are equal. Undefined when one is not known. */
function identityOf(set: ParameterSet, keys: readonly string[]): string | undefined {
  const values = keys.map((key) => mapEntries(flatten({ key: parameter(set, key) ?? null }), printed));
  const identity = JSON.stringify(values);
  return isCertain(identity) ? identity : undefined;
}

function byIdentity(
  { run, path }: GeneratorSite,
  child: FieldPath,
  sets: readonly ParameterSet[],
  keys: readonly string[],
): Map<string, ParameterSet> {
  const known = new Map<string, ParameterSet>();
  for (const set of sets) {
    const identity = identityOf(set, keys);
    if (identity === undefined) continue;
    const twin = known.get(identity);
    known.set(identity, set);
    if (!twin || twin.invented || set.invented) continue;
    const lacking = keys.filter((key) => parameter(set, key) === undefined);
    const dotted = run.engine.go && lacking.some((key) => key.includes("."));
    const why = dotted ? "under goTemplate a merge key cannot reach into a map" : "both lack it";
    const hint = lacking.length > 0 ? `; ${listed(lacking)} is null in both, since ${why}` : "";
    run.report({
      code: "field-invalid",
      field: [...path, "mergeKeys"],
      subject: "not unique",
      title: "the merge keys are not unique",
      message: `${twin.label} and ${set.label} of ${formatPath(child)} agree in the merge keys ${listed(keys)}${hint} (Merge requires all param sets to be unique). ${STOPS_ALL}`,
    });
  }
  return known;
}

/** What any one of these sets may do to a base set: all their keys, with unknown values. */
function unknownOverride(sets: readonly ParameterSet[], keys: readonly string[]): ParameterSet | undefined {
  const forget = (data: Data): Data => {
    const entries = entriesOf(data);
    if (!entries) return new Unknown(MAYBE);
    return data instanceof Shaped ? new Shaped(mapEntries(entries, forget), data.shape) : mapEntries(entries, forget);
  };
  const [first, ...rest] = sets;
  if (!first) return undefined;
  const all = rest.reduce((union, set) => ({ ...combined(union, set, ""), openPrefixes: set.openPrefixes }), first);
  const others: DataMap = Object.fromEntries(Object.entries(all.values).filter(([key]) => !keys.includes(key)));
  return { ...all, values: mapEntries(others, forget), invented: true };
}

function reportPanic({ run }: GeneratorSite, child: FieldPath, base: ParameterSet, override: ParameterSet): void {
  const { values } = override.values;
  if (override.invented || !isStringMap(base.values.values) || isStringMap(values) || !entriesOf(values)) return;
  run.report({
    code: "field-invalid",
    field: child,
    subject: "values",
    title: "merging these values panics",
    message: `${override.label} of ${formatPath(child)} overrides a generator's values with a nested map, on which the controller panics (reflect.Value.SetMapIndex). ${STOPS_ALL}`,
    fixes: [{ title: "Override with a generator that has a values field, or use a top-level key" }],
    explains: run.crashes((log) => log.includes("reflect.Value.SetMapIndex")),
  });
}

function reportFlatValues({ run }: GeneratorSite, child: FieldPath, sets: readonly ParameterSet[]): void {
  const key = sets.flatMap((set) => Object.keys(set.values)).find((name) => name.startsWith("values."));
  if (key === undefined) return;
  const texts = [...stringLeaves(run.appSet.body.spec)].map(({ text }) => text);
  if (texts.some((text) => text.includes(`"${key}"`)) || !texts.some((text) => text.includes(`.${key}`))) return;
  run.report({
    code: "template-eval",
    severity: "warning",
    field: child,
    subject: key,
    title: "an override has no effect",
    message: `${key} in ${formatPath(child)} overrides nothing: under goTemplate it is one flat key, which .${key} does not read`,
    fixes: [{ title: "Use a top-level key in the element, and prefer it in the template" }],
  });
}
