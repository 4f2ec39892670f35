import { NAMESPACE } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { labelsOf, type Resource, targetOf } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

/** With the label that the API server adds. */
export function labelsOfNamespace(namespace: Resource): Record<string, string> {
  return { ...labelsOf(namespace), "kubernetes.io/metadata.name": namespace.name };
}

/** Undefined when the Namespace is not in view. */
export function namespaceLabels(name: string | undefined, reader: Reader): Record<string, string> | undefined {
  const namespace = name === undefined ? undefined : found(reader.get(targetOf(NAMESPACE, undefined, name)));
  return namespace && labelsOfNamespace(namespace);
}
