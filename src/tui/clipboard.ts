import { spawn } from "node:child_process";

interface Copier {
  readonly name: string;
  readonly command: readonly [string, ...string[]];
  readonly encoding?: BufferEncoding;
}

const PATIENCE_MILLISECONDS = 3000;

/** Over SSH, a desktop's own clipboard is on the wrong machine, unless its display is forwarded. */
function desktopCopiers(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): Copier[] {
  const local = !env.SSH_CONNECTION && !env.SSH_TTY;
  const forwarded = /^localhost:/.test(env.DISPLAY ?? "");
  const x11 = Boolean(env.DISPLAY) && (local || forwarded);
  const windows = platform === "win32" || Boolean(env.WSL_DISTRO_NAME);
  const copiers: [boolean, Copier][] = [
    [local && platform === "darwin", { name: "pbcopy", command: ["pbcopy"] }],
    [local && windows, { name: "clip.exe", command: ["clip.exe"], encoding: "utf16le" }],
    [local && Boolean(env.WAYLAND_DISPLAY), { name: "wl-copy", command: ["wl-copy"] }],
    [x11, { name: "xclip", command: ["xclip", "-selection", "clipboard"] }],
    [x11, { name: "xsel", command: ["xsel", "--clipboard", "--input"] }],
  ];
  return copiers.filter(([usable]) => usable).map(([, copier]) => copier);
}

function pipeTo([program, ...args]: Copier["command"], data: Buffer, env: NodeJS.ProcessEnv): Promise<boolean> {
  return new Promise((resolve) => {
    // xclip and wl-copy leave a child behind to serve the text, so their output must not be waited for.
    const child = spawn(program, args, { env, stdio: ["pipe", "ignore", "ignore"] });
    const timer = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MILLISECONDS);
    const settle = (copied: boolean): void => {
      clearTimeout(timer);
      resolve(copied);
    };
    child.on("error", () => settle(false)).on("exit", (code) => settle(code === 0));
    child.stdin.on("error", () => {}).end(data);
  });
}

/**
 * Copies by every way that is known to work here, and returns their names. With none, it asks the terminal through
 * OSC 52, which gives no answer: the list is then empty.
 */
export async function copyText(
  text: string,
  writeToTerminal: (sequence: string) => void,
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): Promise<string[]> {
  const ways: string[] = [];
  const data = Buffer.from(text);
  // tmux ignores OSC 52 from a pane by default. With -w it passes the text on itself; before 3.2 it has no -w.
  for (const flags of env.TMUX ? [["-w"], []] : []) {
    if (ways.length === 0 && (await pipeTo(["tmux", "load-buffer", ...flags, "-"], data, env))) ways.push("tmux");
  }
  for (const { name, command, encoding } of desktopCopiers(env, platform)) {
    if (await pipeTo(command, encoding ? Buffer.from(text, encoding) : data, env)) return [name, ...ways];
  }
  if (ways.length === 0) writeToTerminal(`\u001b]52;c;${data.toString("base64")}\u0007`);
  return ways;
}
