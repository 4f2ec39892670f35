import { isSymptom } from "../../../model/codes.ts";
import type { Proposal } from "../../../model/fix.ts";
import { ownerOf, type Resource } from "../../../model/resource.ts";
import { editOf } from "../../kit/helm/field-edit.ts";
import { changesTo, givesField, liveProvenance, renderedTwinOf, withProvenance } from "../../kit/helm/live-field.ts";
import { proposeEdit } from "../../kit/helm/value-edit.ts";
import { filesBelow, fromRoot } from "../../kit/repositories/folders.ts";
import type { Fault, World } from "../../world.ts";
import { applicationOf } from "../managed.ts";
import { sourcesOf } from "./application-source.ts";
import { toolOf } from "./build-request.ts";
import { releaseOfSource } from "./render-chart.ts";

/** Argo CD stores no release, so a live object is traced through its Application's chart, where that is at hand. */
export function traceToValues(fault: Fault, object: Resource, world: World): Partial<Fault> | undefined {
  const { field } = fault;
  const writtenIn = field && !isSymptom(fault.code) ? applicationOf(object, world) : undefined;
  if (!writtenIn || !field) return undefined;
  const application = { body: writtenIn.body, writtenIn };
  const sources = sourcesOf(application, world);
  for (const source of sources) {
    const { spec, checkout } = source;
    const files =
      checkout && spec.path ? filesBelow(checkout.repository, fromRoot(String(spec.path)), world) : undefined;
    if (files ? toolOf(source, files) !== "helm" : !spec.chart) continue;
    const installed = releaseOfSource(application, source, sources, world);
    const twin = typeof installed === "string" ? undefined : renderedTwinOf(installed.release, object);
    const provenance = twin && givesField(twin, object, field) ? liveProvenance(twin, object, fault) : undefined;
    if (!twin || !provenance) continue;
    const [[change, ...more] = []] = changesTo(object, fault);
    const edit = change && more.length === 0 ? editOf(twin, change) : undefined;
    // An ApplicationSet would undo an edit to its Application.
    const lasts = edit && !("resource" in edit && ownerOf(writtenIn));
    const lasting: Proposal[] = lasts
      ? [{ ...proposeEdit(`For good: change it in the source of ${writtenIn.name}`, edit), status: "advice" }]
      : [];
    return { ...withProvenance(fault, object, provenance), fixes: [...lasting, ...(fault.fixes ?? [])] };
  }
  return undefined;
}
