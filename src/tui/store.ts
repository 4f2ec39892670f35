import { isDeepStrictEqual } from "node:util";
import { printable } from "../model/gate.ts";
import { messageOf } from "../model/user-error.ts";
import type { Stream, Streamed } from "../sources/following.ts";
import type { LiveSession } from "../sources/session-state.ts";
import { copyText } from "./clipboard.ts";
import { nextFading } from "./problem-list.ts";
import {
  type Notice,
  openScreen,
  type Screen,
  streamOf,
  topView,
  withInputs,
  withSession,
  withTime,
  withView,
} from "./screen.ts";
import type { Terminal } from "./terminal.ts";
import type { Copy, Effect, Input, View } from "./view.ts";
import { openNamespaces } from "./views/namespaces-and-contexts.ts";

const FIXES_PRINTED_ON_EXIT = 10;
const SLICES_IN_A_FRAME = 20;
const AGES_RENEWED_MILLISECONDS = 30_000;

/** Holds the screen's state, and joins it to the session, the terminal and the clipboard. */
export class Store {
  screen: Screen;
  private readonly listeners = new Set<() => void>();
  /** Titles by the text that was copied. */
  private readonly copiedFixes = new Map<string, string>();
  private copying: Promise<void> = Promise.resolve();
  private scheduled: NodeJS.Immediate | undefined;
  private undrawnSlices = 0;
  private fading: NodeJS.Timeout | undefined;
  private following: { readonly stream: Stream; readonly run: AbortController } | undefined;
  private finish: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly session: LiveSession,
    private readonly terminal: Pick<Terminal, "size" | "write" | "repaint" | "suspend" | "lend" | "toggleMouse">,
  ) {
    this.screen = openScreen(session.state, terminal.size);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** Settles when the user leaves or the session fails. */
  async run(): Promise<void> {
    const unsubscribe = this.session.subscribe(() => this.schedule());
    try {
      await new Promise<void>((resolve, reject) => {
        this.finish = { resolve, reject };
      });
      await this.copying;
    } finally {
      this.finish = undefined;
      clearImmediate(this.scheduled);
      clearTimeout(this.fading);
      this.following?.run.abort();
      unsubscribe();
    }
  }

  fail(error: unknown): void {
    this.finish?.reject(error);
  }

  receive(input: Input): void {
    this.guarded(() => {
      const { screen, effects } = withInputs(this.screen, [input]);
      this.show(screen);
      for (const effect of effects)
        this.perform(effect).catch((error) => this.notify({ text: printable(messageOf(error)) }));
    });
  }

  resize(): void {
    this.guarded(() => this.show({ ...this.screen, size: this.terminal.size }));
  }

  private guarded(action: () => void): void {
    try {
      if (this.finish) action();
    } catch (error) {
      this.fail(error);
    }
  }

  private show(screen: Screen): void {
    this.screen = screen;
    this.undrawnSlices = 0;
    for (const listener of this.listeners) listener();
    if (topView(screen).type.work) this.schedule();
    this.follow(streamOf(screen));
    if (topView(screen).type.showsReaders) this.session.findReaders();
    clearTimeout(this.fading);
    const showsAges = screen.problems.problems.length > 0 || this.following !== undefined;
    const time = nextFading(screen.problems) ?? (showsAges ? Date.now() + AGES_RENEWED_MILLISECONDS : undefined);
    if (time !== undefined)
      this.fading = setTimeout(() => this.guarded(() => this.show(withTime(this.screen, time))), time - Date.now());
  }

  private follow(stream: Stream | undefined): void {
    if (isDeepStrictEqual(stream, this.following?.stream)) return;
    this.following?.run.abort();
    this.following = stream && { stream, run: new AbortController() };
    if (!stream || !this.following) return;
    const { signal } = this.following.run;
    const listener = (streamed: Streamed): void => {
      if (!signal.aborted) this.guarded(() => this.show({ ...this.screen, arrived: { stream, streamed } }));
    };
    this.session
      .stream(stream, listener, signal)
      .catch((error) => listener({ isLive: false, remark: messageOf(error) }));
  }

  /** Follows the session and does a view's slow work, after any keys that are waiting. */
  private schedule(): void {
    this.scheduled ??= setImmediate(() => {
      this.scheduled = undefined;
      this.guarded(() => {
        const { state } = this.session;
        const view = topView(this.screen);
        if (state.phase === "failed") this.finish?.resolve();
        else if (state !== this.screen.session) this.show(withSession(this.screen, state));
        else if (view.type.work) this.work(view);
      });
    });
  }

  /** A frame costs more than a slice of work, so only some slices are drawn, and the last. */
  private work({ type, state }: View): void {
    const hasWorked = type.work?.(state);
    if (hasWorked) this.undrawnSlices++;
    if (hasWorked && this.undrawnSlices < SLICES_IN_A_FRAME) this.schedule();
    else if (this.undrawnSlices > 0) this.show({ ...this.screen });
  }

  private notify(notice: Notice | undefined): void {
    this.guarded(() => this.show({ ...this.screen, notice }));
  }

  private async perform(effect: Effect): Promise<void> {
    switch (effect.type) {
      case "quit":
        this.finish?.resolve();
        // Keys that arrived together with this one are dropped.
        this.finish = undefined;
        return;
      case "toggle-mouse": {
        const text = this.terminal.toggleMouse()
          ? "The mouse clicks and scrolls again."
          : "The mouse is released: select text as usual. m takes it back.";
        return this.notify({ text, good: true });
      }
      case "suspend":
        return this.terminal.suspend();
      case "repaint":
        return this.terminal.repaint();
      case "copy":
        return this.copy(effect);
      case "list-namespaces":
        return this.pickNamespace();
      case "switch-namespace":
        return this.session.switchNamespace(effect.namespace);
      case "switch-context":
        return this.terminal.lend(() => {
          this.terminal.write(`Switching to ${printable(effect.context)}…\n`);
          return this.session.switchContext(effect.context);
        });
    }
  }

  /** One copy at a time, so that the last key decides what the clipboard holds. */
  private copy({ text, what, fix }: Copy): Promise<void> {
    if (fix !== undefined) {
      this.copiedFixes.delete(text);
      this.copiedFixes.set(text, fix);
    }
    const copied = this.copying.then(async () => {
      const ways = await copyText(text, (sequence) => this.terminal.write(sequence));
      const backup = fix === undefined ? "" : " It is printed again when you quit.";
      const how = ways.length > 0 ? `with ${ways.join(" and ")}` : "if your terminal allows it (OSC 52)";
      this.notify({ text: `✓ Copied ${what} ${how}.${backup}`, good: true });
    });
    this.copying = copied.catch(() => {});
    return copied;
  }

  private async pickNamespace(): Promise<void> {
    this.notify({ text: "Listing namespaces…" });
    const names = await this.session.namespaces().catch(() => []);
    this.guarded(() =>
      this.show(withView({ ...this.screen, notice: undefined }, openNamespaces(names, this.screen.session))),
    );
  }

  /** The fixes that were copied, to be printed once on exit. */
  takeCopiedFixes(): string {
    const fixes = [...this.copiedFixes].slice(-FIXES_PRINTED_ON_EXIT);
    this.copiedFixes.clear();
    return fixes.map(([text, title]) => `# ${title.replace(/\s+/g, " ")}\n${text.replace(/\n$/, "")}\n`).join("");
  }
}
