import { type FSWatcher, watch } from "node:fs";
import { messageOf } from "../../model/user-error.ts";
import type { WatchListener } from "../source.ts";

/** An editor saves in several steps, and Git writes many files. */
const SETTLE_MILLISECONDS = 80;

export interface Watched {
  /** Each is watched without what lies below it. */
  folders(): Iterable<string>;
  reload(signal: AbortSignal): Promise<void>;
}

/** Reloads after each burst of changes. Returns the function that takes in folders that have been read since. */
export function watchFolders(watched: Watched, listener: WatchListener, signal: AbortSignal): () => void {
  const watchers = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  let reloads = Promise.resolve();
  let stale = false;

  const fail = (reason: string): void => {
    stale = true;
    listener.stale(reason);
  };
  const unwatch = (): void => {
    for (const watcher of watchers.values()) watcher.close();
    watchers.clear();
  };
  const extend = (): void => {
    for (const folder of watched.folders()) {
      if (signal.aborted || watchers.has(folder)) continue;
      try {
        watchers.set(folder, watch(folder, schedule).on("error", schedule));
      } catch (thrown) {
        const { code } = thrown as NodeJS.ErrnoException;
        if (code !== "ENOSPC" && code !== "EMFILE") continue;
        fail("the system allows no more file watches");
        return;
      }
    }
  };
  const reload = async (): Promise<void> => {
    try {
      // A watch dies with its folder, which may have been made anew.
      unwatch();
      extend();
      await watched.reload(signal);
      if (stale) listener.stale(undefined);
      stale = false;
      listener.changed();
    } catch (thrown) {
      if (!signal.aborted) fail(messageOf(thrown));
    }
    extend();
  };
  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloads = reloads.then(reload);
    }, SETTLE_MILLISECONDS);
  }

  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    unwatch();
  });
  extend();
  return extend;
}
