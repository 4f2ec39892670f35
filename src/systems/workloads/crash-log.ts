import type { Lookup } from "../../model/lookup.ts";
import { type Failure, failuresOf } from "../kit/pods/pod-failures.ts";
import type { Reader } from "../world.ts";

/** The log of the run that failed. */
export function crashLog(failure: Failure, reader: Reader): Lookup<string> | undefined {
  if (failure.container === undefined || (failure.stage !== "run" && failure.stage !== "ready")) return undefined;
  const log = reader.log(failure.pod, failure.container, failure.restarted === true);
  // The kubelet answers 200 with this text once the runtime has collected the log.
  const isCollected = log.state === "present" && log.value.startsWith("unable to retrieve container logs for");
  return isCollected ? { state: "unknown", reason: "the node no longer has it" } : log;
}

/** Files may hold the log of any one of the pods that fail alike, which then stands for them all. */
export function withLog(failure: Failure, reader: Reader): Failure {
  if (reader.coverage.asksServer || failure.stage !== "run") return failure;
  for (const pod of failure.pods) {
    const own = failuresOf([pod], reader).find(({ container }) => container === failure.container);
    if (own && crashLog(own, reader)?.state === "present") return { ...own, pods: failure.pods };
  }
  return failure;
}
