import { re2 } from "../../../languages/gotemplate/go/lazy.ts";
import type { Resource } from "../../../model/resource.ts";
import { matchesSelector, parseSelector } from "../../../model/selector.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { namespaceLabels } from "../../kit/secrets/namespace-labels.ts";
import type { Reader } from "../../world.ts";
import type { Copier, CopyPermission } from "./copiers.ts";

export type Annotations = Readonly<Record<string, string>>;

/** The first permission that surely keeps the namespace out. What cannot be told counts as let through. */
export function deniedPermission(
  { prefix }: Copier,
  permissions: readonly CopyPermission[],
  { annotations, annotated }: { annotations: Annotations; annotated: Resource },
  namespace: string | undefined,
  reader: Reader,
): CopyPermission | undefined {
  const read = (name: string | undefined): string => annotations[`${prefix}${name}`]?.trim() ?? "";
  return permissions.find((permission) => {
    if ("flag" in permission)
      return read(permission.flag).toLowerCase() !== "true" && isKnown(annotated, read(permission.flag));
    const [patterns, selector] = [read(permission.patterns), read(permission.selector)];
    if (!patterns && !selector) return !permission.empty;
    if (namespace === undefined || !isKnown(annotated, [patterns, selector])) return false;
    if (patterns.split(",").some((pattern) => matchesWhole(pattern.trim(), namespace))) return false;
    if (!selector) return true;
    const labels = namespaceLabels(namespace, reader);
    return labels !== undefined && !matchesSelector(parseSelector(selector), labels);
  });
}

function matchesWhole(pattern: string, name: string): boolean {
  if (/^[\w-]*$/.test(pattern)) return pattern === name;
  try {
    return re2().RE2JS.matches(pattern, name);
  } catch {
    // Reflector's .NET patterns go beyond RE2.
    return true;
  }
}
