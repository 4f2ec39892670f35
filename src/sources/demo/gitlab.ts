import type { Snapshot } from "../../model/snapshot.ts";

export function addGitlabIncident(_snapshot: Snapshot): void {}
