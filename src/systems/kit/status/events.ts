import { stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

export interface Warning {
  readonly reason: string;
  readonly message: string;
}

/** These follow the event that gives the registry's answer, under the same reason, and would hide it. */
const BARE_PULL_ERROR = /^Error: (?:ErrImagePull|ImagePullBackOff)$/;

/** The Warning events about this very object, newest first. A StatefulSet's pods reuse their names. */
export function warningsOf(object: Resource, reader: Reader): Warning[] {
  const uid = stringAt(object.body, "metadata", "uid");
  const timeOf = ({ body }: Resource): string => stringAt(body, "lastTimestamp") ?? stringAt(body, "eventTime") ?? "";
  return reader
    .events(object)
    .filter(({ body }) => body.type !== "Normal" && (!uid || (stringAt(body, "involvedObject", "uid") ?? uid) === uid))
    .sort((a, b) => timeOf(b).localeCompare(timeOf(a)))
    .map(({ body }) => ({ reason: stringAt(body, "reason") ?? "", message: stringAt(body, "message") ?? "" }))
    .filter(({ message }) => !BARE_PULL_ERROR.test(message));
}
