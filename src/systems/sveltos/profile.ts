import { objectLink } from "../../model/graph.ts";
import { at, listAt, stringLeaves } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { labelValue, type Resource, targetOf } from "../../model/resource.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import type { Reader, World } from "../world.ts";
import { matchingClusters } from "./clusters.ts";
import { CLUSTER_PROFILE, EVENT_TRIGGER, PROFILE, TRIGGER_LABEL } from "./kinds.ts";
import { templateOf } from "./renderer.ts";
import { clusterContext, type RenderContext, Rollout } from "./rollout.ts";
import { checkSpec } from "./spec.ts";

/** The EventTrigger that generated a profile or a rendered copy. */
export function triggerOf(object: Resource, reader: Reader): Resource | undefined {
  const name = labelValue(object, TRIGGER_LABEL);
  return name ? found(reader.get(targetOf(EVENT_TRIGGER, undefined, name))) : undefined;
}

export function describeProfile(profile: Resource, world: World): void {
  const clusters = matchingClusters(profile, "clusterSelector", world);
  const contexts = clusters.map(clusterContext);
  const trigger = triggerOf(profile, world);
  const inputs = [...clusters.flatMap(({ object }) => object ?? []), ...(trigger ? [trigger] : [])];
  world.draw(() => inputs.map((input) => [objectLink(input), objectLink(profile)]));
  if (trigger) {
    // Both stages are checked on the trigger, where the edit belongs.
    world.follow(trigger);
    offerTemplates(profile, contexts, world);
    return;
  }
  checkSpec(new Rollout(profile, world, contexts));
  needDependencies(profile, world);
}

function offerTemplates(profile: Resource, contexts: readonly RenderContext[], world: World): void {
  const unread = contexts.map((context) => ({ ...context, resourcesUnread: "it is read for the EventTrigger" }));
  const templates = [...stringLeaves(at(profile.body, "spec"), ["spec"])]
    .filter(({ text }) => isTemplated(text))
    .map(({ path, text }) =>
      templateOf(world, profile, { resource: profile, path, text, deploy: "full", readOnly: true }, unread),
    );
  world.offer(() => templates);
}

export function needDependencies(owner: Resource, world: World): void {
  const kind = owner.kind === PROFILE.kind ? PROFILE : CLUSTER_PROFILE;
  for (const [index, name] of listAt(owner.body, "spec", "dependsOn").entries()) {
    if (typeof name !== "string" || isTemplated(name)) continue;
    world.need({
      target: targetOf(kind, kind === PROFILE ? owner.namespace : undefined, name),
      at: { field: ["spec", "dependsOn", index] },
      ready: true,
    });
  }
}
