import type { System } from "../system.ts";

export const manifests: System = { name: "Any manifest", versions: "", kinds: [] };
