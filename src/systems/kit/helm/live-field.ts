import { only } from "../../../model/collections.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Change } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";
import { at, stringAt } from "../../../model/json.ts";
import type { Provenance } from "../../../model/object-source.ts";
import type { Resource, Target } from "../../../model/resource.ts";
import type { Fault } from "../../world.ts";
import { isCertain } from "../templating/rendered-text.ts";
import type { ChartRelease } from "./chart-release.ts";
import { ChartSource } from "./chart-source.ts";
import { originOf } from "./field-origin.ts";
import { lineLabelOf, templateLineOf } from "./provenance.ts";

// A live object knows nothing of its chart. Rendering the release again gives its twin, which does.

/** `template` finds the twin where a definition that is not at hand gives its name. */
export function renderedTwinOf(
  release: ChartRelease,
  { kind, name }: Target,
  template?: string,
): ChartSource | undefined {
  const nameOf = ({ body }: { body: Resource["body"] }): string => stringAt(body, "metadata", "name") ?? "";
  const alike = release.rendering.objects.filter(({ body }) => body.kind === kind);
  const unnamed = alike.filter((object) => object.document.name === template && !isCertain(nameOf(object)));
  const rendered = alike.find((object) => nameOf(object) === name) ?? only(unnamed);
  return rendered && new ChartSource(release, rendered);
}

/** Whether the chart gives the field as the object has it. The server fills maps and lists in, so those need only exist. */
export function givesField({ rendered }: ChartSource, { body }: Pick<Resource, "body">, field: FieldPath): boolean {
  const [ours, live] = [at(rendered.body, ...field), at(body, ...field)];
  return ours !== undefined && (typeof ours === "object" || ours === live);
}

export function liveProvenance(
  twin: ChartSource,
  object: Resource,
  { field = [], span }: Pick<Fault, "field" | "span">,
): Provenance | undefined {
  const origin = originOf(twin, field, span);
  const line = origin && templateLineOf(origin);
  const provenance = twin.provenance(object, field, span);
  if (!provenance || !line) return provenance;
  const { sentence } = provenance;
  return {
    ...provenance,
    sentence: sentence ? `${sentence}, through ${lineLabelOf(line)}` : `Helm makes it at ${lineLabelOf(line)}`,
  };
}

/** What a fault gains by knowing where its field came from. */
export function withProvenance(fault: Fault, object: Resource, provenance: Partial<Provenance>): Partial<Fault> {
  const { field = [], message, chain, stepper } = fault;
  const own = chain ?? [objectLink(object, { status: "broken", field, detail: formatPath(field) })];
  return {
    message: provenance.sentence ? `${message}${/[.?]$/.test(message) ? "" : "."} ${provenance.sentence}` : message,
    chain: [...(provenance.links ?? []), ...own],
    stepper: stepper ?? provenance.stepper,
  };
}

/** The proposals of a fault that change this object alone. */
export function changesTo(object: Resource, { fixes = [] }: Fault): (readonly Change[])[] {
  return fixes.flatMap(({ edits = [], status }) =>
    edits.length > 0 && !status && edits.every(({ resource }) => resource.id === object.id) ? [edits] : [],
  );
}
