import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, itemsAt, type Json, listAt, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { matchesSelector } from "../../model/selector.ts";
import { isKnown } from "../../model/unknowns.ts";
import { appendItem, proposeSetting } from "../kit/fixes/proposals.ts";
import { CLUSTER_SECRET_STORE, SECRET_STORE } from "../kit/kinds/producers.ts";
import { namespaceLabels } from "../kit/secrets/namespace-labels.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { credentialsOf, demandsNamespace, needOf } from "./credentials.ts";
import { matchesRegexp } from "./regexp.ts";

const THIS_CLUSTER = /^(?:https:\/\/)?kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?(?::443)?\/?$/;

export interface StoreReference {
  readonly path: FieldPath;
  readonly target: Target;
}

export function storeReferenceAt(object: Resource, path: FieldPath): StoreReference | undefined {
  const name = stringAt(object.body, ...path, "name");
  if (!name) return undefined;
  const isCluster = stringAt(object.body, ...path, "kind") === CLUSTER_SECRET_STORE.kind;
  const target = isCluster
    ? targetOf(CLUSTER_SECRET_STORE, undefined, name)
    : targetOf(SECRET_STORE, object.namespace, name);
  return { path, target };
}

/** The namespace in which a `kubernetes` store of this very cluster reads and writes. Undefined for any other store. */
export function localNamespaceOf(store: Resource): string | undefined {
  const provider = objectAt(store.body, "spec", "provider", "kubernetes");
  if (!provider || provider.authRef || !THIS_CLUSTER.test(stringAt(provider, "server", "url") || "kubernetes.default"))
    return undefined;
  return stringAt(provider, "remoteNamespace") || "default";
}

/** The store of one entry of `data` or `dataFrom`. */
export function storeOfEntry(secret: Resource, entry: FieldPath): StoreReference | undefined {
  return (
    storeReferenceAt(secret, [...entry, "sourceRef", "storeRef"]) ??
    storeReferenceAt(secret, ["spec", "secretStoreRef"])
  );
}

export function useStore(user: Resource, { path, target }: StoreReference, world: World): void {
  const store = world.need({ target, at: { field: [...path, "name"] }, ready: true }).object;
  const { namespace } = user;
  if (!store || !isKind(store, CLUSTER_SECRET_STORE) || namespace === undefined || !isKnown(user, namespace)) return;
  checkAdmission(user, namespace, store, path, world);

  for (const credential of credentialsOf(store)) {
    if (credential.namespace !== undefined || demandsNamespace(store, credential)) continue;
    world.need({
      ...needOf(credential, namespace),
      writtenIn: store,
      namespaceAt: [...credential.path, "namespace"],
      note: `The store gives no namespace for it, so it is read from the namespace of ${labelOf(user)}.`,
    });
  }
}

/** A store of the other kind has the name that was asked for. */
export function explainStoreKind({ asker, need }: Miss, reader: Reader): MissExplanation | undefined {
  const { target } = need;
  if (!isKind(target, SECRET_STORE) && !isKind(target, CLUSTER_SECRET_STORE)) return undefined;
  const other = isKind(target, SECRET_STORE)
    ? targetOf(CLUSTER_SECRET_STORE, undefined, target.name)
    : targetOf(SECRET_STORE, asker.namespace, target.name);
  const store = found(reader.get(other));
  if (!store) return undefined;
  const path = [...need.at.field.slice(0, -1), "kind"];
  const rule = at(asker.body, ...path) === undefined ? ", and a reference with no kind means SecretStore" : "";
  return {
    explanation: `${target.name} is a ${other.kind}${rule}.`,
    fixes: [proposeSetting(`Set kind: ${other.kind}`, asker, path, other.kind)],
  };
}

function checkAdmission(user: Resource, namespace: string, store: Resource, path: FieldPath, world: World): void {
  const conditions = itemsAt(store.body, "spec", "conditions").map(({ item }) => item);
  // Files may hold one store for each environment, and do not say which of them a folder elsewhere is applied with.
  const variants = store.bundle === user.bundle ? [store] : world.named(CLUSTER_SECRET_STORE, store.name);
  if (variants.some((variant) => admitsByName(variant, namespace))) return;
  if (!isKnown(store, conditions)) return;
  const selectors = conditions.flatMap((condition) => objectAt(condition, "namespaceSelector") ?? []);
  if (selectors.length > 0) {
    const labels = namespaceLabels(namespace, world);
    if (!labels) world.unverified("the labels of its namespace, which a store selects by, are not known");
    if (!labels || selectors.some((selector) => matchesSelector(selector, labels))) return;
  }
  const field = [...path, "name"];
  world.report({
    code: "access-denied",
    // Whatever applies a Namespace from a repository may add labels to it.
    severity: (selectors.length > 0 || variants.length > 1) && !world.coverage.isOneCluster ? "warning" : "error",
    field,
    subject: store.name,
    title: "its store does not admit this namespace",
    message: `${labelOf(store)} does not admit the namespace ${namespace}: none of its spec.conditions matches`,
    chain: [
      objectLink(store, { status: "broken", detail: `does not admit ${namespace}`, field: ["spec", "conditions"] }),
      objectLink(user, { status: "effect", field }),
    ],
    fixes: [admit(store, namespace)],
  });
}

function admitsByName(store: Resource, namespace: string): boolean {
  const conditions = listAt(store.body, "spec", "conditions");
  const names = (condition: Json): boolean =>
    stringsAt(condition, "namespaces").includes(namespace) ||
    stringsAt(condition, "namespaceRegexes").some((pattern) => matchesRegexp(pattern, namespace));
  return conditions.length === 0 || conditions.some(names);
}

function admit(store: Resource, namespace: string): Proposal {
  const conditions = ["spec", "conditions"];
  const byName = itemsAt(store.body, ...conditions).find(({ item }) => listAt(item, "namespaces").length > 0);
  const list = byName ? [...byName.path, "namespaces"] : conditions;
  return {
    title: `Admit ${namespace} in ${labelOf(store)}`,
    edits: [appendItem(store, list, byName ? namespace : { namespaces: [namespace] })],
    caveat: `Anyone who can create an ExternalSecret in ${namespace} can then read all that the store can.`,
  };
}
