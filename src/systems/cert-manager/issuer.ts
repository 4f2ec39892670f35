import type { FieldPath } from "../../model/field-path.ts";
import { at, booleanAt, isObject, itemsAt, type Json, stringAt } from "../../model/json.ts";
import { DEPLOYMENT, isKind, NAMESPACE, SECRET } from "../../model/kinds.ts";
import { conditionOf, type Resource, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import { reportStatus } from "../report-status.ts";
import { ANY, type Provision } from "../system.ts";
import { type ControllerQuery, findControllers, flagOf } from "../workloads/controller.ts";
import type { Need, Reader, World } from "../world.ts";
import { CLUSTER_ISSUER } from "./kinds.ts";

const FLAG = "cluster-resource-namespace";
const USUAL_NAMESPACE = "cert-manager";
const QUERY: ControllerQuery = {
  image: /cert-manager-controller$/,
  labels: [{ "app.kubernetes.io/name": "cert-manager", "app.kubernetes.io/component": "controller" }],
  kinds: [DEPLOYMENT],
};
const ACCOUNT_KEY = ["spec", "acme", "privateKeySecretRef"];

interface Input {
  readonly nameField: FieldPath;
  readonly keyField?: FieldPath;
  readonly keys: readonly string[];
}

/** Where an issuer reads its Secrets; `guessed` when that is a ClusterIssuer's and its controller is not in view. */
function homeOf(issuer: Resource, reader: Reader): { namespace: string | undefined; guessed: boolean } {
  if (!isKind(issuer, CLUSTER_ISSUER)) return { namespace: issuer.namespace, guessed: false };
  const values = new Set(
    findControllers(reader, QUERY).items.map((controller) => flagOf(controller, FLAG)?.value ?? "kube-system"),
  );
  const [namespace] = values;
  return values.size === 1 && !namespace?.includes("$")
    ? { namespace, guessed: false }
    : { namespace: USUAL_NAMESPACE, guessed: true };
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
      target.namespace === homeOf(issuer, reader).namespace ? { keys, type: "Opaque" } : undefined,
  };
  return [provision];
}

function inputsOf(issuer: Resource): Input[] {
  const { body } = issuer;
  const selectors = (value: Json | undefined, path: FieldPath): Input[] => {
    // A webhook solver's config is its own business.
    if (!isObject(value) || path.at(-1) === "webhook" || path.length > 10) return [];
    if (!/(?:[sS]ecret|credentials)Ref$/.test(String(path.at(-1))))
      return Object.entries(value).flatMap(([name, item]) => selectors(item, [...path, name]));
    const key = stringAt(value, "key");
    return [{ nameField: [...path, "name"], keyField: [...path, "key"], keys: key ? [key] : [] }];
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
  const ready = conditionOf(issuer, "Ready");
  const failure = ready?.status === "False" ? ready : undefined;
  for (const input of inputsOf(issuer)) {
    const name = stringAt(issuer.body, ...input.nameField);
    if (name) checkInput(issuer, input, name, failure?.message.includes(`"${name}" not found`) === true, world);
  }
  if (failure) reportStatus(world, issuer, failure);
}

function checkInput(
  issuer: Resource,
  { nameField, keyField, keys }: Input,
  name: string,
  proven: boolean,
  world: World,
): void {
  const { namespace, guessed } = homeOf(issuer, world);
  const target = targetOf(SECRET, namespace, name);
  const rule = `A ClusterIssuer reads Secrets only from cert-manager's --${FLAG}, which is ${guessed ? "usually " : ""}${namespace}`;
  const need: Need = {
    target,
    at: { field: nameField },
    provenMissing: proven ? "object" : undefined,
    note: isKind(issuer, CLUSTER_ISSUER) ? rule : undefined,
  };
  // Where the namespace is a guess, a Secret of that name anywhere else may be the right one.
  if (
    guessed &&
    !proven &&
    world.holder(target).state !== "present" &&
    (world.coverage !== "complete" || isElsewhere(name, world))
  ) {
    world.unverified("cert-manager's controller is not in view, so the namespace of its Secrets is not known", {
      field: nameField,
    });
    return;
  }
  if (world.need(need).holder)
    for (const key of keys) world.need({ ...need, key, keyAt: keyField && { field: keyField } });
}

function isElsewhere(name: string, reader: Reader): boolean {
  const namespaces = reader.select(NAMESPACE).items.map((item) => item.name);
  return (
    reader.named(SECRET, name).length > 0 ||
    namespaces.some((namespace) => reader.holder(targetOf(SECRET, namespace, name)).state === "present")
  );
}
