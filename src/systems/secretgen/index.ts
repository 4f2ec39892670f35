import type { System } from "../system.ts";

export const secretgen: System = { name: "Carvel secretgen", versions: "", kinds: [] };
