import { objectLink } from "../../model/graph.ts";
import { numberAt, objectAt } from "../../model/json.ts";
import { conditionOf, labelOf, type Resource, type Target } from "../../model/resource.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { World } from "../world.ts";
import { crashedController } from "./controller-crash.ts";

// The one condition always has status "True": its type says how things stand.

export function failureOf(object: Resource): string | undefined {
  return conditionOf(object, "ReconcileFailed")?.message;
}

export function hasSucceeded(object: Resource): boolean {
  return conditionOf(object, "ReconcileSucceeded") !== undefined && !isBehind(object);
}

export function provenMissing(object: Resource, target: Target): "object" | undefined {
  const pattern = /(\w+)[\w.]* "([^"]+)" not found/;
  const [, plural, name] = pattern.exec(failureOf(object) ?? "") ?? [];
  const sameKind = plural?.startsWith(target.kind.toLowerCase().slice(0, -1));
  return sameKind && name === target.name ? "object" : undefined;
}

/** The controller has not seen the object as it is now. */
function isBehind({ body }: Resource): boolean {
  const seen = numberAt(body, "status", "observedGeneration");
  return !objectAt(body, "status") || (seen !== undefined && seen < (numberAt(body, "metadata", "generation") ?? 0));
}

export function checkStatus(object: Resource, world: World): void {
  const message = failureOf(object);
  if (message !== undefined) reportStatus(world, object, { reason: "ReconcileFailed", message });
  else if (isBehind(object)) checkWaiting(object, world);
}

function checkWaiting(object: Resource, world: World): void {
  const crash = crashedController(world);
  if (!crash) return;
  world.follow(crash.workload);
  world.report({
    code: "not-ready",
    subject: "controller",
    title: "waits for a controller that is down",
    message: `${labelOf(object)} has not been reconciled, since ${labelOf(crash.workload)} keeps crashing`,
    chain: [objectLink(object, { status: "broken", detail: "not reconciled" })],
    causes: [{ on: crash.workload, codes: ["pod-crashloop"] }],
    observed: true,
  });
}
