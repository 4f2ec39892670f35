import type { Lookup } from "../../model/lookup.ts";
import type { Reader } from "../world.ts";
import type { Failure } from "./failures.ts";

/** The log of the run that failed. */
export function crashLog(failure: Failure, reader: Reader): Lookup<string> | undefined {
  if (failure.container === undefined || (failure.stage !== "run" && failure.stage !== "ready")) return undefined;
  const log = reader.log(failure.pod, failure.container, failure.restarted === true);
  // The kubelet answers 200 with this text once the runtime has collected the log.
  const isCollected = log.state === "present" && log.value.startsWith("unable to retrieve container logs for");
  return isCollected ? { state: "unknown", reason: "the node no longer has it" } : log;
}
