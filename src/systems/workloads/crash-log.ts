import { found, type Lookup, unanswered } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import { type PodFailure, podFailuresOf } from "../kit/pods/pod-failures.ts";
import type { Reader } from "../world.ts";

export interface LoggedFailure extends PodFailure {
  /** Raw. Undefined when it was not asked for. */
  readonly log: Lookup<string> | undefined;
}

/** A cluster is asked for the logs of one pod of each workload. */
export function withLogs(failures: readonly PodFailure[], reader: Reader): LoggedFailure[] {
  const logged = failures.find(({ stage }) => stage === "run") ?? failures.find(({ stage }) => stage === "ready");
  return failures.map((failure) => {
    if (!reader.coverage.asksServer) return withAnyLog(failure, reader);
    return { ...failure, log: failure.pod === logged?.pod ? crashLog(failure, reader) : undefined };
  });
}

/** A container that was killed, as by its liveness probe, did not stop over what it last said. */
export function wasKilled({ exit }: PodFailure): boolean {
  return exit?.code === 137 || exit?.code === 143;
}

/** The log of the run that failed. */
function crashLog(failure: PodFailure, reader: Reader): Lookup<string> | undefined {
  if (failure.container === undefined || (failure.stage !== "run" && failure.stage !== "ready")) return undefined;
  const log = logOf(failure.pod, failure.container, failure.restarted === true, reader);
  // The next run may have begun since the status was written, and have said nothing yet.
  const mayBeNext = failure.stage === "run" && !failure.restarted && Boolean(failure.restarts) && found(log) === "";
  const previous = mayBeNext ? logOf(failure.pod, failure.container, true, reader) : undefined;
  return previous?.state === "present" ? previous : log;
}

function logOf(pod: Resource, container: string, isPrevious: boolean, reader: Reader): Lookup<string> {
  const log = reader.log(pod, container, isPrevious);
  // The kubelet answers 200 with this text once the runtime has collected the log.
  const isCollected = log.state === "present" && log.value.startsWith("unable to retrieve container logs for");
  return isCollected ? unanswered("the node no longer has it") : log;
}

/** Files may hold the log of any one of the pods that fail alike, which then stands for them all. */
function withAnyLog(failure: PodFailure, reader: Reader): LoggedFailure {
  for (const pod of failure.stage === "run" ? failure.pods : []) {
    const own = podFailuresOf([pod], reader).find(({ container }) => container === failure.container);
    const log = own && crashLog(own, reader);
    if (own && log?.state === "present")
      return { ...own, pods: failure.pods, since: failure.since, isMild: failure.isMild === true, log };
  }
  return { ...failure, log: crashLog(failure, reader) };
}
