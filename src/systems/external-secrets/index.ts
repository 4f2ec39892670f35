import type { System } from "../system.ts";

export const externalSecrets: System = { name: "External Secrets", versions: "", kinds: [] };
