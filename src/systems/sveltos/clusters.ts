import { getOrAdd } from "../../model/collections.ts";
import { type Data, Unknown } from "../../model/data.ts";
import { at, booleanAt, itemsAt, listAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { groupOf, qualifiedName, type Resource, targetOf } from "../../model/resource.ts";
import { formatSelector } from "../../model/selector.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { selectAll } from "../kit/references/select-all.ts";
import type { Reader, World } from "../world.ts";
import { CAPI_CLUSTER, PROFILE, SVELTOS_CLUSTER } from "./kinds.ts";
import { NIL_MAP, objectData } from "./object-data.ts";

export interface Cluster {
  /** Undefined for a stand-in. */
  readonly object: Resource | undefined;
  readonly label: string;
  readonly namespace: string;
  readonly name: string;
  readonly data: Data;
}

/** Stands for clusters that cannot be seen, so that syntax and root fields are still checked. */
export function anyCluster(reason: string, namespace: string = UNKNOWN_TEXT): Cluster {
  return { object: undefined, label: "any cluster", namespace, name: UNKNOWN_TEXT, data: new Unknown(reason) };
}

/** The clusters that a trigger or a profile applies to; never none. */
export function matchingClusters(owner: Resource, selectorField: string, world: World): Cluster[] {
  const { body } = owner;
  const namespace = owner.kind === PROFILE.kind ? owner.namespace : undefined;
  const selector = at(body, "spec", selectorField);
  const kinds = formatSelector(selector) === undefined ? [] : [SVELTOS_CLUSTER, CAPI_CLUSTER];
  const { items: selected, incomplete: unseen } = selectAll(world, kinds, { namespace, selector });
  // Which clusters a set has chosen shows only in the status.
  const usesSets = listAt(body, "spec", "setRefs").length + listAt(body, "spec", "clusterSetRefs").length > 0;
  const references = [
    ...itemsAt(body, "spec", "clusterRefs"),
    ...(usesSets ? itemsAt(body, "status", "matchingClusters") : []),
  ];
  const referenced = references.flatMap(({ item }) => {
    const kind = item.kind === SVELTOS_CLUSTER.kind ? SVELTOS_CLUSTER : CAPI_CLUSTER;
    return (
      found(world.get(targetOf(kind, namespace ?? stringAt(item, "namespace"), stringAt(item, "name") ?? ""))) ?? []
    );
  });
  const objects = [...new Set([...selected, ...referenced])].filter(isReady);
  if (objects.length > 0) return objects.map(toCluster);
  if (unseen) world.unverified(`its clusters are not known: ${unseen}`);
  return [anyCluster(unseen ?? "no cluster matches yet", namespace)];
}

/** A cluster in a file has no status, and is taken as ready. */
function isReady({ body, kind }: Resource): boolean {
  if (at(body, "status") === undefined) return true;
  if (kind === SVELTOS_CLUSTER.kind) return booleanAt(body, "status", "ready") === true;
  return !/^(?:Pending|Provisioning|Deleting)$/.test(stringAt(body, "status", "phase") ?? "");
}

const clusters: WeakMap<Resource, Cluster> = new WeakMap();

function toCluster(object: Resource): Cluster {
  const { name, namespace = UNKNOWN_TEXT } = object;
  const label = `cluster ${qualifiedName(object)}`;
  return getOrAdd(clusters, object, () => ({ object, label, namespace, name, data: objectData(object) }));
}

/** The control plane or infrastructure object of a Cluster API cluster. A SveltosCluster has neither. */
export function providerData(
  reader: Reader | undefined,
  { object }: Cluster,
  field: "controlPlaneRef" | "infrastructureRef",
): Data {
  if (object?.kind === SVELTOS_CLUSTER.kind) return NIL_MAP;
  const part = (key: string): string => stringAt(object?.body, "spec", field, key) ?? "";
  const kind = { group: part("apiGroup") || groupOf(part("apiVersion")), kind: part("kind") };
  const provider = kind.kind ? found(reader?.get(targetOf(kind, object?.namespace, part("name")))) : undefined;
  return provider ? objectData(provider) : new Unknown("the cluster's provider objects were not read");
}
