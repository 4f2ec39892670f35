import { stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

export interface Warning {
  readonly reason: string;
  readonly message: string;
}

export interface WarningEvent extends Warning {
  /** When it first and last happened, in RFC 3339. Empty where the Event does not say. */
  readonly first: string;
  readonly last: string;
}

/** These follow the event that gives the registry's answer, under the same reason, and would hide it. */
const BARE_PULL_ERROR = /^Error: (?:ErrImagePull|ImagePullBackOff)$/;

/** The Warning events about this very object, newest first. A StatefulSet's pods reuse their names. */
export function warningsOf(object: Resource, reader: Reader): WarningEvent[] {
  const uid = stringAt(object.body, "metadata", "uid");
  return reader
    .events(object)
    .filter(({ body }) => body.type !== "Normal" && (!uid || (stringAt(body, "involvedObject", "uid") ?? uid) === uid))
    .map(({ body }) => ({
      reason: stringAt(body, "reason") ?? "",
      message: stringAt(body, "message") ?? "",
      first: stringAt(body, "firstTimestamp") ?? stringAt(body, "eventTime") ?? "",
      last:
        stringAt(body, "series", "lastObservedTime") ??
        stringAt(body, "lastTimestamp") ??
        stringAt(body, "eventTime") ??
        "",
    }))
    .sort((a, b) => b.last.localeCompare(a.last))
    .filter(({ message }) => !BARE_PULL_ERROR.test(message));
}
