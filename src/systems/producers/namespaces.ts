import { NAMESPACE } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelsOf, targetOf } from "../../model/resource.ts";
import type { Reader } from "../world.ts";

/** Undefined when the Namespace is not in view. */
export function namespaceLabels(name: string | undefined, reader: Reader): Record<string, string> | undefined {
  const namespace = name === undefined ? undefined : found(reader.get(targetOf(NAMESPACE, undefined, name)));
  return namespace && { "kubernetes.io/metadata.name": namespace.name, ...labelsOf(namespace) };
}
