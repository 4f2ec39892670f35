import type { System } from "../system.ts";

export const otherProducers: System = { name: "Other producers", versions: "", kinds: [] };
