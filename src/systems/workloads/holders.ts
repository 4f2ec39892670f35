import type { HolderReference, KeySource, PodSpec } from "../../containers/pod-spec.ts";
import type { JsonObject } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { targetOf } from "../../model/resource.ts";
import type { Holder } from "../world.ts";
import type { WorkloadTemplate } from "./evidence.ts";

// The Secrets and ConfigMaps that a workload reads.

/** Undefined when it is absent, or was not read. */
export function holderNamed(
  { workload, reader }: Pick<WorkloadTemplate, "workload" | "reader">,
  { kind, name }: Pick<KeySource, "kind" | "name">,
): Holder | undefined {
  return found(reader.holder(targetOf(kind, workload.namespace, name)));
}

/** Those of the variables, then those of the volumes. */
export function holderReferencesOf({ containers, volumes }: PodSpec): HolderReference[] {
  const references: HolderReference[] = [];
  for (const { env } of containers) for (const { holder } of env) if (holder) references.push(holder);
  for (const { sources = [] } of volumes) for (const { holder } of sources) if (holder) references.push(holder);
  return references;
}

/** "key password of Secret db" */
export function keySourceLabel({ kind, name, key }: KeySource): string {
  return `key ${key} of ${kind.kind} ${name}`;
}

/** The entry of `env` that sets a variable from a key. */
export function envEntryFrom(variable: string, { kind, name, key }: KeySource): JsonObject {
  return {
    name: variable,
    valueFrom: { [kind.kind === "Secret" ? "secretKeyRef" : "configMapKeyRef"]: { name, key } },
  };
}
