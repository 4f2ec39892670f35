import { join, posix } from "node:path";
import type { ChartFiles } from "../../languages/helm/chart.ts";
import { readValuesFile, type ValuesLayer } from "../../languages/helm/layers.ts";
import { hookEventsOf, type RenderedObject } from "../../languages/helm/output.ts";
import { blockYaml } from "../../languages/yaml/stringify.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { type JsonObject, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import type { BuildRequest } from "../../model/wants.ts";
import { ChartRelease } from "../../systems/kit/helm/chart-release.ts";
import { below } from "../../systems/kit/helm/value-edit.ts";
import { firstManifestOf } from "../files/documents.ts";
import { shownPath, type TextFile } from "../files/store.ts";
import type { Layer } from "./plan.ts";

/** An entry of `helmCharts`, rendered here. kustomize gets its objects as a file of resources, and runs no Helm. */
export interface InflatedChart {
  readonly release: ChartRelease;
  readonly file: TextFile;
  /** One for each document of the file. */
  readonly objects: readonly RenderedObject[];
}

/** Where kustomize looks before it would pull the chart, counted from the kustomization's folder. */
export function chartFolderOf({ fields }: Layer, entry: JsonObject): string {
  const home = stringAt(fields, "helmGlobals", "chartHome") || "charts";
  const versioned = entry.repo && entry.version ? `${entry.name}-${entry.version}` : "";
  return posix.join(home, versioned, String(entry.name));
}

/** A string is a clause that says why it cannot be rendered. `read` gives a file that the entry names. */
export function inflate(
  layer: Layer,
  { item: entry, path: field }: { item: JsonObject; path: FieldPath },
  chart: ChartFiles,
  build: BuildRequest | undefined,
  read: (name: string) => TextFile | undefined,
): InflatedChart | string {
  const [own, ...additional] = [stringAt(entry, "valuesFile"), ...stringsAt(entry, "additionalValuesFiles")].map(
    (name) => {
      const file = name ? read(name) : undefined;
      const layers = file ? readValuesFile(file) : [];
      return "problem" in layers ? undefined : layers;
    },
  );
  if (!own || additional.includes(undefined)) return "names a file of values that is no YAML map";
  const inline = inlineValues(layer, entry, [...field, "valuesInline"]);
  const merged = { replace: entry.valuesInline ? [inline] : own, merge: [inline, ...own] }[String(entry.valuesMerge)];
  const request = {
    chart,
    layers: [...(merged ?? [...own, inline]), ...additional.flatMap((layers) => layers ?? [])],
    release: {
      name: stringAt(entry, "releaseName") || "release-name",
      namespace: stringAt(entry, "namespace") || stringAt(layer.fields, "namespace") || "default",
    },
    capabilities: { kubeVersion: stringAt(entry, "kubeVersion") },
    includeCrds: entry.includeCRDs === true,
  };
  const release = new ChartRelease(request, build);
  const { missing, unknown, failures, objects: all } = release.rendering;
  if (missing.length + unknown.length > 0) return "has a Helm chart that cannot be rendered whole";
  const isSkipped = (events: readonly string[]): boolean =>
    entry.skipHooks === true
      ? events.length > 0
      : entry.skipTests === true && events.some((event) => /^test/.test(event));
  const objects = failures.length > 0 ? [] : all.filter(({ body }) => !isSkipped(hookEventsOf(body)));
  const path = shownPath(join(layer.folder, `helmCharts-${field.at(-1)}.rendered.yaml`));
  const text = objects.map(({ body }) => `---\n${blockYaml(body)}\n`).join("");
  return { release, objects, file: { path, text, patchable: false } };
}

function inlineValues({ file }: Layer, entry: JsonObject, field: FieldPath): ValuesLayer {
  const own = firstManifestOf(file);
  return {
    label: `${file?.path}, valuesInline`,
    values: objectAt(entry, "valuesInline") ?? {},
    locate: (path, span) => own && { document: own.document, field: [...field, ...path], span },
    edit: (change) => own && { document: own.document, body: own.value, changes: [below(change, field)] },
  };
}
