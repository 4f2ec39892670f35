import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { KT } from "../../support/tmux.ts";
import { SETTLED, scratchFolder, startDoctor, terminalFor } from "./start.ts";

describeWith(["tmux", "bash"], "leaving the UI", () => {
  it.each([
    ["q", 1],
    ["C-c", 1],
    ["SIGTERM", 143],
    ["SIGHUP", 129],
    ["SIGINT", 130],
  ])("restores the terminal and prints the copied fix on %s", async (way, code) => {
    const terminal = await startDoctor(["--demo"]);
    terminal.press("c");
    await terminal.waitFor("Copied");
    if (way.startsWith("SIG")) process.kill(terminal.pid(), way);
    else terminal.press(way);
    expect(await terminal.exitCode()).toBe(code);
    await terminal.waitFor(() => terminal.printed().includes(terminal.clipboard().trim()));
    expect(terminal.isRestored()).toBe(true);
  });

  it("restores the terminal before an exception is reported", async () => {
    const folder = scratchFolder({ "throw.cjs": 'process.on("SIGUSR2", () => { throw new Error("planted") })' });
    const terminal = await startDoctor(["--demo"], { env: { NODE_OPTIONS: `--require ${join(folder, "throw.cjs")}` } });
    process.kill(terminal.pid(), "SIGUSR2");
    expect(await terminal.exitCode()).toBe(2);
    await terminal.waitFor("planted");
    expect(terminal.isRestored()).toBe(true);
  });

  it("leaves with the reason when nothing can be read", async () => {
    const terminal = terminalFor([...KT, "doctor", "-f", scratchFolder()]);
    expect(await terminal.exitCode()).toBe(2);
    await terminal.waitFor(/^kt: /m);
    expect(terminal.isRestored()).toBe(true);
  });

  it.each([
    ["error", 2],
    ["never", 0],
  ])("leaves while loading, under --fail-on %s, with exit code %i", async (threshold, code) => {
    const mute = createServer(() => {});
    await once(mute.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void mute.close().closeAllConnections());
    const config = JSON.stringify({
      clusters: [{ name: "a", cluster: { server: `http://127.0.0.1:${mute.address().port}` } }],
      contexts: [{ name: "a", context: { cluster: "a" } }],
      "current-context": "a",
    });
    const env = { KUBECONFIG: join(scratchFolder({ config }), "config") };
    const terminal = terminalFor([...KT, "doctor", "--fail-on", threshold], { env });
    await terminal.waitFor("reading");
    terminal.press("q");
    expect(await terminal.exitCode()).toBe(code);
  });

  it("gives the shell back on Ctrl-Z, and returns at the new size on fg", async () => {
    const terminal = terminalFor(["bash", "--norc", "--noprofile"], {
      columns: 100,
      rows: 30,
      env: { HISTFILE: "/dev/null" },
    });
    terminal.type(`${KT.map((word) => `'${word}'`).join(" ")} doctor --demo\r`);
    await terminal.waitFor(SETTLED);
    terminal.press("C-z");
    await terminal.waitFor("Stopped");
    terminal.resize(90, 26);
    terminal.type("echo $((6 * 7))x\r");
    await terminal.waitFor("42x");
    terminal.type("fg\r");
    await terminal.waitFor(/^└.{88}┘\n.*q quit\n$/m);
    terminal.press("?");
    await terminal.waitFor("┌ Help");
  });
});
