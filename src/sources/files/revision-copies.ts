import { sep } from "node:path";

/** A temporary folder that holds another revision of a checkout. */
export interface Copy {
  readonly root: string;
  readonly original: string;
  /** The files of that revision, from the root. */
  readonly tracked: readonly string[];
}

/** Files in these are shown under the checkout's own paths, so that two revisions name a file or a build alike. */
export const copies: Set<Copy> = new Set();

export function copyHolding(path: string): Copy | undefined {
  for (const copy of copies) if (path === copy.root || path.startsWith(copy.root + sep)) return copy;
  return undefined;
}
