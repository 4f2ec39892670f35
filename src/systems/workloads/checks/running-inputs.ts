import type { VolumeSource } from "../../../containers/pod-spec.ts";
import { SECRET } from "../../../model/kinds.ts";
import { foreign } from "../../../model/marks.ts";
import { keyOf, targetOf } from "../../../model/resource.ts";
import { isReady } from "../../kit/pods/pod-status.ts";
import type { CheckResult } from "../check.ts";
import { type Evidence, podViewOf } from "../evidence.ts";
import { holderNamed } from "../holders.ts";
import { inputsChangedAfter, startOf } from "../inputs/changed-inputs.ts";
import { hasExpired } from "../inputs/file-defects.ts";
import { type MalformedInput, malformedFiles, malformedVariables } from "../inputs/malformed-inputs.ts";
import { inputFault } from "./malformed-values.ts";

/**
 * Ready pods prove that their inputs work, with two exceptions: an input that was written after the last of them
 * started, and a certificate that has expired since. Nothing else is parsed for them.
 */
export function checkRunningInputs(evidence: Evidence): CheckResult[] {
  const { workload, spec, family, isRunning } = evidence;
  // No pod is older than its workload.
  const started = family.isSummarised ? [workload] : family.pods.filter(isReady);
  if (!isRunning || started.length === 0) return [];
  const starts = started.flatMap((pod) => startOf(pod) ?? []);
  const changed = inputsChangedAfter(starts.sort().at(-1), evidence);
  const expired = spec.volumes.flatMap(({ sources = [] }) =>
    sources.flatMap((source) => expiredKeys(evidence, source)),
  );
  if (changed.length + expired.length === 0) return [];

  const basisOf = ({ source, defect }: MalformedInput): string | undefined => {
    if (!source) return undefined;
    if (expired.includes(`${source.name}/${source.key}`))
      return "The pods are ready, but clients that check it refuse them.";
    const key = keyOf(targetOf(source.kind, workload.namespace, source.name));
    const time = changed.find(({ stored }) => stored.key === key)?.time;
    if (!time || defect.weight === "doubtful") return undefined;
    return `It was written at ${foreign(time)}, after the pods started. If they read it at start, they will fail at their next restart.`;
  };
  const pod = podViewOf(evidence);
  return pod.containers.flatMap((view) => {
    const ofContainer = { ...evidence, pod, view, crash: undefined };
    return [...malformedVariables(ofContainer), ...malformedFiles(ofContainer)].flatMap((input) => {
      const basis = basisOf(input);
      const fault = basis && inputFault(ofContainer, input, "warning", basis);
      return fault ? [{ fault }] : [];
    });
  });
}

/** As `name/key`. A producer's certificate is that producer's to renew and to report. */
function expiredKeys(evidence: Evidence, { holder }: VolumeSource): string[] {
  if (holder?.kind !== SECRET) return [];
  const contents = holderNamed(evidence, holder);
  if (!contents || contents.keys.size < 2 || contents.producers.length > 0) return [];
  return [...contents.keys.keys()]
    .filter((key) => hasExpired(key, contents.keys, evidence.reader))
    .map((key) => `${holder.name}/${key}`);
}
