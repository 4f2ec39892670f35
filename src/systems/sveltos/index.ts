import type { System } from "../system.ts";

export const sveltos: System = { name: "Sveltos", versions: "", kinds: [] };
