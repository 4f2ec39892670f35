import type { LiveSession } from "../src/sources/session-state.ts";

/** Runs the terminal UI until the user leaves or the session fails, and restores the terminal. */
export async function runTui(_session: LiveSession): Promise<void> {}
