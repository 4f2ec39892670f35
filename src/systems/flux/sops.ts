import { decodeBase64, fieldOfKey, holdsKeys } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, type JsonObject, objectAt, stringAt, stringMapAt } from "../../model/json.ts";
import { isKind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { annotationValue, labelOf, type Resource } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import type { Reader, World } from "../world.ts";
import { KUSTOMIZATION } from "./kinds.ts";
import { needLocal } from "./references.ts";

const DECRYPTION: FieldPath = ["spec", "decryption"];
export const DECRYPTION_SECRET: FieldPath = [...DECRYPTION, "secretRef", "name"];
const USABLE_KEY = /\.(?:agekey|asc)$|^sops\.(?:vault-token|aws-kms|azure-kv|gcp-kms)$/;
const CIPHERTEXT = "ENC[AES256_GCM,";

export function decrypts(kustomization: Resource): boolean {
  return stringAt(kustomization.body, ...DECRYPTION, "provider") === "sops";
}

export function checkDecryptionKey(kustomization: Resource, world: World): void {
  needLocal(kustomization, SERVICE_ACCOUNT, [...DECRYPTION, "serviceAccountName"], world, {
    severity: "warning",
    note: "Nothing can be decrypted with a cloud's key service",
  });
  const holder = needLocal(kustomization, SECRET, DECRYPTION_SECRET, world)?.holder;
  const keys = [...(holder?.keys.keys() ?? [])];
  if (!holder || holder.open !== undefined || keys.some((key) => USABLE_KEY.test(key))) return;
  const [only] = keys;
  const isPgp = textOf(holder.keys.get(only ?? ""))?.includes("PGP") === true;
  const key = isPgp ? "sops.asc" : "age.agekey";
  const rename = (resource: Resource, path: FieldPath): Proposal => ({
    title: `Rename the key ${only} to ${key}`,
    edits: [{ op: "move", resource, path, to: [...path.slice(0, -1), key] }],
  });
  world.report({
    code: "key-missing",
    field: DECRYPTION_SECRET,
    subject: `${holder.target.name} decryption key`,
    mergeKey: `${labelOf(holder.target)} decryption key`,
    title: "its Secret holds no decryption key",
    message: `${labelOf(holder.target)} has ${listed(keys) || "no keys"}, and Flux ignores every key whose name does not end in .agekey or .asc`,
    chain: [
      objectLink(holder.stored ?? holder.target, { status: "broken", detail: "has no *.agekey or *.asc" }),
      objectLink(kustomization, { status: "effect" }),
    ],
    fixes: holder.stored && only && keys.length === 1 ? [rename(holder.stored, fieldOfKey(holder.stored, only))] : [],
  });
}

/** Other kinds, such as a SopsSecret, may be decrypted by a controller of their own. */
export function checkEncrypted(kustomization: Resource, objects: readonly Resource[], world: World): void {
  if (decrypts(kustomization)) return;
  const encrypted = objects.find(
    (object) =>
      holdsKeys(object) &&
      (at(object.body, "sops", "mac") ?? at(object.body, "data", "sops_mac")) !== undefined &&
      annotationValue(object, "kustomize.toolkit.fluxcd.io/decrypt") !== "disabled",
  );
  if (!encrypted) return;
  // What a generator made from an encrypted env file is a valid object.
  const outcome = at(encrypted.body, "sops") ? "it is refused" : "its values arrive as ciphertext";
  world.report({
    code: "field-invalid",
    field: DECRYPTION,
    subject: "decryption",
    title: "it does not decrypt its Secrets",
    message: `${labelOf(encrypted)} is encrypted with SOPS, but ${labelOf(kustomization)} has no spec.decryption, so ${outcome}; a child does not inherit that setting`,
    chain: [
      objectLink(encrypted, { detail: "is encrypted" }),
      objectLink(kustomization, { status: "broken", detail: "has no decryption", field: DECRYPTION }),
    ],
    fixes: [addDecryption(kustomization, world)],
  });
}

function addDecryption(resource: Resource, reader: Reader): Proposal {
  const model = reader.select(KUSTOMIZATION, { namespace: resource.namespace }).items.find(decrypts);
  const value = objectAt(model?.body, ...DECRYPTION) ?? { provider: "sops" };
  return {
    title: model ? `Decrypt as ${labelOf(model)} does` : "Set decryption.provider: sops",
    edits: [{ op: "set", resource, path: DECRYPTION, value }],
    caveat: model ? undefined : "Add decryption.secretRef too, unless the controller has a cloud or global key.",
  };
}

/** A generator may read encrypted files. Their keys are known, less an env file's `sops_*` lines; their values are not. */
export function withEncryptedInputs(object: Resource): Resource {
  if (!isKind(object, SECRET) || at(object.body, "sops") !== undefined) return object;
  const entries = Object.entries(stringMapAt(object.body, "data"));
  const isEncrypted = (value: string): boolean => decodeBase64(value)?.includes(CIPHERTEXT) === true;
  if (!entries.some(([, value]) => isEncrypted(value))) return object;
  const data = entries
    .filter(([key]) => !key.startsWith("sops_"))
    .map(([key, value]) => [key, isEncrypted(value) ? `${CIPHERTEXT}]` : value]);
  const body: JsonObject = { ...object.body, data: Object.fromEntries(data), sops: { mac: `${CIPHERTEXT}]` } };
  return { ...object, body };
}
