import type { System } from "../system.ts";

export const argocd: System = { name: "Argo CD", versions: "", kinds: [] };
