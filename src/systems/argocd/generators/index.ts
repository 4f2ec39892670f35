import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { booleanAt, isList, isObject, itemsAt, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { anySet, type ParameterSet } from "../parameters.ts";
import type { Reconcile } from "../reconcile.ts";
import { clusterGenerator } from "./cluster.ts";
import { decisionGenerator } from "./decision.ts";
import { failGenerator, GENERATOR_FAILED, type Generator, STOPS_ALL } from "./generator.ts";
import { gitGenerator } from "./git.ts";
import { listGenerator } from "./list.ts";
import { matrixGenerator } from "./matrix.ts";
import { mergeGenerator } from "./merge.ts";
import { pluginGenerator, pullRequestGenerator, scmProviderGenerator } from "./remote.ts";
import { selected } from "./selector.ts";

const GENERATORS: ReadonlyMap<string, Generator> = new Map([
  ["list", listGenerator],
  ["clusters", clusterGenerator],
  ["git", gitGenerator],
  ["scmProvider", scmProviderGenerator],
  ["pullRequest", pullRequestGenerator],
  ["clusterDecisionResource", decisionGenerator],
  ["plugin", pluginGenerator],
  ["matrix", matrixGenerator],
  ["merge", mergeGenerator],
]);

/** A generator's `values` and children are rendered where they are used, and a child's `template` never is. */
const RENDERED_LATER = new Set(["values", "generators", "template"]);

export function generatorNames(entry: JsonObject | undefined): string[] {
  return [...GENERATORS.keys()].filter((name) => isObject(entry?.[name]));
}

/** The parameter sets of one entry of a `generators` list. */
export function generate(run: Reconcile, entryPath: FieldPath, outer?: ParameterSet, depth = 0): ParameterSet[] {
  const entry = objectAt(run.appSet.body, ...entryPath) ?? {};
  const names = generatorNames(entry);
  if (names.length === 0) return unrecognized(run, entryPath, entry, depth);
  const sets = names.flatMap((name) => {
    const path = [...entryPath, name];
    if (name === "matrix" || name === "merge") {
      if (depth > 1) return tooDeep(run, path);
      const failed = checkSharedChild(run, path);
      if (failed) return failed;
    }
    const fields = Object.entries(objectAt(entry, name) ?? {}).map(([key, value]) => [
      key,
      outer && !RENDERED_LATER.has(key) ? rendered(run, [...path, key], value, outer) : value,
    ]);
    const site = { run, spec: Object.fromEntries(fields), path, outer };
    return GENERATORS.get(name)?.(site, (child, set) => generate(run, child, set, depth + 1)) ?? [];
  });
  if (!isObject(entry.selector) || ignoresSelector(run, entryPath, depth)) return sets;
  const field = [...entryPath, "selector"];
  return selected(run, field, (outer && rendered(run, field, entry.selector, outer)) ?? entry.selector, sets);
}

function rendered(run: Reconcile, path: FieldPath, value: Json | undefined, set: ParameterSet): Json | undefined {
  if (typeof value === "string") return run.fields.render(path, value, set);
  if (isList(value)) return value.map((item, index) => rendered(run, [...path, index], item, set) ?? null);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    run.fields.render([...path, key], key, set, "key"),
    rendered(run, [...path, key], item, set),
  ]);
  return Object.fromEntries(entries);
}

function ignoresSelector(run: Reconcile, entryPath: FieldPath, depth: number): boolean {
  const { installation, appSet } = run;
  if (depth < 2 || !installation.isBefore("3.0.0") || booleanAt(appSet.body, "spec", "applyNestedSelectors"))
    return false;
  const fix = proposeSetting("Set applyNestedSelectors: true", appSet, ["spec", "applyNestedSelectors"], true);
  run.report({
    code: "field-invalid",
    severity: "warning",
    field: [...entryPath, "selector"],
    subject: "applyNestedSelectors",
    title: "a nested selector is ignored",
    message: `Argo CD v${installation.version} ignores ${formatPath([...entryPath, "selector"])}, since spec.applyNestedSelectors is not true`,
    fixes: installation.isBefore("2.8.0") ? [] : [fix],
  });
  return true;
}

function unrecognized(run: Reconcile, path: FieldPath, entry: JsonObject, depth: number): ParameterSet[] {
  const written = Object.keys(entry).find((key) => key !== "selector");
  const known = [...GENERATORS.keys()];
  const empty = written !== undefined && known.includes(written);
  const meant = written === undefined || empty ? undefined : didYouMean(written, known);
  const field = written === undefined ? path : [...path, written];
  const fault = empty
    ? `is not a map; an empty one is written ${written}: {}`
    : `is none of the generators ${listed(known, 9)}`;
  const effect = depth > 0 ? STOPS_ALL : "It gives no Application, and the controller only logs that";
  const change = meant ? ({ op: "move", to: [...path, meant] } as const) : ({ op: "set", value: {} } as const);
  const edits = [{ resource: run.appSet, path: field, ...change }];
  run.report({
    code: "field-invalid",
    field,
    subject: written ?? "generator",
    title: "no known generator",
    message: `${formatPath(field)} ${fault}. ${effect}`,
    blocks: depth > 0,
    fixes:
      meant || entry[written ?? ""] === null
        ? [{ title: `Write ${meant ?? `${written}: {}`}`, edits, uncovers: true }]
        : [],
  });
  return [anySet(GENERATOR_FAILED)];
}

function tooDeep(run: Reconcile, field: FieldPath): ParameterSet[] {
  const problem = "is nested too deeply: a matrix or merge may hold another, but that one may not";
  return failGenerator(run, field, { subject: "nesting", title: "generators are nested too deeply" }, problem);
}

/** An entry of `spec.generators` may hold several generators, but a child of a matrix or merge may hold only one. */
function checkSharedChild(run: Reconcile, path: FieldPath): ParameterSet[] | undefined {
  const { appSet } = run;
  const children = itemsAt(appSet.body, ...path, "generators");
  const shared = children.find(({ item }) => generatorNames(item).length > 1);
  if (!shared) return undefined;
  const names = Object.keys(shared.item).filter((key) => generatorNames(shared.item).includes(key));
  const last = names.at(-1) ?? "";
  const next = [...path, "generators", Number(shared.path.at(-1)) + 1];
  const split: Proposal = {
    title: `Give ${last} an entry of its own`,
    edits: [
      { resource: appSet, op: "remove", path: [...shared.path, last] },
      { resource: appSet, op: "insert", path: next, value: { [last]: shared.item[last] } },
    ],
    caveat: "Check the order of the entries, which decides whose parameters win.",
    uncovers: true,
  };
  const isFullMatrix = path.at(-1) === "matrix" && children.length > 1;
  const fixes = [
    isFullMatrix ? { title: `Combine ${listed(names)} in a nested matrix or merge, or remove one` } : split,
  ];
  const fault = { subject: "several generators", title: "one child holds several generators", fixes };
  const problem = `holds ${listed(names)}, but each child of a ${path.at(-1)} takes one generator`;
  return failGenerator(run, shared.path, fault, problem);
}
