import { formatPath } from "../../model/field-path.ts";
import { immutableAmong } from "../../model/immutable-fields.ts";
import { at, stringLeaves } from "../../model/json.ts";
import { twinOf } from "../../model/pending.ts";
import { annotationsOf, labelOf, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import type { World } from "../world.ts";

/** Annotations that have a deploy tool delete the object and create it again. */
const IS_RECREATED = /\/hook=|\/force=enabled|Replace=true/;
/** The server rewrites quantities, and `stringData` and a version of the API are only ways to write. */
const REWRITTEN = /^(?:apiVersion|stringData)\b|\b(?:resources|capacity|sizeLimit)\b/;

/** A manifest that gives a live object's immutable field another value cannot be applied. */
export function checkRefusedChange(object: Resource, world: World): void {
  const twin = twinOf(object);
  if (!twin || Object.entries(annotationsOf(object)).some((pair) => IS_RECREATED.test(pair.join("=")))) return;
  const field = [...stringLeaves(object.body)].find(
    ({ text, path }) =>
      text !== "" &&
      text !== at(twin.body, ...path) &&
      !REWRITTEN.test(formatPath(path)) &&
      isKnown(object, text) &&
      immutableAmong(twin, [path]),
  )?.path;
  if (!field) return;
  world.report({
    code: "field-invalid",
    severity: "warning",
    field,
    subject: "immutable",
    title: "it changes an immutable field",
    message: `The API server refuses to change ${formatPath(field)} of the live ${labelOf(object)}, so applying it fails unless the object is deleted and created again`,
  });
}
