import type { FieldPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import type { Need } from "../world.ts";

/** A `{name, key, namespace}` selector somewhere below a store's provider. */
export interface Credential {
  readonly kind: Kind;
  readonly path: FieldPath;
  readonly name: string;
  readonly key: string | undefined;
  readonly namespace: string | undefined;
  readonly isCa: boolean;
}

/** In a ClusterSecretStore, these reject a selector with no namespace. The others use each reader's namespace. */
const NEED_NAMESPACE = new Set([
  "akeyless",
  "barbican",
  "beyondtrustworkloadcredentials",
  "chef",
  "doppler",
  "dvls",
  "gitlab",
  "ibm",
  "keepersecurity",
  "onboardbase",
  "onepassword",
  "onepasswordSDK",
  "oracle",
]);
const SELECTOR_FIELDS = new Set(["name", "key", "namespace"]);
const MAX_DEPTH = 10;

export function providerOf(store: Resource): string | undefined {
  return Object.keys(objectAt(store.body, "spec", "provider") ?? {})[0];
}

export function demandsNamespace(store: Resource): boolean {
  return NEED_NAMESPACE.has(providerOf(store) ?? "");
}

/** Selectors are found by their shape, so that a provider added later is covered too. */
export function credentialsOf(store: Resource): Credential[] {
  return [...search(at(store.body, "spec", "provider"), ["spec", "provider"])];
}

function* search(value: Json | undefined, path: FieldPath): Generator<Credential> {
  if (path.length > MAX_DEPTH) return;
  if (isList(value)) for (const [index, item] of value.entries()) yield* search(item, [...path, index]);
  if (!isObject(value)) return;
  const name = stringAt(value, "name");
  const key = stringAt(value, "key") || undefined;
  const field = String(path.at(-1));
  const isCa = field === "caProvider";
  const isSelector = Object.keys(value).every((member) => SELECTOR_FIELDS.has(member));
  let kind: Kind | undefined;
  if (isCa) kind = value.type === "ConfigMap" ? CONFIG_MAP : SECRET;
  else if (field === "serviceAccountRef" || field === "serviceAccount") kind = SERVICE_ACCOUNT;
  else if (isSelector && (key !== undefined || /secretRef$/i.test(field))) kind = SECRET;
  if (name && kind) yield { kind, path, name, key, namespace: stringAt(value, "namespace") || undefined, isCa };
  else for (const [member, item] of Object.entries(value)) yield* search(item, [...path, member]);
}

export function needOf({ kind, path, name, key }: Credential, namespace: string | undefined): Need {
  return {
    target: targetOf(kind, namespace, name),
    at: { field: [...path, "name"] },
    key,
    keyAt: key === undefined ? undefined : { field: [...path, "key"] },
  };
}
