import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { HELM_CHART } from "./kinds.ts";
import { needLocal, needSource, SOURCE_REF } from "./references.ts";
import { reportFailure } from "./status.ts";

const CREDENTIALS: FieldPath = ["spec", "secretRef", "name"];
const FURTHER_SECRETS: readonly FieldPath[] = [
  ["spec", "certSecretRef", "name"],
  ["spec", "proxySecretRef", "name"],
  ["spec", "verify", "secretRef", "name"],
];

/** Sources, notification Providers and Receivers. */
export function describeSupporting(object: Resource, world: World): void {
  if (needLocal(object, SECRET, CREDENTIALS, world)?.holder) {
    for (const key of fixedKeys(object)) needLocal(object, SECRET, CREDENTIALS, world, { key });
  }
  for (const field of FURTHER_SECRETS) needLocal(object, SECRET, field, world);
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
