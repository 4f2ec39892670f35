import type { Kind, KindInfo } from "../../../model/kinds.ts";

/** A kind's resource name by the regular rules, which all built-in kinds and nearly all CRDs follow. */
export function pluralOf({ kind }: Pick<Kind, "kind">): string {
  const singular = kind.toLowerCase();
  if (singular === "endpoints") return singular;
  return `${singular.replace(/(?<![aeiou])y$/, "ie").replace(/(?:s|x|ch|sh)$/, "$&e")}s`;
}

/** A namespaced kind, with the regular plural. */
export function defineKind(group: string, kind: string, ...shortNames: string[]): KindInfo {
  return { group, kind, plural: pluralOf({ kind }), ...(shortNames.length > 0 && { shortNames }) };
}

export function defineClusterKind(group: string, kind: string, ...shortNames: string[]): KindInfo {
  return { ...defineKind(group, kind, ...shortNames), clusterScoped: true };
}
