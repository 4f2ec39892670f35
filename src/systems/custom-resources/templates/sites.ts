import { contentsOf, fieldOfKey, holdsKeys } from "../../../model/contents.ts";
import { type FieldPath, startsWithPath } from "../../../model/field-path.ts";
import { at, stringLeaves } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { isSecret, textOf } from "../../../model/value.ts";
import type { TemplateSite } from "./engine.ts";

/** The strings at or below a field. The keys of a Secret or ConfigMap count as under `data`, and come decoded. */
export function sitesBelow(resource: Resource, base: FieldPath): TemplateSite[] {
  if (!holdsKeys(resource) || base[0] !== "data")
    return [...stringLeaves(at(resource.body, ...base), base)].map(({ text, path }) => ({
      resource,
      field: path,
      text,
      secret: false,
    }));
  return [...contentsOf(resource).keys].flatMap(([key, value]) => {
    const text = startsWithPath(["data", key], base) ? textOf(value) : undefined;
    return text === undefined ? [] : [{ resource, field: fieldOfKey(resource, key), text, secret: isSecret(value) }];
  });
}

/** Whether a deploy tool replaces a `${variable}` inside an action before the controller sees it. */
export function isRewritten({ resource, text }: TemplateSite): boolean {
  return /\{\{[^}]{0,500}\$\$?\{|\{\{[^}]{0,500}\$\$/.test(text) && (!resource.served || !isKnown(resource, text));
}
