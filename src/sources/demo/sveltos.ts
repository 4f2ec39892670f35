import type { Snapshot } from "../../model/snapshot.ts";

export function addSveltosIncident(_snapshot: Snapshot): void {}
