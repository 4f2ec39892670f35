import type { Code } from "../../model/codes.ts";
import type { IgnoreRule } from "../../model/diagnosis.ts";
import { answersTo } from "../../model/kinds.ts";
import { annotationValue, groupOf, type Resource, type ResourceName } from "../../model/resource.ts";
import type { Registry } from "../registry.ts";

const ANNOTATION = "kt-doctor/ignore";

export function isIgnored(
  code: Code,
  about: ResourceName | Resource,
  rules: readonly IgnoreRule[],
  registry: Registry,
): boolean {
  const annotation = "body" in about ? annotationValue(about, ANNOTATION) : undefined;
  if (annotation?.split(",").some((entry) => entry.trim() === code)) return true;
  return rules.some(({ code: ruleCode, object }) => {
    if (ruleCode !== code) return false;
    if (!object) return true;
    const kind = { group: groupOf(about.apiVersion), kind: about.kind };
    return object.name === about.name && answersTo(registry.kinds.infoOf(kind), object.kind);
  });
}
