import type { System } from "../system.ts";

export const certManager: System = { name: "cert-manager", versions: "", kinds: [] };
