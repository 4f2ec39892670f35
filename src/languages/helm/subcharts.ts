import { isObject, type Json } from "../../model/json.ts";
import { orDefault } from "../gotemplate/go/failure.ts";
import { semverCompare } from "../gotemplate/sprig/semver.ts";
import { type Chart, type Dependency, textOf } from "./chart.ts";
import { fillIn, type NullRule, withDefaults } from "./defaults.ts";
import { copyOf, emptyMap, mergeLayers, nodeAt, type ValueLeaf, type ValueMap } from "./value-tree.ts";

/** A chart in its place in a release: under its alias, with only the subcharts that are on. */
export interface PlacedChart {
  readonly name: string;
  readonly chart: Chart;
  /** The entry that lists it in its parent. */
  readonly listedAs?: Dependency | undefined;
  defaults: ValueMap;
  children: PlacedChart[];
  /** Listed and on, but not there. */
  missing: Dependency[];
  /** Listed, with the value that turns it off. */
  off: Map<Dependency, ValueLeaf>;
}

export function nameOf({ alias, name }: Dependency): string {
  return alias ?? name;
}

/** Which subcharts a release has, and the defaults of each after `import-values`. */
export function placeCharts(chart: Chart, given: ValueMap, nulls: NullRule): PlacedChart {
  const top = place(chart, chart.name, undefined);
  switchSubcharts(top, withDefaults(top, copyOf(given), nulls), []);
  importValues(top);
  return top;
}

function place(chart: Chart, name: string, listedAs: Dependency | undefined): PlacedChart {
  const { subcharts, dependencies } = chart;
  const fits = (subchart: Chart, { name, version }: Dependency): boolean =>
    subchart.name === name && orDefault(() => semverCompare(version, textOf(subchart.metadata.version)), false);
  const unlisted = subcharts.filter((subchart) => !dependencies.some((dependency) => fits(subchart, dependency)));
  const children = [
    ...unlisted.map((subchart) => place(subchart, subchart.name, undefined)),
    ...dependencies.flatMap((dependency) => {
      const subchart = subcharts.find((each) => fits(each, dependency));
      return subchart ? [place(subchart, nameOf(dependency), dependency)] : [];
    }),
  ];
  const missing = dependencies.filter(({ name }) => !subcharts.some((subchart) => subchart.name === name));
  return { name, chart, listedAs, defaults: mergeLayers(chart.defaults), children, missing, off: new Map() };
}

function switchSubcharts(placed: PlacedChart, values: ValueMap, prefix: readonly string[]): void {
  const switchesAt = (paths: readonly (readonly string[])[]): ValueLeaf[] =>
    paths.flatMap((path) => {
      const node = nodeAt(values, path);
      return node?.type === "leaf" && typeof node.value === "boolean" ? [node] : [];
    });
  for (const dependency of placed.chart.dependencies) {
    const conditions = dependency.condition.trim().split(",");
    const [condition] = switchesAt(conditions.map((path) => [...prefix, ...path.split(".")]));
    const tags = switchesAt(dependency.tags.map((tag) => ["tags", tag]));
    const deciding = condition ?? tags.find(({ value }) => value) ?? tags[0];
    if (deciding?.value === false) placed.off.set(dependency, deciding);
  }
  const offNames = [...placed.off.keys()].map(nameOf);
  placed.children = placed.children.filter(({ name }) => !offNames.includes(name));
  placed.missing = placed.missing.filter((dependency) => !placed.off.has(dependency));
  for (const child of placed.children) switchSubcharts(child, values, [...prefix, child.name]);
}

/** It copies from the subcharts' defaults only, and the parent's own defaults win. */
function importValues(placed: PlacedChart): void {
  for (const child of placed.children) importValues(child);
  if (placed.chart.dependencies.length === 0) return;
  const all = withDefaults(placed, emptyMap(), "keep");
  const imported = emptyMap();
  for (const { name, listedAs } of placed.children) {
    for (const { child, parent } of (listedAs?.importValues ?? []).map(importOf)) {
      const table = nodeAt(all, [name, ...child.split(".")]);
      if (table?.type !== "map") continue;
      const wrap = (inner: ValueMap, key: string): ValueMap => ({ ...emptyMap(), entries: new Map([[key, inner]]) });
      fillIn(imported, (parent === "." ? [] : parent.split(".")).reduceRight(wrap, copyOf(table)), "keep");
    }
  }
  placed.defaults = fillIn(all, imported, "keep");
}

function importOf(entry: Json): { child: string; parent: string } {
  return isObject(entry)
    ? { child: textOf(entry.child), parent: textOf(entry.parent) }
    : { child: `exports.${textOf(entry)}`, parent: "." };
}
