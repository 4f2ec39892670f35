import { stringAt } from "../../model/json.ts";
import { conditionOf, type Resource } from "../../model/resource.ts";
import { reportStatus } from "../report-status.ts";
import type { Reader, World } from "../world.ts";
import { targetWrittenBy } from "./target.ts";

/** The `Ready` message is a fixed phrase. The cause is in the latest Warning Event, while the object still fails. */
export function causeInEvents(object: Resource, reader: Reader): string | undefined {
  return conditionOf(object, "Ready")?.status === "False" ? latestWarning(object, reader) : undefined;
}

function latestWarning(object: Resource, reader: Reader): string | undefined {
  const timeOf = ({ body }: Resource): string => stringAt(body, "lastTimestamp") ?? stringAt(body, "eventTime") ?? "";
  const warnings = reader.events(object).filter(({ body }) => body.type !== "Normal");
  return stringAt(warnings.toSorted((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1)?.body, "message");
}

export function reportFailure(object: Resource, world: World, detail = causeInEvents(object, world)): void {
  const ready = conditionOf(object, "Ready");
  if (ready?.status !== "False") return;
  const message = [...new Set([ready.message, detail])].filter(Boolean).join(": ");
  reportStatus(world, object, { ...ready, message });
}

/** With no status to go by, an Event counts for as long as there is no Secret. */
export function reportEventAlone(secret: Resource, world: World): void {
  if (conditionOf(secret, "Ready") || world.get(targetWrittenBy(secret)).state !== "absent") return;
  const message = latestWarning(secret, world);
  if (message) reportStatus(world, secret, { reason: "a failure", message });
}
