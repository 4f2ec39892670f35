import type { System } from "../system.ts";

export const ingressNginx: System = { name: "ingress-nginx", versions: "", kinds: [] };
