import type { System } from "../system.ts";

export const gitlab: System = { name: "GitLab", versions: "", kinds: [] };
