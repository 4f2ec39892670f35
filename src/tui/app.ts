import { printable } from "../model/gate.ts";
import { messageOf } from "../model/user-error.ts";
import type { LiveSession } from "../sources/session-state.ts";
import { copyText } from "./clipboard.ts";
import { drawScreen } from "./draw.ts";
import type { Row } from "./frame.ts";
import type { Input } from "./keys/decode.ts";
import { type Notice, openScreen, type Screen, topView, withInputs, withSession, withView } from "./screen.ts";
import { Terminal } from "./terminal.ts";
import type { Copy, Effect } from "./view.ts";
import { openNamespaces } from "./views/places.ts";

const FIXES_PRINTED_ON_EXIT = 10;

/** Joins the screen's state to the session, the terminal and the clipboard. It draws only when something happens. */
export class App {
  private readonly terminal = new Terminal({
    input: (inputs) => this.guarded(() => this.receive(inputs)),
    invalidated: () => this.guarded(() => this.show({ ...this.screen, size: this.terminal.size })),
    ending: () => this.printCopiedFixes(),
  });
  private screen: Screen;
  /** Titles by the text that was copied. */
  private readonly copiedFixes = new Map<string, string>();
  private copying: Promise<void> = Promise.resolve();
  private scheduled: NodeJS.Immediate | undefined;
  private finish: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly session: LiveSession,
    private readonly render: (rows: readonly Row[]) => string[],
  ) {
    this.screen = openScreen(session.state, this.terminal.size);
  }

  /** Settles when the user leaves or the session fails. */
  async run(): Promise<void> {
    if (this.session.state.phase === "failed") return;
    const unsubscribe = this.session.subscribe(() => this.schedule());
    try {
      await new Promise<void>((resolve, reject) => {
        this.finish = { resolve, reject };
        this.terminal.open();
      });
      await this.copying;
    } finally {
      this.finish = undefined;
      clearImmediate(this.scheduled);
      unsubscribe();
      this.terminal.close();
      this.printCopiedFixes();
    }
  }

  private guarded(action: () => void): void {
    try {
      if (this.finish) action();
    } catch (error) {
      this.finish?.reject(error);
    }
  }

  private show(screen: Screen): void {
    this.screen = screen;
    this.terminal.show(this.render(drawScreen(screen)));
    if (topView(screen).type.work) this.schedule();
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
        else if (view.type.work?.(view.state)) this.show(this.screen);
      });
    });
  }

  private receive(inputs: readonly Input[]): void {
    const { screen, effects } = withInputs(this.screen, inputs);
    this.show(screen);
    for (const effect of effects)
      this.perform(effect).catch((error) => this.notify({ text: printable(messageOf(error)) }));
  }

  private notify(notice: Notice | undefined): void {
    this.guarded(() => this.show({ ...this.screen, notice }));
  }

  private async perform(effect: Effect): Promise<void> {
    switch (effect.type) {
      case "quit":
        return this.finish?.resolve();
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
          process.stdout.write(`Switching to ${printable(effect.context)}…\n`);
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
      const ways = await copyText(text, (sequence) => process.stdout.write(sequence));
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

  private printCopiedFixes(): void {
    for (const [text, title] of [...this.copiedFixes].slice(-FIXES_PRINTED_ON_EXIT))
      process.stdout.write(`# ${title.replace(/\s+/g, " ")}\n${text}${text.endsWith("\n") ? "" : "\n"}`);
    this.copiedFixes.clear();
  }
}
