import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { found } from "../../model/lookup.ts";
import { annotationsOf, annotationValue, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import type { Controller } from "../kit/controllers/find-controllers.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Need, World } from "../world.ts";
import { REFERENCE_RULES, type ReferenceRule } from "./annotations.ts";
import { isOrderedBy } from "./certificates.ts";
import { checkReferenced } from "./contents.ts";
import {
  annotationKey,
  controllerOf,
  crossNamespace,
  GUARD,
  type IngressClass,
  qualified,
  settingsOf,
} from "./controller.ts";

/** One annotation of one Ingress. */
export interface AnnotationReference {
  readonly ingress: Resource;
  readonly rule: ReferenceRule;
  readonly field: FieldPath;
  readonly text: string;
  readonly controller: Controller | undefined;
  /** The value of another of the controller's annotations. */
  sibling(name: string): string | undefined;
}

export function checkAnnotations(ingress: Resource, ingressClass: IngressClass, world: World): void {
  const names = Object.keys(annotationsOf(ingress));
  const rules = REFERENCE_RULES.filter(({ annotation }) => names.some((name) => name.endsWith(`/${annotation}`)));
  if (rules.length === 0) return;
  const controller = controllerOf(ingressClass, world);
  const sibling = (name: string): string | undefined =>
    annotationValue(ingress, annotationKey(controller, name))?.trim() || undefined;
  for (const rule of rules) {
    const text = sibling(rule.annotation);
    if (text === undefined || (rule.needs && !sibling(rule.needs))) continue;
    const field = ["metadata", "annotations", annotationKey(controller, rule.annotation)];
    if (!isKnown(ingress, text) || /\$\(|\{\{/.test(text))
      world.unverified("an annotation holds a variable", { field });
    else checkReference({ ingress, rule, field, text, controller, sibling }, world);
  }
}

function checkReference(reference: AnnotationReference, world: World): void {
  const { ingress, rule, field, text } = reference;
  const bare = !text.includes("/");
  const written = bare ? targetOf(rule.kind, ingress.namespace, text) : qualified(rule.kind, text);
  if (!written || rule.form === (bare ? "qualified" : "bare")) {
    reportForm(reference, written, world);
    return;
  }
  const target = rule.form === "own" ? { ...written, namespace: ingress.namespace } : written;
  const spell = (name: string, namespace: string | undefined): string | undefined => {
    const local = namespace === ingress.namespace;
    if (rule.form === "bare" || rule.form === "own") return local ? name : undefined;
    return bare && local ? name : namespace && `${namespace}/${name}`;
  };
  const ownOnly = target.namespace === written.namespace ? "" : ", which always reads from the Ingress's own namespace";
  const need: Need = {
    target,
    at: { field, spell },
    severity: rule.severity,
    note: `It is named in ${rule.annotation}${ownOnly}, so ${rule.effect}`,
  };
  const resolution = world.need({ ...need, optional: isOrderedBy(ingress, found(world.holder(target))) });
  if (resolution.state === "absent") {
    // So that the command that creates it has the right key.
    if (rule.key) world.need({ ...need, key: rule.key, optional: true });
    return;
  }
  const crosses = ingress.namespace !== undefined && written.namespace !== ingress.namespace;
  // A miss that is already explained, as by a kustomize rename, needs no second finding about the same words.
  if (rule.guarded && crosses && (resolution.state === "present" || !resolution.fault))
    checkGuard(reference, written, world);
  if (resolution.holder) checkReferenced(reference, need, resolution.holder, world);
}

function reportForm(
  { ingress, rule, field, text }: AnnotationReference,
  written: Target | undefined,
  world: World,
): void {
  const form = rule.form === "bare" ? "a bare name" : "namespace/name";
  const fixes: Proposal[] = [];
  if (written) {
    const namespaces = world.named(rule.kind, written.name).map((object) => object.namespace);
    const elsewhere = namespaces.length === 1 && world.holder(written).state === "absent" ? namespaces[0] : undefined;
    const namespace = elsewhere ?? ingress.namespace;
    const value = rule.form === "bare" ? written.name : namespace && `${namespace}/${text}`;
    if (value) fixes.push(proposeSetting(`Write ${value}`, ingress, field, value, { uncovers: true }));
    else fixes.push({ title: `Write <namespace>/${text}`, status: "needs-value" });
    world.need({ target: { ...written, namespace: ingress.namespace }, at: { field }, optional: true });
  }
  world.report({
    code: "field-invalid",
    severity: rule.severity,
    field,
    subject: rule.annotation,
    title: `${rule.annotation} takes ${form}`,
    message: `${rule.annotation} takes ${form}, so ${rule.kind.kind} ${text} is never found and ${rule.effect}`,
    fixes,
  });
}

function checkGuard({ ingress, rule, field, controller }: AnnotationReference, target: Target, world: World): void {
  const { allowed, why } = crossNamespace(controller, world);
  if (allowed === undefined) world.unverified(`a reference to another namespace cannot be judged: ${why}`, { field });
  if (allowed !== false) return;
  const local = { ...target, namespace: ingress.namespace };
  const value = rule.form === "qualified" ? `${local.namespace}/${local.name}` : local.name;
  const fixes: Proposal[] =
    world.holder(local).state === "present"
      ? [proposeSetting(`Use ${labelOf(local)}`, ingress, field, value)]
      : [{ title: `Copy ${labelOf(target)} to ${local.namespace}, and write ${value}`, status: "advice" }];
  const settings = controller && settingsOf(controller);
  const configMap = settings && found(world.get(settings));
  if (configMap) {
    fixes.push(
      proposeSetting(`Set ${GUARD} to "true"`, configMap, ["data", GUARD], "true", {
        caveat: "Whoever may create an Ingress can then use the Secrets of every namespace.",
      }),
    );
  }
  const dropped = rule.form === "own";
  world.report({
    code: "access-denied",
    severity: dropped ? "warning" : "error",
    field,
    subject: rule.annotation,
    title: `${target.kind} ${target.name} is in another namespace`,
    message: `${rule.annotation} names ${labelOf(target)}, outside the Ingress's namespace, which the controller refuses: ${why}. So ${dropped ? "the parameters are dropped without a word" : rule.effect}`,
    chain: [
      objectLink(target, { detail: "is in another namespace" }),
      objectLink(ingress, { status: "broken", detail: `${rule.annotation} may not cross namespaces`, field }),
    ],
    fixes,
  });
}
