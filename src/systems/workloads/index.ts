import type { System } from "../system.ts";

export const workloads: System = { name: "Workloads", versions: "", kinds: [] };
