import type { ClusterLookup } from "../../../languages/helm/functions.ts";
import { Unknown } from "../../../model/data.ts";
import { groupOf, type Resource, targetOf } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

/** Helm's `lookup`, answered from the snapshot. Undefined where the input is no cluster, and so cannot answer. */
export function clusterLookup(reader: Reader): ClusterLookup | undefined {
  if (!reader.coverage.isOneCluster) return undefined;
  const exists = ({ yieldedBy }: Resource): boolean => yieldedBy === undefined;
  return (apiVersion, kindName, namespace, name) => {
    const kind = { group: groupOf(apiVersion), kind: kindName };
    if (name === "") {
      const { items, incomplete } = reader.select(kind, { namespace: namespace || undefined });
      if (incomplete) return new Unknown(incomplete);
      return { apiVersion, kind: `${kindName}List`, items: items.filter(exists).map(({ body }) => body) };
    }
    const object = reader.get(targetOf(kind, namespace || undefined, name));
    if (object.state === "unknown") return new Unknown(object.reason);
    return object.state === "present" && exists(object.value) ? object.value.body : undefined;
  };
}
