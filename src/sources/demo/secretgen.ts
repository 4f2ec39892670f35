import type { Snapshot } from "../../model/snapshot.ts";

export function addSecretgenIncident(_snapshot: Snapshot): void {}
