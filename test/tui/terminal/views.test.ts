import { describe, expect, it } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { expectWholeFrame, startDoctor } from "./start.ts";

const VIEWS = {
  "secrettemplate/concourse-web": [
    [[], /┌ Problems[\s\S]*✗ key privateKey[\s\S]*Fix · simulated/],
    [["Right"], /▸ *└─?✗ key privateKey[\s\S]*← list/],
    [["Left", "Enter"], /step 3 of 3[\s\S]*\^{11}[\s\S]*┌ Steps/],
    [["Left"], /step 2 of 3/],
    [["i"], /^┌ Input ─+┐$/m],
    [["Escape", "f", "e"], /editing a copy[\s\S]*✗ Fails/],
    [["Tab"], /✓ Renders/],
    [["Enter"], /┌ Fix for[\s\S]*kubectl/],
    [["Escape", "Escape", "y"], /▸┃ +[\w-]+: \$\(/],
    [["g"], /┌ Graph · SecretTemplate[\s\S]*┄[\s\S]*▸· concourse-web/],
    [["f"], /faults only/],
    [["/", "t", "s", "a"], /┌ Search.*\d+ matches[\s\S]*tsa-host-key/],
    [["Escape", "n"], /┌ Namespace[\s\S]*\* all namespaces[\s\S]*concourse/],
    [["Escape", "?"], /┌ Help[\s\S]*Everywhere/],
    [["Escape", "Escape", "Escape", "Escape", "C"], /as Markdown[\s\S]*Copied/],
  ],
  "gitlab/gitlab": [
    [["l"], /┌ Log · gitlab-[\s\S]*✗ .*No such file/],
    [["Escape", "t"], /┌ Files of [\s\S]*▸.*✗ missing/],
    [["Escape", "E"], /┌ Events · Deployment/],
    [["Escape", "w"], /┌ What was checked/],
  ],
};

describeWith(["tmux"], "the views in a terminal", () => {
  describe.each([
    [80, 24],
    [160, 48],
  ])("at %i×%i", (columns, rows) => {
    it.each(Object.keys(VIEWS))("draws each view of %s", async (object) => {
      const terminal = await startDoctor(["--demo", object], { columns, rows });
      for (const [keys, wanted] of VIEWS[object]) {
        if (keys.length > 0) terminal.press(...keys);
        expectWholeFrame(await terminal.waitFor(wanted), columns, rows);
      }
    });
  });

  it("shows each of the demo's causes on selection, and copies its fix with one key", async () => {
    const terminal = await startDoctor(["--demo"], { columns: 80, rows: 24 });
    for (const [words, cause, fix] of [
      ["ApplicationSet error", /postgresUsername\}(?!\})/, "postgresUsername}}"],
      ["SecretTemplate tsa", /no key privateKey/, "data.ssh-privatekey"],
      ["EventTrigger", /JSON encoding/, "`-control-plane`"],
      ["Ingress", /prod-client-ca/, "+++ b/"],
      ["GitLab", /ldap/, "gitlab-ldap-bind-secret"],
    ]) {
      terminal.type(`/\u0015${words}\r`);
      expect(await terminal.waitFor(new RegExp(`/ ${words}\\n.*q quit`))).toMatch(cause);
      terminal.press("c");
      await terminal.waitFor("Copied");
      expect(terminal.clipboard()).toContain(fix);
    }
  });

  it("selects with a click, and gives the mouse back on m", async () => {
    const terminal = await startDoctor(["--demo"]);
    const hasMouse = () => terminal.tmux("display-message", "-p", "#{mouse_any_flag}").trim() === "1";
    terminal.type("\u001b[<0;10;5M\u001b[<0;10;5m");
    await terminal.waitFor(/─ 2 of \d+ ┐/);
    expect(hasMouse()).toBe(true);
    terminal.press("m");
    await terminal.waitFor("The mouse is released");
    expect(hasMouse()).toBe(false);
  });

  it("takes keys that arrive joined or pasted", async () => {
    const terminal = await startDoctor(["--demo"]);
    terminal.type("jjjk");
    await terminal.waitFor(/─ 3 of \d+ ┐/);
    terminal.paste("jj");
    await terminal.waitFor(/─ 5 of \d+ ┐/);
    terminal.type(":field host");
    terminal.paste("-key");
    terminal.type("\r");
    await terminal.waitFor(/host-key ─+ step 3 of 3/);
  });

  it("follows a resize, also through a size that is too small", async () => {
    const terminal = await startDoctor(["--demo"], { columns: 160, rows: 48 });
    terminal.resize(30, 8);
    await terminal.waitFor("needs 40×14");
    for (const [columns, rows] of [
      [80, 24],
      [130, 35],
    ]) {
      terminal.resize(columns, rows);
      expectWholeFrame(await terminal.waitFor(new RegExp(`^└.{${columns - 2}}┘\\n.*q quit\\n$`, "m")), columns, rows);
    }
  });

  it.each([
    [{ CI: "true" }, true],
    [{ NO_COLOR: "1" }, false],
  ])("draws with %j", async (env, coloured) => {
    const terminal = await startDoctor(["--demo"], { env });
    terminal.press("Enter");
    await terminal.waitFor(/step \d+ of/);
    expect(/\[(?:\d+;)*[349][0-8][;m]/.test(terminal.styledText())).toBe(coloured);
  });
});
