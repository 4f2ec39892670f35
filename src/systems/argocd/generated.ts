import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { StepperStart } from "../../model/finding.ts";
import { at, itemsAt, type Json, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { isCertain, isTemplated } from "../kit/templating/rendered-text.ts";
import { Blueprint } from "./blueprint.ts";
import { evaluateFields } from "./evaluate.ts";
import { generate, generatorNames } from "./generators/index.ts";
import { anySet, type ParameterSet } from "./parameters.ts";
import { droppedField, PATCH_FIELD, patched, readPatch, unmergeableKey } from "./patch.ts";
import type { Reconcile } from "./reconcile.ts";

/** An Application as the controller would write it. Its strings may hold ‹unknown›. */
export interface Generated {
  readonly set: ParameterSet;
  readonly body: Json | undefined;
  /** Where a place of it is written in the ApplicationSet, and where the stepper opens if that is a template. */
  origin(place: FieldPath): { readonly field: FieldPath; readonly stepper: StepperStart | undefined };
}

/** Runs the generators and renders each parameter set, reporting what fails on the way. */
export function generateApplications(run: Reconcile): Generated[] {
  const { body } = run.appSet;
  const patchText = run.installation.isBefore("2.10.0") ? undefined : stringAt(body, ...PATCH_FIELD);
  const patchEntry = patchText ? run.fields.enter(PATCH_FIELD, patchText) : undefined;
  const entries = itemsAt(body, "spec", "generators").map(({ item, path }) => {
    const generated = generate(run, path);
    const sets = generated.length > 0 ? generated : [anySet("its generator gives no parameter set yet")];
    const blueprint = new Blueprint(body, [...path, generatorNames(item)[0] ?? "", "template"]);
    for (const set of sets) patchEntry?.add(set);
    return { sets, blueprint, build: blueprint.enter(run.fields, sets) };
  });
  const templates = evaluateFields(run);
  const patches = new Map<string, Json | undefined>();

  return entries.flatMap(({ sets, blueprint, build }) =>
    sets.map((set): Generated => {
      const unpatched = build(set);
      const text = patchEntry?.outputFor(set) ?? "";
      if (!patches.has(text)) patches.set(text, readPatch(text));
      const patch = patches.get(text);
      const origin: Generated["origin"] = (place) => {
        const fromPatch = place[1] !== "project" && at(patch, ...place) !== undefined;
        const field = fromPatch ? PATCH_FIELD : blueprint.fieldOf(place);
        const entry = run.fields.find(field);
        const template = entry && isTemplated(entry.text) ? templates.get(entry) : undefined;
        return { field, stepper: entry && template && { template, inputSet: entry.positionOf(set) } };
      };
      if (patch === undefined) return { set, body: withOnlyProject(unpatched), origin };
      reportUnmergeable(run, unmergeableKey(unpatched, patch));
      reportIneffective(run, unpatched, patch);
      return { set, body: patch === null ? unpatched : patched(unpatched, patch), origin };
    }),
  );
}

/** A patch that cannot be read may change anything but the project. */
function withOnlyProject(application: Json | undefined): Json {
  const destination = { server: UNKNOWN_TEXT };
  return { metadata: { name: UNKNOWN_TEXT }, spec: { project: at(application, "spec", "project"), destination } };
}

function reportUnmergeable(run: Reconcile, key: string | undefined): void {
  if (key === undefined) return;
  run.report({
    code: "template-output",
    severity: "warning",
    field: PATCH_FIELD,
    subject: "valuesObject",
    title: "the patch cannot merge valuesObject",
    message: `spec.templatePatch and the template both hold the map valuesObject.${key}. The controller is reported to fail on that (unable to find api field in struct RawExtension)`,
    blocks: true,
    fixes: [{ title: `Keep ${key} on one side only` }],
  });
}

function reportIneffective(run: Reconcile, application: Json | undefined, patch: Json): void {
  const report = (place: FieldPath, why: string, remedy: string): void =>
    run.report({
      code: "template-output",
      severity: "warning",
      field: PATCH_FIELD,
      subject: place.length === 1 ? "root field" : formatPath(place),
      title: "a part of the patch has no effect",
      message: `spec.templatePatch sets ${foreign(formatPath(place))}, but ${why}`,
      fixes: [{ title: remedy }],
    });
  const dropped = droppedField(patch);
  if (dropped && isCertain(dropped.join()))
    report(
      dropped,
      "an Application has no such field there, so it is dropped with no error",
      "Indent it under the field that it belongs to",
    );
  const [own, wanted] = [application, patch].map((side) => stringAt(side, "spec", "project"));
  if (wanted !== undefined && wanted !== own && isCertain(`${own}${wanted}`))
    report(
      ["spec", "project"],
      "the controller puts the template's project back",
      "Choose the project in spec.template.spec.project",
    );
}
