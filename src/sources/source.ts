import type { Scope } from "../model/diagnosis.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Want } from "../model/wants.ts";
import type { Stream, StreamListener } from "./following.ts";

/** A cluster, a set of files or the demo. All input happens behind this. */
export interface Source {
  /** For the header: the context's name, the paths, or "demo". */
  readonly label: string;
  readonly snapshot: Snapshot;
  /** The kube contexts that the user can switch to. */
  readonly contexts?: readonly string[];
  /**
   * The first read. It throws a UserError when nothing can be read; what fails beyond that becomes a notice or an
   * unknown answer. It returns the scope that it could read, which is narrower where listing all is forbidden.
   */
  load(scope: Scope, progress: (update: Progress) => void, signal: AbortSignal): Promise<Scope>;
  /** Answers the wants that it can; one that stays unanswered is unknown. It throws only when aborted. */
  fetch(wants: readonly Want[], signal: AbortSignal): Promise<void>;
  /** Keeps the snapshot current until the signal aborts. */
  watch?(listener: WatchListener, signal: AbortSignal): void;
  /** Tells the listener what arrives, until the signal aborts. A failure becomes a remark. */
  follow?(stream: Stream, listener: StreamListener, signal: AbortSignal): Promise<void>;
}

export interface Progress {
  /** What is being read: "pods 4,500", "building apps/shop". */
  readonly reading: string;
  /** Enough has arrived that a first diagnosis is worth showing. */
  readonly worthShowing?: boolean;
}

export interface WatchListener {
  changed(): void;
  /** The connection was lost for this reason, or, with undefined, is back. */
  stale(reason: string | undefined): void;
}
