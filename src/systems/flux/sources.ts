import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { HELM_CHART } from "./kinds.ts";
import { needLocal, needSource, SOURCE_REF } from "./references.ts";
import { reportFailure } from "./status.ts";

const CREDENTIALS: FieldPath = ["spec", "secretRef", "name"];
/** References under `spec`, each with the key that its Secret must hold. */
const FURTHER_SECRETS: readonly { readonly at: FieldPath; readonly key?: string }[] = [
  { at: ["certSecretRef"] },
  { at: ["proxySecretRef"], key: "address" },
  { at: ["verify", "secretRef"] },
  { at: ["verify", "trustedRootSecretRef"], key: "trusted_root.json" },
  { at: ["sts", "secretRef"] },
  { at: ["sts", "certSecretRef"] },
];

/** Sources, notification Providers and Receivers. */
export function describeSupporting(object: Resource, world: World): void {
  if (needLocal(object, SECRET, CREDENTIALS, world)?.holder) {
    for (const key of fixedKeys(object)) needLocal(object, SECRET, CREDENTIALS, world, { key });
  }
  for (const { at, key } of FURTHER_SECRETS) needLocal(object, SECRET, ["spec", ...at, "name"], world, { key });
  if (usesServiceAccount(object)) needLocal(object, SERVICE_ACCOUNT, ["spec", "serviceAccountName"], world);
  if (isKind(object, HELM_CHART)) needSource(object, SOURCE_REF, world);
  for (const { path } of itemsAt(object.body, "spec", "sources")) needSource(object, path, world);
  reportFailure(object, world);
}

function fixedKeys({ kind, body }: Resource): readonly string[] {
  if (kind === "Receiver") return ["token"];
  return kind === "GitRepository" && stringAt(body, "spec", "url")?.startsWith("ssh://")
    ? ["identity", "known_hosts"]
    : [];
}

/** Git and a bucket use one only to log in to a cloud, and a bucket's Secret goes first. A registry also takes its pull Secrets. */
function usesServiceAccount({ kind, body }: Resource): boolean {
  const provider = stringAt(body, "spec", "provider") || "generic";
  if (kind === "GitRepository") return provider === "azure" || provider === "aws";
  return kind === "Bucket" ? provider !== "generic" && !stringAt(body, ...CREDENTIALS) : kind === "OCIRepository";
}
