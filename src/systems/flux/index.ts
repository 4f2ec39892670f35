import type { System } from "../system.ts";

export const flux: System = { name: "Flux", versions: "", kinds: [] };
