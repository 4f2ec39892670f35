import { expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith } from "../../support/programs.ts";
import { SETTLED, startDoctor } from "./start.ts";

describeWith([...SERVER_PROGRAMS, "tmux"], "the UI on a real API server", () => {
  const server = useApiServer();
  const start = async (...args) => {
    await server.loadCase("seed-secretgen-wrong-keys");
    const terminal = await startDoctor(args, { env: server.env });
    await terminal.waitFor("watching");
    return terminal;
  };

  it("leads from three wrong keys to a healthy screen, and only reads", async () => {
    const terminal = await start();
    for (const [before, after] of [
      ["3 problems", "2 problems"],
      ["2 problems", "1 problem"],
      ["1 problem", "no problems"],
    ]) {
      expect(terminal.text().split("\n")[0]).toContain(before);
      terminal.press("Enter");
      await terminal.waitFor(/step 3 of 3[\s\S]*\^\^\^/);
      terminal.press("c");
      await terminal.waitFor("Copied the command");
      await server.shell(terminal.clipboard());
      await terminal.waitFor((screen) => screen.split("\n")[0].includes(after) && screen.includes("✓ Resolved"));
      terminal.press("Escape");
      await terminal.waitFor(/┌ (?:Problems|What was checked)/);
    }
    expect(terminal.text()).toContain("No problems");
    terminal.press("q");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.printed().match(/^kubectl /gm)).toHaveLength(3);
    expect((await server.doctor()).report.summary.errors).toBe(0);
    expect([...new Set(server.audit().map(({ verb }) => verb))].filter((verb) => verb !== "get").sort()).toEqual([
      "list",
      "watch",
    ]);
  });

  it("repairs all three with one copied command", async () => {
    const terminal = await start("secrettemplate/concourse-web", "-n", "concourse");
    terminal.press("a");
    await terminal.waitFor("Copied");
    await server.shell(terminal.clipboard());
    await terminal.waitFor(/^.*no problems/);
  });

  it("switches namespace, and context", async () => {
    const terminal = await start();
    terminal.press("n");
    await terminal.waitFor("┌ Namespace");
    terminal.type("concourse\r");
    await terminal.waitFor(/^.*local · concourse · watching +3 problems/);
    terminal.press("K", "Enter");
    expect(await terminal.waitFor(/^.*all namespaces · watching/)).toMatch(SETTLED);
  });
});
