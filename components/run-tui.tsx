import type { LiveSession } from "../src/sources/session-state.ts";
import { App } from "../src/tui/app.ts";
import { wantsColour } from "../src/tui/text/paint.ts";
import { createRenderer } from "./renderer.tsx";

/** Runs the terminal UI until the user leaves or the session fails, and restores the terminal. */
export function runTui(session: LiveSession): Promise<void> {
  return new App(session, createRenderer(wantsColour(process.env))).run();
}
