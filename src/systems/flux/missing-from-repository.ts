import { at, stringAt } from "../../model/json.ts";
import { isKind, type Kind } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { CLUSTER_SECRET_STORE, SECRET_STORE } from "../kit/kinds/producers.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader } from "../world.ts";
import { requestFor } from "./build.ts";
import { BOOTSTRAP, HELM_RELEASE, KUSTOMIZATION, SUPPORTING_KINDS } from "./kinds.ts";
import { checkoutOf } from "./repository.ts";

/** Unlike Secrets, these hold nothing that would keep them out of a repository. */
const KEPT_IN_GIT: readonly Kind[] = [
  KUSTOMIZATION,
  HELM_RELEASE,
  ...SUPPORTING_KINDS,
  SECRET_STORE,
  CLUSTER_SECRET_STORE,
];
const RESOURCE_SET: Kind = { group: "fluxcd.controlplane.io", kind: "ResourceSet" };

const rootOf = (object: Resource): Resource => (object.yieldedBy ? rootOf(object.yieldedBy) : object);

/** When all that a cluster's Flux applies has been built, an object of these kinds that none of it gives is likely a slip. */
export function explainAbsenceFromTree(
  { asker, need, holder, certain }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  const { target } = need;
  if (certain || holder || !asker.yieldedBy || !KEPT_IN_GIT.some((kind) => isKind(kind, target))) return undefined;
  const root = rootOf(asker);
  const peers = reader.select(target).items.filter((other) => rootOf(other).id === root.id);
  // The engine explains a namesake in another namespace.
  if (peers.length === 0 || peers.some(({ name }) => name === target.name)) return undefined;
  if (!isWhole(root, reader) || mayBeTemplated(target.kind, reader)) return undefined;
  const neighbours = peers.filter(({ namespace, key }) => namespace === target.namespace && key !== asker.key);
  const names = [...new Set(neighbours.map(({ name }) => name))];
  const meant = didYouMean(target.name, names);
  return {
    explanation: `Nothing that Flux applies here creates it${names.length > 0 ? `; it creates ${listed(meant ? [meant] : names, 4)}` : ""}.`,
    fixes: meant === undefined ? [] : [proposeSetting(`Use ${target.kind} ${meant}`, asker, need.at.field, meant)],
  };
}

function isWhole(root: Resource, outer: Reader): boolean {
  if (stringAt(root.body, "spec", "sourceRef", "name") !== BOOTSTRAP) return false;
  return outer.memo(`flux whole tree ${root.id}`, (reader) => {
    const members = reader.select(KUSTOMIZATION).items.filter((member) => rootOf(member).id === root.id);
    const isBuilt = (member: Resource): boolean => {
      const checkout = checkoutOf(member, reader);
      const build = checkout && found(reader.build(requestFor(member, checkout)));
      return build !== undefined && build.error === undefined;
    };
    // A lone Kustomization may be one tenant's part of a cluster.
    return members.length > 1 && members.every(isBuilt);
  });
}

/** A chart's values or a ResourceSet can hold whole objects. */
function mayBeTemplated(kind: string, outer: Reader): boolean {
  return outer.memo(`flux templated ${kind}`, (reader) => {
    const declares = new RegExp(`apiVersion[^{}]{0,80}kind\\W{1,4}${kind}\\b`);
    const releases = reader.select(HELM_RELEASE).items.map(({ body }) => at(body, "spec", "values"));
    const sets = reader.select(RESOURCE_SET).items.map(({ body }) => body.spec);
    return [...releases, ...sets].some((spec) => declares.test(JSON.stringify(spec ?? null)));
  });
}
