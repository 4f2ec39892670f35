import type { Kind } from "../../../model/kinds.ts";

/** A kind's resource name by the regular rules, which all built-in kinds and nearly all CRDs follow. */
export function pluralOf({ kind }: Kind): string {
  const singular = kind.toLowerCase();
  if (singular === "endpoints") return singular;
  return `${singular.replace(/(?<![aeiou])y$/, "ie").replace(/(?:s|x|ch|sh)$/, "$&e")}s`;
}
