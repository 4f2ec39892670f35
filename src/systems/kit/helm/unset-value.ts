import type { FieldPath } from "../../../model/field-path.ts";
import type { Resource } from "../../../model/resource.ts";
import { chartSourceOf } from "./chart-source.ts";
import { originOf } from "./field-origin.ts";
import { templateLineOf } from "./provenance.ts";

/** A scan renders `values-{{ .Values.env }}.yaml` as `values-.yaml`, since only the chart's user knows that value. */
export function lacksUsersValue(object: Resource, field: FieldPath): boolean {
  const source = chartSourceOf(object);
  const origin = source?.release.circumstances.isFound ? originOf(source, field) : undefined;
  const line = origin?.values.length === 0 ? templateLineOf(origin) : undefined;
  return line?.at !== undefined && /^.*\{\{/.test(line.document.file.text.slice(line.at.start));
}
