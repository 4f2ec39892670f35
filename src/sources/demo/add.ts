import type { JsonObject } from "../../model/json.ts";
import { present } from "../../model/lookup.ts";
import { toResource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";

export function addObjects(snapshot: Snapshot, bodies: readonly JsonObject[]): void {
  for (const body of bodies) {
    const resource = toResource(body, { type: "cluster" });
    if (resource) snapshot.put(resource);
  }
}

export function addLog(snapshot: Snapshot, namespace: string, pod: string, container: string, text: string): void {
  for (const previous of [true, false])
    snapshot.answer({ type: "log", namespace, pod, container, previous }, present(text));
}

export function minutesAgo(minutes: number): string {
  return new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+Z$/, "Z");
}
