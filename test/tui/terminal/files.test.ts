import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { expectWholeFrame, scratchFolder, startDoctor } from "./start.ts";

const TRICKS = "\u001b]2;new title\u0007\u001b[2J\u001b[?1049l\u009b31m";

function crashingPod(name) {
  const state = { waiting: { reason: "CrashLoopBackOff", message: `back-off ${TRICKS}` } };
  const status = { name: "app", restartCount: 3, ready: false, state, lastState: { terminated: { exitCode: 1 } } };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "shop", annotations: { [`note${TRICKS}`]: `設定 👩‍💻 ${TRICKS}` } },
    spec: { containers: [{ name: "app", image: "example/app" }] },
    status: { phase: "Running", containerStatuses: [status] },
  };
}

const MANIFESTS = `apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { colour: red }
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: example/app
      env:
        - name: COLOUR
          valueFrom:
            configMapKeyRef: { name: settings, key: color }
`;

describeWith(["tmux", "git"], "the UI on files", () => {
  it("keeps its frame around wide characters, and passes on no escape sequence from names or logs", async () => {
    const items = [crashingPod("web"), crashingPod(`${"設定".repeat(40)}${TRICKS}`)];
    const folder = scratchFolder({ "pods.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
    mkdirSync(join(folder, "logs/shop/web"), { recursive: true });
    writeFileSync(join(folder, "logs/shop/web/app.log"), `before${TRICKS}after\n${"起動に失敗\t".repeat(30)}\n`);
    const terminal = await startDoctor(["-f", folder], { columns: 80, rows: 24 });
    const steps = [
      [["Home"], "設定設定"],
      [["g"], "┌ Graph"],
      [[":", ..."shop/web", "Enter", "y"], /note: "?設定/],
      [["l"], /beforeafter[\s\S]*起動に失敗/],
    ];
    for (const [keys, wanted] of steps) {
      terminal.press(...keys);
      const screen = await terminal.waitFor(wanted);
      expectWholeFrame(screen.replace(/^.*👩.*$/m, `│${" ".repeat(78)}│`), 80, 24);
    }
    expect(terminal.tmux("display-message", "-p", "#{alternate_on} #{pane_title}")).toMatch(/^1 (?!new title)/);
  });

  it("copies a diff that git applies, and shows the problem as resolved", async () => {
    const cwd = scratchFolder({ "web.yaml": MANIFESTS });
    const terminal = await startDoctor(["-f", "."], { cwd });
    await terminal.waitFor(/watching +1 problem/);
    terminal.press("c");
    await terminal.waitFor("Copied the diff");
    execFileSync("git", ["apply"], { cwd, input: terminal.clipboard() });
    await terminal.waitFor(/no problems[\s\S]*✓ Resolved/);
  });

  it("draws nothing while idle", async () => {
    const cwd = scratchFolder({ "web.yaml": MANIFESTS });
    const output = join(scratchFolder({ output: "" }), "output");
    const terminal = await startDoctor(["-f", "."], { cwd });
    await terminal.waitFor(/watching +1 problem[\s\S]*q quit/);
    terminal.tmux("pipe-pane", `cat > '${output}'`);
    await sleep(1500);
    expect(readFileSync(output, "utf8")).toBe("");
    terminal.press("?");
    await terminal.waitFor(() => readFileSync(output, "utf8").includes("Help"));
  });
});
