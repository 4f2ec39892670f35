import type { FieldPath } from "../../model/field-path.ts";
import { at, booleanAt, isObject, itemsAt, type Json, stringAt } from "../../model/json.ts";
import { isKind, type Kind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import {
  controllerNamespace,
  inControllerNamespace,
  type NamespaceFlag,
} from "../kit/controllers/controller-namespace.ts";
import { needKeys } from "../kit/references/need-keys.ts";
import { notReadyCondition } from "../kit/status/conditions.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import { ANY, type Provision } from "../system.ts";
import type { Need, Reader, World } from "../world.ts";
import { CLUSTER_ISSUER } from "./kinds.ts";

const RESOURCE_NAMESPACE: NamespaceFlag = {
  controller: {
    image: /cert-manager-controller$/,
    labels: [{ "app.kubernetes.io/name": "cert-manager", "app.kubernetes.io/component": "controller" }],
  },
  flag: "cluster-resource-namespace",
  byDefault: "kube-system",
  usual: "cert-manager",
  reader: "A ClusterIssuer",
};
const ACCOUNT_KEY = ["spec", "acme", "privateKeySecretRef"];

/** The keys that selectors mean when they name none. */
const DEFAULT_KEYS: ReadonlyMap<string, string> = new Map([
  ["privateKeySecretRef", "tls.key"],
  ["caBundleSecretRef", "ca.crt"],
  ["clientCertSecretRef", "tls.crt"],
  ["clientKeySecretRef", "tls.key"],
]);

interface IssuerInput {
  /** By default a Secret. */
  readonly kind?: Kind;
  readonly nameField: FieldPath;
  readonly keyField?: FieldPath;
  readonly keys: readonly (string | undefined)[];
}

export function namespaceOf(issuer: Resource, reader: Reader): string | undefined {
  if (!isKind(issuer, CLUSTER_ISSUER)) return issuer.namespace;
  return controllerNamespace(RESOURCE_NAMESPACE, reader) ?? RESOURCE_NAMESPACE.usual;
}

function generatesAccountKey({ body }: Resource): boolean {
  return booleanAt(body, "spec", "acme", "disableAccountKeyGeneration") !== true;
}

/** An ACME account's key is an output. */
export function provideAccountKey(issuer: Resource): Provision[] {
  const field = [...ACCOUNT_KEY, "name"];
  const name = stringAt(issuer.body, ...field);
  if (!name || !generatesAccountKey(issuer)) return [];
  const keys = new Map([
    [stringAt(issuer.body, ...ACCOUNT_KEY, "key") || "tls.key", unknown("not generated yet", true)],
  ]);
  const provision: Provision = {
    kind: SECRET,
    namespace: isKind(issuer, CLUSTER_ISSUER) ? ANY : issuer.namespace,
    name,
    field,
    mode: "once",
    contents: (reader, target) =>
      target.namespace === namespaceOf(issuer, reader) ? { keys, type: "Opaque" } : undefined,
  };
  return [provision];
}

function inputsOf(issuer: Resource): IssuerInput[] {
  const { body } = issuer;
  const selectors = (value: Json | undefined, path: FieldPath): IssuerInput[] => {
    // A webhook solver's config has no schema, so solvers.ts reads it with more doubt.
    if (!isObject(value) || path.at(-1) === "webhook" || path.length > 10) return [];
    const member = String(path.at(-1));
    if (member === "serviceAccountRef")
      return [{ kind: SERVICE_ACCOUNT, nameField: [...path, "name"], keys: [undefined] }];
    if (!/(?:[sS]ecret|credentials)Ref$/.test(member))
      return Object.entries(value).flatMap(([name, item]) => selectors(item, [...path, name]));
    const keys = [stringAt(value, "key") || DEFAULT_KEYS.get(member)];
    return [{ nameField: [...path, "name"], keyField: [...path, "key"], keys }];
  };
  const roots: FieldPath[] = [
    ...itemsAt(body, "spec", "acme", "solvers").map(({ path }) => [...path, "dns01"]),
    ["spec", "acme", "externalAccountBinding"],
    ["spec", "vault"],
    ["spec", "venafi"],
    ...(generatesAccountKey(issuer) ? [] : [ACCOUNT_KEY]),
  ];
  const pairs = [
    ["spec", "ca", "secretName"],
    ["spec", "vault", "auth", "clientCertificate", "secretName"],
  ];
  return [
    ...pairs.map((nameField) => ({ nameField, keys: ["tls.crt", "tls.key"] })),
    ...roots.flatMap((path) => selectors(at(body, ...path), path)),
  ];
}

export function checkIssuer(issuer: Resource, world: World): void {
  const failure = notReadyCondition(issuer);
  for (const input of inputsOf(issuer)) {
    const name = stringAt(issuer.body, ...input.nameField);
    if (name) checkInput(issuer, input, name, failure?.message.includes(`"${name}" not found`) === true, world);
  }
  if (failure) reportStatus(world, issuer, failure);
}

function checkInput(
  issuer: Resource,
  { kind = SECRET, nameField, keyField, keys }: IssuerInput,
  name: string,
  proven: boolean,
  world: World,
): void {
  const own: Need = {
    target: targetOf(kind, issuer.namespace, name),
    at: { field: nameField },
    provenMissing: proven ? "object" : undefined,
  };
  const need = isKind(issuer, CLUSTER_ISSUER) ? inControllerNamespace(RESOURCE_NAMESPACE, own, world) : own;
  if (need) needKeys({ ...need, keyAt: keyField && { field: keyField } }, keys, world);
}
