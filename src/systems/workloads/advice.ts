import { containerNamed, type PodSpec } from "../../containers/pod-spec.ts";
import type { Proposal } from "../../model/fix.ts";
import { numberAt, stringAt } from "../../model/json.ts";
import { labelsOf, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import type { PodFailure } from "../kit/pods/pod-failures.ts";
import { adviseSetting } from "./blockers/blocker.ts";
import type { Evidence } from "./evidence.ts";

export function memoryLimit(spec: PodSpec, container: string | undefined): string | undefined {
  return stringAt(containerNamed(spec, container)?.body, "resources", "limits", "memory");
}

/** A StatefulSet's pod from before the last edit. With a partition, it is meant to be. */
export function isLeftBehind({ kind, body }: Resource, pod: Resource): boolean {
  const [wanted, own] = [stringAt(body, "status", "updateRevision"), labelsOf(pod)["controller-revision-hash"]];
  if (kind !== "StatefulSet" || !wanted || !own || own === wanted) return false;
  return !numberAt(body, "spec", "updateStrategy", "rollingUpdate", "partition");
}

/** What to try when no check has found the cause. */
export function adviceFor({ workload, spec, reader }: Evidence, failure: PodFailure): Proposal[] {
  const kubectl = reader.kubectl(workload.namespace);
  const { pod, container } = failure;
  if (isLeftBehind(workload, pod)) {
    const title = `Delete pod ${pod.name}, which still has an older template`;
    const caveat = "A StatefulSet does not replace a pod that is not ready. Its claims stay.";
    return [{ title, status: "advice", command: `${kubectl} delete pod ${shellQuote(pod.name)}`, caveat }];
  }
  if (failure.exit?.reason !== "OOMKilled" || workload === pod || workload.kind === "Job") return [];
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([A-Za-z]*)$/.exec(memoryLimit(spec, container) ?? "") ?? [];
  const field = containerNamed(spec, container)?.field;
  if (!amount || !field) return [];
  const doubled = `${Number(amount) * 2}${unit}`;
  const title = `Raise the memory limit of ${container}, say to ${doubled}`;
  const caveat = "How much it needs is not known, and a leak will fill any limit.";
  return [adviseSetting(title, workload, [...field, "resources", "limits", "memory"], doubled, caveat)];
}

/** The command that shows more of a failure. It changes nothing, so it is a hint and no fix. */
export function hintFor({ workload, reader }: Evidence, { stage, pod, container, restarted }: PodFailure): string {
  const kubectl = reader.kubectl(workload.namespace);
  if (stage !== "run" || !container) return `${kubectl} describe pod ${shellQuote(pod.name)}`;
  return `${kubectl} logs ${shellQuote(pod.name)} -c ${shellQuote(container)}${restarted ? " --previous" : ""}`;
}
