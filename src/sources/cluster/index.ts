import { UserError } from "../../model/user-error.ts";
import type { Source } from "../source.ts";

export interface ClusterOptions {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  readonly as?: string | undefined;
  readonly asGroups: readonly string[];
  /** From `--request-timeout`; 0 means none. */
  readonly requestTimeoutMs?: number | undefined;
  /** `-A` was typed, so do not fall back to the context's namespace in silence. */
  readonly allNamespaces: boolean;
}

/** Chooses the context and logs in. A login may prompt, so call this before the UI takes the terminal. */
export async function openCluster(_options: ClusterOptions): Promise<Source> {
  throw new UserError("clusters cannot be read yet");
}
