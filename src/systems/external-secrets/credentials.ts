import type { FieldPath } from "../../model/field-path.ts";
import { at, isList, isObject, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, isKind, type Kind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import type { Need } from "../world.ts";

/** A `{name, key, namespace}` selector somewhere in a store's provider or a generator's spec. */
export interface Credential {
  readonly kind: Kind;
  readonly path: FieldPath;
  readonly name: string;
  readonly key: string | undefined;
  readonly namespace: string | undefined;
}

/** In a ClusterSecretStore, these reject a Secret with no namespace. The others use each reader's namespace. */
const SECRETS_NEED_NAMESPACE = new Set([
  "akeyless",
  "barbican",
  "beyondtrustworkloadcredentials",
  "chef",
  "doppler",
  "dvls",
  "gitlab",
  "ibm",
  "keepersecurity",
  "nebiusmysterybox",
  "onboardbase",
  "onepassword",
  "onepasswordSDK",
  "oracle",
  "passworddepot",
]);
const ACCOUNTS_NEED_NAMESPACE = new Set(["doppler", "oracle"]);
const SELECTOR_FIELDS = new Set(["name", "key", "namespace"]);
/** Maps whose keys the user chooses, and which may have a selector's shape by chance. */
const FREE_FORM = new Set(["data", "headers", "parameters", "getParameters"]);
const MAX_DEPTH = 12;

export function providerOf(store: Resource): string | undefined {
  return Object.keys(objectAt(store.body, "spec", "provider") ?? {})[0];
}

/** Whether a ClusterSecretStore must say in which namespace the credential is. */
export function demandsNamespace(store: Resource, { kind, path }: Credential): boolean {
  const providers = isKind(kind, SERVICE_ACCOUNT) ? ACCOUNTS_NEED_NAMESPACE : SECRETS_NEED_NAMESPACE;
  return path.at(-1) === "caProvider" || providers.has(providerOf(store) ?? "");
}

/** Selectors are found by their shape, so that a provider or generator added later is covered too. */
export function credentialsOf(object: Resource, path: FieldPath = ["spec"]): Credential[] {
  const value = at(object.body, ...path);
  if (path.length > MAX_DEPTH || FREE_FORM.has(String(path.at(-1)))) return [];
  if (isList(value)) return value.flatMap((_, index) => credentialsOf(object, [...path, index]));
  if (!isObject(value)) return [];
  const name = stringAt(value, "name");
  const kind = kindSelectedBy(value, path);
  if (!name || !kind) {
    // A bundle that is written out wins, and the provider beside it is never read.
    const members = Object.keys(value).filter((member) => member !== "caProvider" || !value.caBundle);
    return members.flatMap((member) => credentialsOf(object, [...path, member]));
  }
  // A webhook's `secrets[]` and Password Depot load the whole Secret, whatever key is named.
  const ignoresKey = path.at(-3) === "secrets" || path.includes("passworddepot");
  const key = ignoresKey ? undefined : stringAt(value, "key") || undefined;
  return [{ kind, path, name, key, namespace: stringAt(value, "namespace") || undefined }];
}

function kindSelectedBy(value: JsonObject, path: FieldPath): Kind | undefined {
  const field = String(path.at(-1));
  if (field === "caProvider") return value.type === "ConfigMap" ? CONFIG_MAP : SECRET;
  // Outside `auth`, a `serviceAccount` is one of the remote system, as Grafana's is.
  if (field === "serviceAccountRef" || (field === "serviceAccount" && path.at(-2) === "auth")) return SERVICE_ACCOUNT;
  if (!Object.keys(value).every((member) => SELECTOR_FIELDS.has(member))) return undefined;
  if (/^credConfig$|configMap(?:Ref)?$/i.test(field)) return CONFIG_MAP;
  return value.key || /(?:secretRef|authRef|credentials)$/i.test(field) ? SECRET : undefined;
}

export function needOf({ kind, path, name, key }: Credential, namespace: string | undefined): Need {
  return {
    target: targetOf(kind, namespace, name),
    at: { field: [...path, "name"] },
    key,
    keyAt: key === undefined ? undefined : { field: [...path, "key"] },
  };
}
