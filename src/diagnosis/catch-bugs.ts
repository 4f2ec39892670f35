import { channel } from "node:diagnostics_channel";

/** Each bug that is caught here is published on this channel. The tests listen, and fail. */
export const BUG_CHANNEL = "kt:bug";

/** Runs work that waits until a view needs it. A bug in it costs that part of the view, and not the screen. */
export function catchBugs<T>(work: () => T, instead: (thrown: unknown) => T): T {
  try {
    return work();
  } catch (thrown) {
    channel(BUG_CHANNEL).publish(thrown);
    return instead(thrown);
  }
}

export function emptyOnBug<T>(work: () => readonly T[]): readonly T[] {
  return catchBugs(work, () => []);
}
