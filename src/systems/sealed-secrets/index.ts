import type { System } from "../system.ts";

export const sealedSecrets: System = { name: "Sealed Secrets", versions: "", kinds: [] };
