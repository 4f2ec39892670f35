import { listAt, stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { createdAt } from "../../kit/pods/revisions.ts";
import type { WorkloadTemplate } from "../evidence.ts";
import { holderNamed, holderReferencesOf } from "../holders.ts";

/** A Secret or ConfigMap that a workload reads, and when it was last written. */
export interface ChangedInput {
  readonly stored: Resource;
  /** RFC 3339. */
  readonly time: string;
}

/** Newest first. Only `managedFields` tells of an edit, and kubectl leaves it out of a dump unless it is asked. */
export function inputsChangedAfter(time: string | undefined, template: WorkloadTemplate): ChangedInput[] {
  if (time === undefined) return [];
  const inputs = new Map<string, ChangedInput>();
  for (const holder of holderReferencesOf(template.spec)) {
    const stored = holderNamed(template, holder)?.stored;
    const written = stored && lastWritten(stored);
    if (stored && written && Date.parse(written) > Date.parse(time)) inputs.set(stored.key, { stored, time: written });
  }
  return [...inputs.values()].sort((a, b) => b.time.localeCompare(a.time));
}

function lastWritten(object: Resource): string | undefined {
  const times = listAt(object.body, "metadata", "managedFields").flatMap((entry) => stringAt(entry, "time") ?? []);
  return times.sort().at(-1) ?? createdAt(object);
}

export function startOf(pod: Resource): string | undefined {
  return stringAt(pod.body, "status", "startTime") ?? createdAt(pod);
}
