import type { ValuesLayer } from "../../languages/helm/layers.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt, stringsAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import {
  CHART_NOT_READ,
  type ChartAtHand,
  chartIn,
  chartNamed,
  layersOfFile,
  valuesFileIn,
} from "../kit/helm/installer.ts";
import { fromRoot } from "../kit/repositories/folders.ts";
import type { Reader } from "../world.ts";
import { HELM_CHART } from "./kinds.ts";
import { sourceAt } from "./references.ts";
import { chartCheckoutOf } from "./repository.ts";

export const CHART_SPEC: FieldPath = ["spec", "chart", "spec"];

/** The chart as source-controller packs it, with its `valuesFiles` as layers. */
export interface PackedChart extends ChartAtHand {
  readonly layers: readonly ValuesLayer[];
}

/** The object and field that say which chart: the HelmRelease's own template, or the HelmChart that it refers to. */
function chartSpecOf(release: Resource, reader: Reader): { holder: Resource; field: FieldPath } {
  const reference = sourceAt(release, ["spec", "chartRef"]);
  const holder = reference && found(reader.get(reference));
  return holder ? { holder, field: ["spec"] } : { holder: release, field: CHART_SPEC };
}

/** Whether its Git source is held at a revision that a checkout may not show. */
export function isPinned(release: Resource, reader: Reader): boolean {
  const { holder, field } = chartSpecOf(release, reader);
  const source = sourceAt(holder, [...field, "sourceRef"]);
  const ref = source?.kind === "GitRepository" ? at(found(reader.get(source))?.body, "spec", "ref") : undefined;
  return ["tag", "semver", "commit"].some((key) => at(ref, key) !== undefined);
}

/** The name that `--chart` would give: the last step of the chart's path, or of an OCI artifact's URL. */
function chartNameOf(release: Resource, reader: Reader): string {
  const { holder, field } = chartSpecOf(release, reader);
  const isArtifact = holder !== release && !isKind(holder, HELM_CHART);
  const path = stringAt(holder.body, ...field, isArtifact ? "url" : "chart");
  return fromRoot(path ?? sourceAt(release, ["spec", "chartRef"])?.name ?? "").replace(/.*\//, "");
}

export function chartOfRelease(release: Resource, reader: Reader): PackedChart | string {
  const { holder, field } = chartSpecOf(release, reader);
  const source = sourceAt(holder, [...field, "sourceRef"]);
  const path = fromRoot(stringAt(holder.body, ...field, "chart") ?? "");
  const isInTree = source !== undefined && source.kind !== "HelmRepository";
  const checkout = isInTree ? chartCheckoutOf(source, path, reader) : undefined;
  const chart = checkout
    ? chartIn(checkout.repository, checkout.folder, reader)
    : (chartNamed(chartNameOf(release, reader), reader) ?? CHART_NOT_READ);
  if (typeof chart === "string") return chart;

  const names = stringsAt(holder.body, ...field, "valuesFiles").map((name) => fromRoot(name));
  const defaults = fromRoot(isInTree ? path : "", "values.yaml");
  const keepsDefaults = names.length === 0 || names[0] === defaults;
  const layers: ValuesLayer[] = [];
  for (const name of names.slice(keepsDefaults ? 1 : 0)) {
    const file = checkout
      ? valuesFileIn(checkout.repository, fromRoot(checkout.folder.slice(0, -path.length || undefined), name), reader)
      : chart.files.files.get(isInTree ? name.replace(`${path}/`, "") : name);
    if (!file && at(holder.body, ...field, "ignoreMissingValuesFiles") === true) continue;
    const read = typeof file === "object" ? layersOfFile(file) : (file ?? "one of its valuesFiles was not found");
    if (typeof read === "string") return read;
    layers.push(...read);
  }
  if (keepsDefaults) return { ...chart, layers };
  // The files that are listed replace the chart's own values.yaml.
  const files = new Map([...chart.files.files].filter(([name]) => name !== "values.yaml"));
  return { ...chart, files: { ...chart.files, files }, layers };
}
