import { createHash } from "node:crypto";
import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt, stringLeaves } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { isRemote } from "./references.ts";

const VALUES: FieldPath = ["spec", "values"];
/** Charts pass these on to a pod as they are. */
const POD_REFERENCES: ReadonlyMap<unknown, Kind> = new Map([
  ["secretKeyRef", SECRET],
  ["secretRef", SECRET],
  ["configMapKeyRef", CONFIG_MAP],
  ["configMapRef", CONFIG_MAP],
]);

/** The one piece of a chart's `tpl` that is known without the chart. */
const RELEASE_NAME = /\{\{ *\.Release\.Name *\}\}/g;

const LONGEST_NAME = 53;

export function releaseName({ body, name }: Resource): string {
  const prefix = stringAt(body, "spec", "targetNamespace");
  const full = stringAt(body, "spec", "releaseName") || (prefix ? `${prefix}-${name}` : name);
  if (full.length <= LONGEST_NAME) return full;
  return `${full.slice(0, 40)}-${createHash("sha256").update(full).digest("hex").slice(0, 12)}`;
}

export function releaseNamespace(release: Resource): string | undefined {
  return stringAt(release.body, "spec", "targetNamespace") || release.namespace;
}

/** `existingSecret` and its like, and a volume in the common library's form: `persistence.NAME: {type: secret, name}`. */
function kindByConvention({ body }: Resource, path: FieldPath): Kind | undefined {
  const ending = path.slice(-3).join(".");
  if (/(?:^|\.)(?:existing\w*Secret(?:Name|\.name)?|envFromSecret|envFrom\.\d+\.secret(?:Ref)?)$/.test(ending))
    return SECRET;
  if (/(?:^|\.)existing\w*Config[Mm]ap(?:Name)?$/.test(ending)) return CONFIG_MAP;
  const isVolume = path.at(-1) === "name" && path.at(-3) === "persistence";
  const type = isVolume ? stringAt(body, ...path.slice(0, -1), "type") : undefined;
  return type === "secret" ? SECRET : type === "configMap" ? CONFIG_MAP : undefined;
}

/**
 * References in `spec.values` that have a pod's own shape, or follow a convention. Only the chart knows what it does with them, so they give
 * warnings, and only until the release is live and its pods can speak for themselves.
 */
export function needValuesReferences(release: Resource, world: World): void {
  if (isRemote(release) || at(release.body, "status", "conditions") !== undefined) return;
  for (const { text, path } of stringLeaves(at(release.body, ...VALUES), VALUES)) {
    const isInPod = path.at(-1) === "name" && (path.includes("valueFrom") || path.includes("envFrom"));
    const kind = isInPod ? POD_REFERENCES.get(path.at(-2)) : kindByConvention(release, path);
    if (!kind) continue;
    const name = text.replace(RELEASE_NAME, () => releaseName(release));
    if (!/^[a-z0-9][a-z0-9.-]*$/.test(name)) continue;
    const reference = path.slice(0, -1);
    const key = isInPod ? stringAt(release.body, ...reference, "key") : undefined;
    world.need({
      target: targetOf(kind, releaseNamespace(release), name),
      at: { field: path },
      ...(key && !key.includes("{{") && { key, keyAt: { field: [...reference, "key"] } }),
      optional: at(release.body, ...reference, "optional") === true,
      severity: "warning",
    });
  }
}
