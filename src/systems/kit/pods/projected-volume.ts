import type { Volume } from "../../../containers/pod-spec.ts";
import type { Edit } from "../../../model/fix.ts";
import { listAt } from "../../../model/json.ts";
import { type Kind, SECRET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";

/** The edit that has a projected volume write one more key. */
export function addSource(
  workload: Resource,
  volume: Volume,
  source: { kind: Kind; name: string; key: string },
  path: string,
): Edit | undefined {
  if (volume.type !== "projected") return undefined;
  const list = [...volume.field, "projected", "sources"];
  const value = {
    [source.kind === SECRET ? "secret" : "configMap"]: { name: source.name, items: [{ key: source.key, path }] },
  };
  return { resource: workload, op: "insert", path: [...list, listAt(workload.body, ...list).length], value };
}
