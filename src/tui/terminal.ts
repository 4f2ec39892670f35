import { constants } from "node:os";
import { Frames, Keyboard } from "./ink-streams.ts";
import type { Size } from "./view.ts";

// The alternate screen, no cursor, no wrapping at the edge, and marks around pasted text.
const TAKE = "\u001b[?1049h\u001b[?25l\u001b[?7l\u001b[?2004h";
const GIVE_BACK = "\u001b[?2004l\u001b[?7h\u001b[0m\u001b[?25h\u001b[?1049l";
// Reports of clicks and the wheel, in the form that holds any column.
const [TAKE_MOUSE, RELEASE_MOUSE] = ["\u001b[?1000h\u001b[?1006h", "\u001b[?1000l\u001b[?1006l"];
const CLEAR = "\u001b[2J";
const [BEGIN_FRAME, END_FRAME] = ["\u001b[?2026h", "\u001b[?2026l"];
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

interface TerminalListener {
  resized(): void;
  /** The process is about to end, and the terminal has been restored. */
  ending(): void;
}

/** Holds the terminal, and gives it back however the process ends. */
export class Terminal {
  readonly keyboard: Keyboard = new Keyboard();
  readonly frames: Frames = new Frames(
    () => this.size,
    (rows) => this.show(rows),
  );
  private held = false;
  private takesMouse = true;
  private shown: readonly string[] = [];
  private readonly subscriptions: (() => void)[] = [];

  get size(): Size {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  open(listener: TerminalListener): void {
    const end = (): void => {
      this.close();
      listener.ending();
    };
    const hangUp = (): void => this.endBy("SIGHUP", end);
    this.subscribe(process.stdout, "resize", () => {
      this.shown = [];
      listener.resized();
    });
    this.subscribe(process.stdout, "error", hangUp);
    this.subscribe(process.stdin, "error", hangUp);
    this.subscribe(process.stdin, "end", hangUp);
    this.subscribe(process, "exit", end);
    // This runs before Node prints an uncaught error, which the alternate screen would take away with it.
    this.subscribe(process, "uncaughtExceptionMonitor", end);
    for (const signal of ENDING_SIGNALS) this.subscribe(process, signal, () => this.endBy(signal, end));
    this.subscribe(process, "SIGTSTP", this.suspend);
    this.take();
  }

  close(): void {
    this.giveBack();
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
  }

  /** Writes only the rows that differ from those on screen. */
  private show(rows: readonly string[]): void {
    const changes = rows.map((row, index) => (row === this.shown[index] ? "" : `\u001b[${index + 1}H\u001b[2K${row}`));
    const text = (this.shown.length === 0 ? CLEAR : "") + changes.join("");
    this.shown = rows;
    if (this.held && text !== "") process.stdout.write(BEGIN_FRAME + text + END_FRAME);
  }

  repaint(): void {
    const rows = this.shown;
    this.shown = [];
    this.show(rows);
  }

  /** While the mouse is ours, most terminals select no text. Returns whether it is ours now. */
  toggleMouse(): boolean {
    this.takesMouse = !this.takesMouse;
    this.write(this.takesMouse ? TAKE_MOUSE : RELEASE_MOUSE);
    return this.takesMouse;
  }

  write(text: string): void {
    process.stdout.write(text);
  }

  /** Lets a login prompt have the terminal. */
  async lend(borrower: () => Promise<void>): Promise<void> {
    this.giveBack();
    try {
      await borrower();
    } finally {
      if (this.subscriptions.length > 0) this.take();
    }
  }

  /** Stops the whole job, as Ctrl-Z would have. The call returns after `fg`, or at once where there is no job control. */
  readonly suspend = (): void => {
    if (process.platform === "win32") return;
    const wasHeld = this.held;
    this.giveBack();
    process.off("SIGTSTP", this.suspend);
    process.kill(0, "SIGTSTP");
    process.on("SIGTSTP", this.suspend);
    if (!wasHeld) return;
    this.take();
    // A stopped process hears of no resize.
    process.kill(process.pid, "SIGWINCH");
  };

  private take(): void {
    this.held = true;
    process.stdin.setRawMode(true).setEncoding("utf8").on("data", this.keyboard.receive).resume();
    process.stdout.write(TAKE + (this.takesMouse ? TAKE_MOUSE : ""));
    this.repaint();
  }

  private giveBack(): void {
    if (!this.held) return;
    this.held = false;
    process.stdin.off("data", this.keyboard.receive).pause();
    process.stdin.setRawMode(false);
    process.stdout.write(RELEASE_MOUSE + GIVE_BACK);
  }

  /** Dies of the signal, so that the parent sees what happened. */
  private endBy(signal: (typeof ENDING_SIGNALS)[number], end: () => void): void {
    end();
    if (process.platform === "win32" || process.listenerCount(signal) > 0)
      process.exit(128 + constants.signals[signal]);
    process.kill(process.pid, signal);
  }

  private subscribe(emitter: NodeJS.EventEmitter, event: string, handler: () => void): void {
    emitter.on(event, handler);
    this.subscriptions.push(() => emitter.off(event, handler));
  }
}
