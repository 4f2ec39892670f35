import { conditionOf, type Resource } from "../../model/resource.ts";
import { targetWrittenBy } from "../kit/kinds/producers.ts";
import { notReadyCondition } from "../kit/status/conditions.ts";
import { warningsOf } from "../kit/status/events.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { Reader, World } from "../world.ts";

/** The `Ready` message is a fixed phrase. The cause is in the latest Warning Event, while the object still fails. */
export function causeInEvents(object: Resource, reader: Reader): string | undefined {
  return notReadyCondition(object) && warningsOf(object, reader)[0]?.message;
}

export function reportFailure(object: Resource, world: World, detail = causeInEvents(object, world)): void {
  const ready = notReadyCondition(object);
  if (!ready) return;
  const message = [...new Set([ready.message, detail])].filter(Boolean).join(": ");
  reportStatus(world, object, { ...ready, message });
}

/** With no status to go by, an Event counts for as long as there is no Secret. */
export function reportEventAlone(secret: Resource, world: World): void {
  if (conditionOf(secret, "Ready") || world.get(targetWrittenBy(secret)).state !== "absent") return;
  const message = warningsOf(secret, world)[0]?.message;
  if (message) reportStatus(world, secret, { reason: "a failure", message });
}
