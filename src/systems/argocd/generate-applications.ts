import { memoized } from "../../model/collections.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { StepperStart } from "../../model/finding.ts";
import { at, itemsAt, type Json, stringAt } from "../../model/json.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import { ApplicationTemplate } from "./application-template.ts";
import { evaluateFields } from "./evaluate-fields.ts";
import { generate, generatorNames } from "./generators/index.ts";
import { anySet, type ParameterSet } from "./parameters.ts";
import { PATCH_FIELD, patched, patchFaults, readPatch } from "./patch.ts";
import type { Reconcile } from "./reconcile.ts";

/** An Application as the controller would write it. Its strings may hold ‹unknown›. */
export interface GeneratedApplication {
  readonly set: ParameterSet;
  readonly body: Json | undefined;
  /** Where a place of it is written in the ApplicationSet, and where the stepper opens if that is a template. */
  origin(place: FieldPath): { readonly field: FieldPath; readonly stepper: StepperStart | undefined };
}

/** Runs the generators and renders each parameter set, reporting what fails on the way. */
export function generateApplications(run: Reconcile): GeneratedApplication[] {
  const { body } = run.appSet;
  const patchText = run.installation.isBefore("2.10.0") ? undefined : stringAt(body, ...PATCH_FIELD);
  const patchEntry = patchText ? run.fields.enter(PATCH_FIELD, patchText) : undefined;
  const entries = itemsAt(body, "spec", "generators").map(({ item, path }) => {
    const generated = generate(run, path);
    const sets = generated.length > 0 ? generated : [anySet("its generator gives no parameter set yet")];
    const applicationTemplate = new ApplicationTemplate(body, [...path, generatorNames(item)[0] ?? "", "template"]);
    for (const set of sets) patchEntry?.add(set);
    return { sets, applicationTemplate, build: applicationTemplate.enter(run.fields, sets) };
  });
  const templates = evaluateFields(run);
  const patchOf = memoized(readPatch);

  return entries.flatMap(({ sets, applicationTemplate, build }) =>
    sets.map((set): GeneratedApplication => {
      const unpatched = build(set);
      const patch = patchOf(patchEntry?.outputFor(set) ?? "");
      const origin: GeneratedApplication["origin"] = (place) => {
        const fromPatch = place[1] !== "project" && at(patch, ...place) !== undefined;
        const field = fromPatch ? PATCH_FIELD : applicationTemplate.fieldOf(place);
        const entry = run.fields.find(field);
        const template = entry && isTemplated(entry.text) ? templates.get(entry) : undefined;
        return { field, stepper: entry && template && { template, inputSet: entry.positionOf(set) } };
      };
      if (patch === undefined) return { set, body: withOnlyProject(unpatched), origin };
      for (const fault of patchFaults(unpatched, patch)) run.report(fault);
      return { set, body: patch === null ? unpatched : patched(unpatched, patch), origin };
    }),
  );
}

/** A patch that cannot be read may change anything but the project. */
function withOnlyProject(application: Json | undefined): Json {
  const destination = { server: UNKNOWN_TEXT };
  return { metadata: { name: UNKNOWN_TEXT }, spec: { project: at(application, "spec", "project"), destination } };
}
