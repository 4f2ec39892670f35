import { isAsServed, type Resource } from "./resource.ts";

/**
 * `cluster`: a server is read. `applied`: files are laid over what the server has. `complete`: the files are
 * everything. `partial`: the files are a part of something.
 */
export type Extent = "cluster" | "applied" | "complete" | "partial";

/** What may be concluded from what was read. Each member answers one question, and nothing else looks at the extent. */
export interface Coverage {
  /** What has not been read can be fetched, and each object, list or log costs a request. */
  readonly asksServer: boolean;
  /** Objects come from files, which may leave out an owner, a namespace, or whatever a controller makes. */
  readonly readsFiles: boolean;
  /** Files replace their live twins, while statuses and logs still tell of the cluster as it is. */
  readonly appliesFiles: boolean;
  /** What is not in the snapshot does not exist, with no need to ask. */
  readonly provesAbsence: boolean;
  /** All objects belong to one cluster. Otherwise the files may hold several, or parts of none. */
  readonly isOneCluster: boolean;
  /** Whether the object is whole: no patch, label or key will be added on its way to the cluster. */
  isFinal(object: Resource): boolean;
  /** Whether two objects surely end up in the same cluster. */
  willMeet(a: Resource, b: Resource): boolean;
}

export function coverageOf(extent: Extent): Coverage {
  const isOneCluster = extent !== "partial";
  return {
    asksServer: extent === "cluster" || extent === "applied",
    appliesFiles: extent === "applied",
    readsFiles: extent !== "cluster",
    provesAbsence: extent === "complete",
    isOneCluster,
    isFinal: (object) => isOneCluster || isAsServed(object),
    willMeet: (a, b) => isOneCluster || a.bundle === b.bundle,
  };
}
