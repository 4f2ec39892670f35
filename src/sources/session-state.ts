import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import type { Stream, StreamListener } from "./following.ts";

export interface SessionState {
  /** The source's label. */
  readonly label: string;
  readonly scope: Scope;
  /** `loading` may come with a first diagnosis, which is then no proof of health. */
  readonly phase: "loading" | "ready" | "watching" | "stale" | "failed";
  /** What is being read, why the view is stale, or why the run failed. Marked text. */
  readonly detail?: string | undefined;
  readonly diagnosis?: Diagnosis | undefined;
  readonly contexts: readonly string[];
}

/** A diagnosis that follows its source: all that the terminal UI sees of the rest of the program. */
export interface LiveSession {
  /** A new object after every change. */
  readonly state: SessionState;
  /** Returns the function that ends the subscription. */
  subscribe(listener: () => void): () => void;
  /** Undefined means every namespace. It also drops a `KIND/NAME` focus. */
  switchNamespace(namespace: string | undefined): void;
  /** A login may prompt, so lend the terminal until this settles. It rejects with a UserError and keeps the old context. */
  switchContext(context: string): Promise<void>;
  /** Has a run on one object also read whoever else needs what it needs. Asking again does nothing. */
  findReaders(): void;
  /** The namespaces to choose from. */
  namespaces(): Promise<readonly string[]>;
  /** Follows a log, or a namespace's Events, until the signal aborts. */
  stream(stream: Stream, listener: StreamListener, signal: AbortSignal): Promise<void>;
  close(): void;
}
