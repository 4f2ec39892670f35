import type { Snapshot } from "../../model/snapshot.ts";

export function addArgocdIncident(_snapshot: Snapshot): void {}
