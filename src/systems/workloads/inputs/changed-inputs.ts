import { envEntries } from "../../../containers/environment.ts";
import { listAt, stringAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { type Resource, targetOf } from "../../../model/resource.ts";
import type { WorkloadEvidence } from "../evidence.ts";

/** A Secret or ConfigMap that a workload reads, and when it was last written. */
export interface ChangedInput {
  readonly stored: Resource;
  /** RFC 3339. */
  readonly time: string;
}

/** Newest first. Only `managedFields` tells of an edit, and kubectl leaves it out of a dump unless it is asked. */
export function inputsChangedAfter(
  time: string | undefined,
  { workload, spec, reader }: Pick<WorkloadEvidence, "workload" | "spec" | "reader">,
): ChangedInput[] {
  if (time === undefined) return [];
  const references = [
    ...spec.containers.flatMap((container) => envEntries(workload.body, container)),
    ...spec.volumes.flatMap(({ sources }) => sources ?? []),
  ];
  const inputs = new Map<string, ChangedInput>();
  for (const { holder } of references) {
    const stored = holder && found(reader.holder(targetOf(holder.kind, workload.namespace, holder.name)))?.stored;
    const written = stored && lastWritten(stored);
    if (stored && written && Date.parse(written) > Date.parse(time)) inputs.set(stored.key, { stored, time: written });
  }
  return [...inputs.values()].sort((a, b) => b.time.localeCompare(a.time));
}

function lastWritten({ body }: Resource): string | undefined {
  const times = listAt(body, "metadata", "managedFields").flatMap((entry) => stringAt(entry, "time") ?? []);
  return times.sort().at(-1) ?? stringAt(body, "metadata", "creationTimestamp");
}

export function startOf(pod: Resource | undefined): string | undefined {
  return stringAt(pod?.body, "status", "startTime") ?? stringAt(pod?.body, "metadata", "creationTimestamp");
}
