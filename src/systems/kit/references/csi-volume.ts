import type { HolderReference } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { type JsonObject, stringAt } from "../../../model/json.ts";
import { defineKind } from "../kinds/define-kind.ts";

export const SECRET_PROVIDER_CLASS = defineKind("secrets-store.csi.x-k8s.io", "SecretProviderClass");

/** The class that a volume of the Secrets Store CSI driver names. The driver reads it in the pod's namespace. */
export function providerClassOf(root: JsonObject, volume: FieldPath): HolderReference | undefined {
  if (stringAt(root, ...volume, "csi", "driver") !== "secrets-store.csi.k8s.io") return undefined;
  const nameField = [...volume, "csi", "volumeAttributes", "secretProviderClass"];
  const name = stringAt(root, ...nameField);
  return name ? { kind: SECRET_PROVIDER_CLASS, name, nameField, optional: false } : undefined;
}
