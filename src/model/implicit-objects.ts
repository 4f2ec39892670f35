// What the control plane puts into every namespace, and so stands in no manifest.
import type { Contents } from "./contents.ts";
import { CONFIG_MAP, isKind, type Kind, SERVICE_ACCOUNT } from "./kinds.ts";
import { unknown } from "./value.ts";

/** Undefined for any other object than the ConfigMap of the cluster's authority. */
export function implicitContents(kind: Kind, name: string): Contents | undefined {
  if (!isKind(kind, CONFIG_MAP) || name !== "kube-root-ca.crt") return undefined;
  return { keys: new Map([["ca.crt", unknown("written by the control plane")]]) };
}

export function isDefaultServiceAccount(kind: Kind, name: string): boolean {
  return isKind(kind, SERVICE_ACCOUNT) && name === "default";
}
