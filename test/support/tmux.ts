import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** The command that starts the built program. */
export const KT = [process.execPath, fileURLToPath(new URL("../../dist/kt.js", import.meta.url))];

// The pane outlives the program, so that a test can see what it left behind.
const WRAPPER = `
folder=$1; shift
stty -g > "$folder/modes-before"
sh -c 'echo $$ > "$0/pid"; exec "$@"' "$folder" "$@"
code=$?
stty -g > "$folder/modes-after"
echo $code > "$folder/code.tmp"; mv "$folder/code.tmp" "$folder/code"
exec cat
`;

/**
 * Runs a command in a real terminal, on a tmux server of its own. Call `close()` when done.
 * Unless `env` says otherwise there is no kubeconfig, and copies go to tmux's buffer, not to the desktop's clipboard.
 */
export function openTerminal(command, { columns = 120, rows = 40, env = {}, cwd = process.cwd() } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kt-tmux-"));
  const read = (name) => readFileSync(join(folder, name), "utf8").trim();
  const { TMUX, NO_COLOR, ...inherited } = process.env;
  const tmux = (args, input) =>
    execFileSync("tmux", ["-u", "-S", join(folder, "socket"), "-f", join(folder, "config"), ...args], {
      encoding: "utf8",
      env: inherited,
      input,
    });
  const variables = { KUBECONFIG: join(folder, "no-kubeconfig"), SSH_CONNECTION: "test", ...env };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  writeFileSync(join(folder, "config"), "set -g status off\nset -s escape-time 0\n");
  writeFileSync(join(folder, "wrapper"), WRAPPER);
  const size = ["-x", String(columns), "-y", String(rows)];
  tmux([
    "new-session",
    "-d",
    ...size,
    "-c",
    cwd,
    "env",
    ...assignments,
    "sh",
    join(folder, "wrapper"),
    folder,
    ...command,
  ]);

  const terminal = {
    /** Any tmux command, on this server. */
    tmux: (...args) => tmux(args),
    /** Keys by their tmux names: `j`, `Enter`, `Escape`, `Down`, `C-c`. */
    press: (...keys) => void tmux(["send-keys", ...keys]),
    /** Sends the text in one piece, as very fast typing does. */
    type: (text) => void tmux(["send-keys", "-l", "--", text]),
    paste(text) {
      tmux(["load-buffer", "-b", "pasted", "-"], text);
      tmux(["paste-buffer", "-d", "-p", "-b", "pasted"]);
    },
    resize: (width, height) => void tmux(["resize-window", "-x", String(width), "-y", String(height)]),
    text: () => tmux(["capture-pane", "-p"]),
    /** The screen with its colour sequences. */
    styledText: () => tmux(["capture-pane", "-p", "-e"]),
    /** All that was printed outside the alternate screen, with wrapped lines joined. */
    printed: () => tmux(["capture-pane", "-p", "-J", "-S", "-"]),
    clipboard: () => (tmux(["list-buffers"]) === "" ? "" : tmux(["show-buffer"])),
    pid: () => Number(read("pid")),

    /** Waits until the screen holds the text, matches the pattern or satisfies the function, and returns it. */
    async waitFor(wanted, { timeout = 60_000, interval = 40 } = {}) {
      const matches = (screen) => {
        if (typeof wanted === "function") return wanted(screen);
        return typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen);
      };
      const deadline = Date.now() + timeout;
      for (;;) {
        const screen = terminal.text();
        if (matches(screen)) {
          // The match may have caught a frame that was half drawn.
          await sleep(interval);
          const later = terminal.text();
          return matches(later) ? later : screen;
        }
        if (Date.now() > deadline) throw new Error(`The screen never showed ${wanted}:\n${screen}`);
        await sleep(interval);
      }
    },

    async exitCode() {
      await terminal.waitFor(() => existsSync(join(folder, "code")));
      return Number(read("code"));
    },

    /** After the exit: whether the main screen, the cursor, line wrapping and the line modes are as they were. */
    isRestored() {
      const flags = tmux(["display-message", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}"]).trim();
      return flags === "0 1 1" && read("modes-before") === read("modes-after");
    },

    close() {
      tmux(["kill-server"]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return terminal;
}
