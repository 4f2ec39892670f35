import type { Volume } from "../../../containers/pod-spec.ts";
import type { Edit } from "../../../model/fix.ts";
import { type Kind, SECRET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { appendItem } from "../fixes/proposals.ts";

/** The edit that has a projected volume write one more key. */
export function addSource(
  workload: Resource,
  volume: Volume,
  source: { kind: Kind; name: string; key: string },
  path: string,
): Edit | undefined {
  if (volume.type !== "projected") return undefined;
  const value = {
    [source.kind === SECRET ? "secret" : "configMap"]: { name: source.name, items: [{ key: source.key, path }] },
  };
  return appendItem(workload, [...volume.field, "projected", "sources"], value);
}
