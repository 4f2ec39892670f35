import { contentsOf, holdsKeys } from "../model/contents.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { type FieldPath, samePath } from "../model/field-path.ts";
import type { Finding, Panel } from "../model/finding.ts";
import { at } from "../model/json.ts";
import { KEY_FIELDS } from "../model/pending.ts";
import type { Resource } from "../model/resource.ts";
import type { TemplateField } from "../model/template-field.ts";
import { known, type Value } from "../model/value.ts";
import { memoLast } from "./memo.ts";
import type { Subject } from "./view.ts";

const objectsById = memoLast(
  (diagnosis: Diagnosis) => new Map([...diagnosis.objects()].map((object) => [object.id, object])),
);

/** The object as it is now. Undefined when it has been deleted. */
export function latest(diagnosis: Diagnosis, { id }: Resource): Resource | undefined {
  return objectsById(diagnosis).get(id);
}

/** The template in the selected field. It may belong to the object that runs it: a script in a ConfigMap. */
export function templateAt(diagnosis: Diagnosis, { resource, field, finding }: Subject): TemplateField | undefined {
  if (!resource || !field) return undefined;
  const isWanted = (template: TemplateField): boolean =>
    template.resource.id === resource.id && samePath(template.field, field);
  if (finding?.stepper && isWanted(finding.stepper.template)) return finding.stepper.template;
  const runners = new Set([finding?.object, resource, ...(finding?.chain ?? []).map((link) => link.resource)]);
  for (const runner of runners) {
    const template = runner && diagnosis.templates(runner).find(isWanted);
    if (template) return template;
  }
  return undefined;
}

/** The first template on a finding's chain, a broken one before the others. */
export function templateOfChain(diagnosis: Diagnosis, finding: Finding): TemplateField | undefined {
  const links = finding.chain.toSorted((a, b) => Number(b.status === "broken") - Number(a.status === "broken"));
  for (const { resource, field } of [{ resource: finding.object, field: finding.field }, ...links]) {
    const template = templateAt(diagnosis, { resource, field, finding });
    if (template) return template;
  }
  return undefined;
}

/** A finding's own panels of one type, else those of the selected object. */
export function panelsOf<Type extends Panel["type"]>(
  diagnosis: Diagnosis,
  { finding, resource }: Subject,
  type: Type,
): Extract<Panel, { type: Type }>[] {
  const isWanted = (panel: Panel): panel is Extract<Panel, { type: Type }> => panel.type === type;
  const own = finding?.panels.filter(isWanted) ?? [];
  return own.length > 0 || !resource ? own : diagnosis.panels(resource).filter(isWanted);
}

/** A text field's value, decoded where it is a key of a Secret or ConfigMap. */
export function valueAt(resource: Resource, field: FieldPath): Value | undefined {
  const [section, key] = field;
  const isKey = holdsKeys(resource) && KEY_FIELDS.includes(String(section));
  const stored = isKey ? contentsOf(resource).keys.get(String(key)) : undefined;
  const value = at(resource.body, ...field);
  return stored ?? (typeof value === "object" || value === undefined ? undefined : known(String(value)));
}
