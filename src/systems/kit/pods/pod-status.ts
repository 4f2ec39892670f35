import { at, type Json, listAt, numberAt, stringAt } from "../../../model/json.ts";
import { conditionOf, type Resource } from "../../../model/resource.ts";
import { hasCondition } from "../status/conditions.ts";

export function isReady(pod: Resource): boolean {
  return hasCondition(pod, "Ready");
}

export function containerStatusOf(pod: Resource, name: string | undefined): Json | undefined {
  return listAt(pod.body, "status", "containerStatuses").find((status) => at(status, "name") === name);
}

/** What `kubectl get pods` prints under STATUS. */
export function statusWord(pod: Resource): string {
  const phase = stringAt(pod.body, "status", "phase");
  const reason = stringAt(pod.body, "status", "reason");
  if (at(pod.body, "metadata", "deletionTimestamp")) {
    if (reason === "NodeLost") return "Unknown";
    if (phase !== "Succeeded" && phase !== "Failed") return "Terminating";
  }
  const isGated = conditionOf(pod, "PodScheduled")?.reason === "SchedulingGated";
  const start = isGated ? "SchedulingGated" : reason || phase || "Unknown";
  const initializing = initWord(pod);
  if (initializing && conditionOf(pod, "Initialized")?.status !== "True") return initializing;
  const statuses = listAt(pod.body, "status", "containerStatuses");
  const words = statuses.map((status) => stringAt(status, "state", "waiting", "reason") || terminatedWord(status));
  const word = words.find(Boolean) ?? initializing ?? start;
  if (word !== "Completed") return word;
  const isRunning = statuses.some((status) => at(status, "ready") === true && at(status, "state", "running"));
  if (!isRunning) return word;
  return isReady(pod) ? "Running" : "NotReady";
}

function initWord(pod: Resource): string | undefined {
  const declared = listAt(pod.body, "spec", "initContainers");
  for (const [index, status] of listAt(pod.body, "status", "initContainerStatuses").entries()) {
    if (numberAt(status, "state", "terminated", "exitCode") === 0) continue;
    const spec = declared.find((container) => at(container, "name") === at(status, "name"));
    if (at(spec, "restartPolicy") === "Always" && at(status, "started") === true) continue;
    const waiting = stringAt(status, "state", "waiting", "reason");
    const word = terminatedWord(status) ?? (waiting === "PodInitializing" ? undefined : waiting);
    return `Init:${word || `${index}/${declared.length}`}`;
  }
  return undefined;
}

function terminatedWord(status: Json): string | undefined {
  const terminated = at(status, "state", "terminated");
  if (!terminated) return undefined;
  const signal = numberAt(terminated, "signal");
  return (
    stringAt(terminated, "reason") ||
    (signal ? `Signal:${signal}` : `ExitCode:${numberAt(terminated, "exitCode") ?? 0}`)
  );
}
