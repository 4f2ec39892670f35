// What the control plane puts into every namespace, and so stands in no manifest.
import type { Contents } from "./contents.ts";
import { CONFIG_MAP, isKind, type Kind, SERVICE_ACCOUNT } from "./kinds.ts";
import { unknown } from "./value.ts";

const KEY_OF_CONFIG_MAP: ReadonlyMap<string, string> = new Map([
  ["kube-root-ca.crt", "ca.crt"],
  ["openshift-service-ca.crt", "service-ca.crt"],
]);

/** Undefined for any other object than those ConfigMaps. */
export function implicitContents(kind: Kind, name: string): Contents | undefined {
  const key = isKind(kind, CONFIG_MAP) ? KEY_OF_CONFIG_MAP.get(name) : undefined;
  return key === undefined ? undefined : { keys: new Map([[key, unknown("written by the control plane")]]) };
}

export function isDefaultServiceAccount(kind: Kind, name: string): boolean {
  return isKind(kind, SERVICE_ACCOUNT) && name === "default";
}
