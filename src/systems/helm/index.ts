import type { System } from "../system.ts";

export const helm: System = { name: "Helm", versions: "", kinds: [] };
