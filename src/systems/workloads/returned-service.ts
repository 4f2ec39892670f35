import { foreign } from "../../model/marks.ts";
import { labelOf } from "../../model/resource.ts";
import { wasKilled } from "./crash-log.ts";
import type { Evidence } from "./evidence.ts";
import type { ExplainedFailure } from "./explain.ts";
import { unreachedService } from "./last-error/connections.ts";
import { lastErrorOf } from "./last-error/grounding.ts";
import { servingSince } from "./last-error/services.ts";
import { isRetried, LONGEST_WAIT, nextStep } from "./recovery.ts";

/**
 * A client that crashed over a Service which has come back since is recovering, and only waits out its back-off.
 * Any cause that a check has found, such as a wrong port, goes before that.
 */
export function withReturnedService(failure: ExplainedFailure, { containers, reader }: Evidence): ExplainedFailure {
  const { stage, causes, pod, exit, restarted } = failure;
  if (stage !== "run" || causes.length > 0 || !exit?.finishedAt || !isRetried(pod) || wasKilled(failure))
    return failure;
  const evidence = containers.find(({ view }) => view.container.name === failure.container);
  const error = evidence && lastErrorOf(evidence, evidence.crash?.text ?? "");
  const service = error && unreachedService(error);
  const since = service && servingSince(service, reader);
  if (!service || !since || Date.parse(since) <= Date.parse(exit.finishedAt)) return failure;
  // A new run needs as long again to prove itself.
  if (reader.isOlderThan(exit.finishedAt, restarted ? 2 * LONGEST_WAIT : LONGEST_WAIT)) return failure;
  const recovery = `${labelOf(service)} has led to a ready pod since ${foreign(since)}, and this pod has not failed since. ${nextStep(restarted)}`;
  return { ...failure, recovery, log: undefined };
}
