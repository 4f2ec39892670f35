import type { System } from "../system.ts";

export const kustomize: System = { name: "Kustomize", versions: "", kinds: [] };
