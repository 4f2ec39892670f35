import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { copyText } from "../../src/tui/clipboard.ts";

const TEXT = "kubectl patch 'é設' $HOME\n";

/** Copies on a machine that has only these programs, each of which stores its input and then runs its script. */
async function copyWith(programs, env, platform = "linux") {
  const folder = mkdtempSync(join(tmpdir(), "kt-clipboard-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(folder, name), `#!/bin/sh\n/bin/cat > "$0.input"\n${script}\n`, { mode: 0o755 });
  const sequences = [];
  const ways = await copyText(TEXT, (sequence) => sequences.push(sequence), { ...env, PATH: folder }, platform);
  return { ways, sequences, input: (name, encoding = "utf8") => readFileSync(join(folder, `${name}.input`), encoding) };
}

it.each([
  ["pbcopy", {}, "darwin", "utf8"],
  ["wl-copy", { WAYLAND_DISPLAY: "wayland-0" }, "linux", "utf8"],
  ["xclip", { DISPLAY: ":0" }, "linux", "utf8"],
  ["xsel", { DISPLAY: ":0" }, "linux", "utf8"],
  ["clip.exe", { WSL_DISTRO_NAME: "Debian" }, "linux", "utf16le"],
])("copies with %s", async (name, env, platform, encoding) => {
  const { ways, sequences, input } = await copyWith({ [name]: "" }, env, platform);
  expect([ways, sequences, input(name, encoding)]).toEqual([[name], [], TEXT]);
});

it("asks the terminal over SSH, where the desktop's clipboard is the wrong one", async () => {
  const { ways, sequences } = await copyWith({ pbcopy: "" }, { SSH_TTY: "/dev/pts/1" }, "darwin");
  expect([ways, sequences]).toEqual([[], [`\u001b]52;c;${Buffer.from(TEXT).toString("base64")}\u0007`]]);
});

it("goes on to the next way when one fails", async () => {
  const { ways } = await copyWith({ "wl-copy": "exit 1", xclip: "" }, { WAYLAND_DISPLAY: "wayland-0", DISPLAY: ":0" });
  expect(ways).toEqual(["xclip"]);
});

it("copies to a tmux that is too old for -w", async () => {
  const { ways, input } = await copyWith({ tmux: '[ "$2" != -w ]' }, { TMUX: "set" });
  expect([ways, input("tmux")]).toEqual([["tmux"], TEXT]);
});
