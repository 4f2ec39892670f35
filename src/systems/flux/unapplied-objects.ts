import { holdsKeys } from "../../model/contents.ts";
import { at, stringLeaves } from "../../model/json.ts";
import { POD } from "../../model/kinds.ts";
import { groupBy } from "../../model/multimap.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { topWorkload } from "../kit/pods/workload.ts";
import { saysNotFound } from "../kit/status/not-found.ts";
import type { Fault, World } from "../world.ts";

/** A Kustomization that fails applies nothing, which explains the pods whose kubelet misses one of its objects. */
export function explainUnapplied(failure: Fault, objects: readonly Resource[], world: World): void {
  for (const [namespace, holders] of groupBy(objects.filter(holdsKeys), (object) => object.namespace)) {
    const pending = world
      .select(POD, { namespace })
      .items.filter(({ body }) => at(body, "status", "phase") === "Pending");
    const complaints = pending.map((pod) => ({ pod, said: complaintsAbout(pod, world) }));
    for (const holder of holders) {
      const pods = complaints
        .filter(({ said }) => saysNotFound(said, { kind: holder, name: holder.name }))
        .map(({ pod }) => pod);
      if (pods.length === 0) continue;
      world.report({
        code: "not-ready",
        subject: labelOf(holder),
        title: `${holder.kind} ${holder.name} is not applied`,
        message: `${labelOf(holder)} is in the build of a Kustomization that fails, so it has not been applied`,
        blocks: false,
        observed: true,
        causes: [failure],
        explains: pods.flatMap((pod) => [{ on: pod }, { on: topWorkload(pod, world) }]),
      });
    }
  }
}

function complaintsAbout(pod: Resource, world: World): string {
  const texts = [at(pod.body, "status"), ...world.events(pod).map(({ body }) => body.message)];
  return texts.flatMap((value) => Array.from(stringLeaves(value), ({ text }) => text)).join("\n");
}
