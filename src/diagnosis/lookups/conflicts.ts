import { objectLink } from "../../model/graph.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { ANY } from "../../systems/system.ts";
import type { DescribingWorld } from "../describe.ts";
import { areTogether } from "./alternatives.ts";

/** Of two producers that each insist on owning one object, the one that does not own it yet is at fault. */
export function reportRivalWriters(world: DescribingWorld): void {
  const { asker } = world;
  for (const { provision } of world.context.provisions.of(asker.id)) {
    const { kind, namespace, name, exclusive, field } = provision;
    if (!exclusive || name === ANY || namespace === ANY) continue;
    const target = targetOf(kind, namespace, name);
    const holder = found(world.prediction(target));
    const writers = (holder?.writes ?? []).filter((write) => write.provision.exclusive).map(({ producer }) => producer);
    const mayMeet = (other: Resource): boolean => world.coverage.isOneCluster || areTogether(asker, other);
    const rivals = writers.filter((other) => other.key !== asker.key && mayMeet(other));
    if (rivals.length === 0 || !writers.some(({ key }) => key === asker.key)) continue;

    const owner = holder?.stored && ownerOf(holder.stored);
    const contenders = [asker, ...rivals].sort((a, b) => a.key.localeCompare(b.key));
    const winner = contenders.find((other) => other.kind === owner?.kind && other.name === owner.name) ?? contenders[0];
    if (!winner || winner === asker) continue;
    world.report({
      code: "ownership-conflict",
      field,
      subject: labelOf(target),
      title: `${kind.kind} ${name} has two writers`,
      message: `${labelOf(asker)} and ${labelOf(winner)} both write ${labelOf(target)}, and only one can own it`,
      chain: [
        objectLink(winner, { detail: "writes it" }),
        objectLink(holder?.stored ?? target),
        objectLink(asker, { status: "broken", detail: "writes it too", field }),
      ],
      fixes: [{ title: `Have ${asker.kind} ${asker.name} write another name, or remove one of the two` }],
    });
  }
}
