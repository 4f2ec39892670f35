import type { Variables } from "../../languages/envsubst/index.ts";
import { fieldOfKey } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { at, itemsAt, objectAt, stringAt } from "../../model/json.ts";
import { isAsServed, labelOf, type Resource } from "../../model/resource.ts";
import { isSecret, known, mapValue, textOf, unknown, type Value } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { World } from "../world.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { provenMissing } from "./references.ts";
import { needEntry } from "./values-reference.ts";

export const POST_BUILD: FieldPath = ["spec", "postBuild"];
const VALID_NAME = /^[A-Za-z_]\w*$/;
const withoutLineBreaks = (text: string): string => text.replaceAll("\n", "");
const NOTE = "Flux reads substituteFrom from the Kustomization's own namespace, not from targetNamespace.";

/** Undefined when Flux substitutes nothing: with no variable at all, even `${X:=d}` stays as written. */
export function variablesOf(kustomization: Resource, world: World): Variables | undefined {
  const { body } = kustomization;
  const values = new Map<string, Value>();
  let open: string | undefined;
  const define = (name: string, value: Value): void => {
    const isPending = hasPlaceholder(textOf(value) ?? "") && !isAsServed(kustomization);
    if (isPending) values.set(name, unknown("it holds a variable itself", isSecret(value)));
    else values.set(name, mapValue(value, withoutLineBreaks));
  };

  for (const { item, path } of itemsAt(body, ...POST_BUILD, "substituteFrom")) {
    const optional = item.optional === true;
    const note = at(body, "spec", "targetNamespace") ? NOTE : undefined;
    const source = needEntry(kustomization, path, world, { optional, note });
    if (!source || (optional && source.state === "absent")) continue;
    const { holder } = source;
    if (holder?.stored && !optional) checkOwnOutput(kustomization, holder.stored, path, world);
    open ??= !holder || holder.open ? "a source of its variables cannot be read in full" : undefined;
    for (const [name, value] of holder?.keys ?? []) {
      const stored = holder?.stored;
      const field = stored && fieldOfKey(stored, name);
      if (field?.[0] === "binaryData") continue;
      define(name, value);
      const written =
        stored && field ? { resource: stored, field } : { resource: kustomization, field: [...path, "name"] };
      if (!VALID_NAME.test(name)) reportName(name, kustomization, written, world);
    }
  }
  for (const [name, value] of Object.entries(objectAt(body, ...POST_BUILD, "substitute") ?? {})) {
    const field = [...POST_BUILD, "substitute", name];
    define(name, known(typeof value === "object" ? "" : String(value)));
    if (!VALID_NAME.test(name)) reportName(name, kustomization, { resource: kustomization, field }, world);
    if (typeof value === "number" || typeof value === "boolean")
      reportUnquoted(name, String(value), kustomization, field, world);
  }
  const isAlways = stringAt(body, ...POST_BUILD, "substituteStrategy") === "Always";
  return values.size > 0 || open !== undefined || isAlways ? { values, open } : undefined;
}

/** It works once somebody has applied the source by hand, so only the controller's word makes this a fault. */
function checkOwnOutput(kustomization: Resource, source: Resource, entry: FieldPath, world: World): void {
  if (source.yieldedBy?.key !== kustomization.key || !provenMissing(kustomization, source)) return;
  world.report({
    code: "dependency-cycle",
    field: [...entry, "name"],
    subject: labelOf(source),
    title: "it applies the source of its own variables",
    message: `${labelOf(kustomization)} reads variables from ${labelOf(source)}, which only it applies; it cannot build until that exists`,
    fixes: [{ title: `Move ${labelOf(source)} to another Kustomization, and name that one in dependsOn` }],
  });
}

function reportName(
  name: string,
  kustomization: Resource,
  { resource, field }: { resource: Resource; field: FieldPath },
  world: World,
): void {
  if (hasPlaceholder(name)) return;
  const valid = name.replace(/\W/g, "_").replace(/^\d/, "_$&");
  const move = { op: "move", resource, path: field, to: [...field.slice(0, -1), valid] } as const;
  const isInline = resource === kustomization;
  world.report({
    code: isInline ? "field-invalid" : "value-invalid",
    resource,
    field,
    subject: name,
    title: `${name} is no variable name`,
    message: `The key ${name} is no valid variable name, which fails the whole build of ${labelOf(kustomization)} even if nothing uses it; a name holds only letters, digits and _`,
    chain: [
      objectLink(resource),
      keyLink(resource, name, { status: "broken", resource, field }),
      ...(isInline ? [] : [objectLink(kustomization, { status: "effect" })]),
    ],
    fixes: [{ title: `Rename ${name} to ${valid}`, edits: field.at(-1) === name ? [move] : [], uncovers: true }],
  });
}

function reportUnquoted(name: string, value: string, resource: Resource, field: FieldPath, world: World): void {
  world.report({
    code: "field-invalid",
    field,
    subject: name,
    title: `the variable ${name} is no string`,
    message: `The value of ${name} is not a string, so the API server refuses ${labelOf(resource)}`,
    fixes: [proposeSetting("Quote the value", resource, field, value)],
  });
}
