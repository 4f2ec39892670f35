import { holdsKeys } from "../../../model/contents.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { at, objectAt, stringMapAt } from "../../../model/json.ts";
import { INGRESS, isKind, type KindInfo, SECRET } from "../../../model/kinds.ts";
import { type Resource, type Target, targetOf } from "../../../model/resource.ts";
import { CERTIFICATE, EXTERNAL_SECRET, GATEWAY, SEALED_SECRET, targetWrittenBy } from "../../kit/kinds/producers.ts";
import { GENERATORS, SECRET_TEMPLATE } from "../../kit/kinds/secretgen.ts";
import { SHIM_TEMPLATE, shimTemplateOf } from "../../kit/secrets/shim-template.ts";
import { namedOutputsOf } from "../outputs.ts";
import { fieldsAt, textsAt } from "../table/path-patterns.ts";
import type { Annotations } from "./copy-permissions.ts";

/** A Secret or ConfigMap that a copier may be told about, with the annotations that it has or will be given. */
export interface CopySource {
  readonly target: Target;
  readonly annotations: Annotations;
  /** The object and field in which the annotations are written: the target itself, or its producer. */
  readonly annotated: Resource;
  readonly field: FieldPath;
}

/** The producers of other systems. By default a Secret has its producer's name, and its annotations are in `SHIM_TEMPLATE`. */
const OUTPUTS: readonly { readonly kind: KindInfo; readonly nameAt?: string; readonly annotationsAt?: string }[] = [
  { kind: CERTIFICATE, nameAt: "spec.secretName", annotationsAt: "spec.secretTemplate.annotations" },
  { kind: INGRESS, nameAt: "spec.tls[].secretName" },
  { kind: GATEWAY, nameAt: "spec.listeners[].tls.certificateRefs[].name" },
  { kind: SEALED_SECRET, annotationsAt: "spec.template.metadata.annotations" },
  { kind: SECRET_TEMPLATE, annotationsAt: "spec.template.metadata.annotations" },
  ...GENERATORS.map((kind) => ({ kind, annotationsAt: "spec.secretTemplate.metadata.annotations" })),
];
const OWN_ANNOTATIONS = ["metadata", "annotations"];

export const ANNOTATING_KINDS: readonly KindInfo[] = [EXTERNAL_SECRET, ...OUTPUTS.map(({ kind }) => kind)];

export function copySourcesOf(object: Resource): CopySource[] {
  const { body, namespace } = object;
  const source = (target: Target, field: FieldPath, inherited: Annotations = {}): CopySource => ({
    target,
    field,
    annotated: object,
    annotations:
      field === SHIM_TEMPLATE
        ? stringMapAt(shimTemplateOf(object), "annotations")
        : { ...inherited, ...stringMapAt(body, ...field) },
  });
  if (holdsKeys(object)) return [source(targetOf(object, namespace, object.name), OWN_ANNOTATIONS)];
  if (isKind(object, EXTERNAL_SECRET)) {
    // With no template, it hands its own annotations on.
    const template = ["spec", "target", "template"];
    return [source(targetWrittenBy(object), [...(at(body, ...template) ? template : []), ...OWN_ANNOTATIONS])];
  }
  const output = OUTPUTS.find(({ kind }) => isKind(object, kind));
  if (!output) {
    return namedOutputsOf(object).flatMap(({ output: { annotationsAt, kind = SECRET }, base, name }) =>
      (annotationsAt ? fieldsAt(body, annotationsAt, base) : []).map((field) =>
        source(targetOf(kind, namespace, name), field),
      ),
    );
  }
  const [field = SHIM_TEMPLATE] = output.annotationsAt ? fieldsAt(body, output.annotationsAt) : [];
  const names = new Set(output.nameAt ? textsAt(body, output.nameAt) : [object.name]);
  // A secretgen generator hands on its own annotations too.
  const inherited = GENERATORS.includes(output.kind) ? stringMapAt(body, ...OWN_ANNOTATIONS) : {};
  return [...names].map((name) => source(targetOf(SECRET, namespace, name), field, inherited));
}

/** The edits that give a source these annotations too. */
export function annotate({ annotated: resource, annotations, field }: CopySource, added: Annotations): Edit[] {
  if (field !== SHIM_TEMPLATE)
    return Object.entries(added).map(([name, value]) => ({ resource, op: "set", path: [...field, name], value }));
  const value = JSON.stringify({ ...objectAt(shimTemplateOf(resource)), annotations: { ...annotations, ...added } });
  return [{ resource, op: "set", path: field, value }];
}
