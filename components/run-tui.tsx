import { type Instance, render } from "ink";
import type { ReactNode } from "react";
import type { LiveSession } from "../src/sources/session-state.ts";
import type { Frames, Keyboard } from "../src/tui/ink-streams.ts";
import { Store } from "../src/tui/store.ts";
import { Terminal } from "../src/tui/terminal.ts";
import { App } from "./app.tsx";

/**
 * In its debug mode Ink writes every frame whole and at once, and the terminal then sends only the rows that changed.
 * Ink's own writer clears the screen for a frame of full height, and draws nothing under CI=true.
 */
export function renderOn(node: ReactNode, keyboard: Keyboard, frames: Frames): Instance {
  return render(node, {
    stdin: keyboard as unknown as NodeJS.ReadStream,
    stdout: frames as unknown as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
}

/** Runs the terminal UI until the user leaves or the session fails, and restores the terminal. */
export async function runTui(session: LiveSession): Promise<void> {
  if (session.state.phase === "failed") return;
  const terminal = new Terminal();
  const store = new Store(session, terminal);
  let ink: Instance | undefined;
  const end = (): void => {
    ink?.unmount();
    terminal.close();
    process.stdout.write(store.takeCopiedFixes());
  };
  try {
    terminal.open({ resized: () => store.resize(), ending: end });
    const running = store.run();
    ink = renderOn(<App store={store} colour={!process.env.NO_COLOR} />, terminal.keyboard, terminal.frames);
    await running;
  } finally {
    end();
  }
}
