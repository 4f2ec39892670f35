import type { Snapshot } from "../../model/snapshot.ts";

export function addKustomizeIncident(_snapshot: Snapshot): void {}
