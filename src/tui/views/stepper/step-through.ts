import { formatPath } from "../../../model/field-path.ts";
import type { Gate } from "../../../model/gate.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { counted } from "../../../model/wording.ts";
import { templateAt } from "../../lookups.ts";
import type { Context, KeyResult, Subject } from "../../view.ts";
import type { Choice } from "../finder.ts";
import { openPicker } from "../picker.ts";
import { openStepper } from "./stepper.ts";

export function fieldChoice(template: TemplateField, runner: Resource, gate: Gate): Choice {
  return {
    label: gate.text(`field ${formatPath(template.field)} · ${labelOf(template.resource)}`),
    choose: () => ({ open: openStepper(template, { runner }) }),
  };
}

/** Opens the selected template, or lets the user pick one of the selected object's. */
export function stepThrough(subject: Subject, { diagnosis, gate }: Context): KeyResult {
  const { resource, finding } = subject;
  const own = templateAt(diagnosis, subject);
  if (own) return { open: openStepper(own, { finding, runner: resource }) };
  const templates = resource ? diagnosis.templates(resource) : [];
  const [only] = templates;
  if (!resource || !only) return { notice: "The selection has no template or script." };
  if (templates.length === 1) return { open: openStepper(only, { runner: resource }) };
  const choices = templates.map((template) => fieldChoice(template, resource, gate));
  return { open: openPicker(counted(templates.length, "templated field"), choices) };
}
