import { keyLink, objectLink } from "../../model/graph.ts";
import { labelOf } from "../../model/resource.ts";
import type { Fault, Need } from "../../systems/world.ts";
import type { DescribingWorld } from "../describe.ts";
import { pathOf } from "./alternatives.ts";
import type { Prediction } from "./holder.ts";
import { downstreamLinks } from "./need-links.ts";

/**
 * Files may hold one Secret for each environment, with nothing to say which of them a reader is applied with.
 * Where some copies have a key that it reads, each copy that lacks the key is a fault.
 */
export function lackingCopyFaults(world: DescribingWorld, need: Need, key: string, { copies }: Prediction): Fault[] {
  if (copies.length < 2) return [];
  const sound = copies.filter(({ contents }) => contents.keys.has(key)).map(({ resource }) => pathOf(resource));
  const lacking = copies.filter(({ contents }) => !contents.keys.has(key) && contents.open === undefined);
  return lacking.map(({ resource }): Fault => {
    const path = pathOf(resource);
    const sibling = sound.find((other) => areSiblings(path, other));
    return {
      code: "key-missing",
      // A namesake in an unrelated folder may never meet this reader.
      severity: sibling === undefined ? "info" : "warning",
      resource,
      field: ["metadata", "name"],
      subject: `${key} in ${path}`,
      mergeKey: `${key} in ${resource.id}`,
      title: `one copy has no key ${key}`,
      message: `${labelOf(need.target)} from ${path} has no key ${key}, which ${labelOf(world.asker)} reads; the copy from ${sibling ?? sound[0]} has it`,
      chain: [
        objectLink(resource),
        keyLink(need.target, key, { status: "broken", detail: `is not in ${path}` }),
        ...downstreamLinks(world.asker, need),
      ],
      fixes: [{ title: `Add the key ${key} to the copy from ${path}, if the two are applied together` }],
    };
  });
}

/** Paths that differ in one step, as `staging/db.yaml` and `prod/db.yaml` do. */
function areSiblings(a: string, b: string): boolean {
  const [ours, theirs] = [a.split("/"), b.split("/")];
  return ours.length === theirs.length && ours.filter((step, index) => step !== theirs[index]).length === 1;
}
