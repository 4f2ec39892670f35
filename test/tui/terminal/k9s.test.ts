import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith } from "../../support/programs.ts";
import { KT } from "../../support/tmux.ts";
import { scratchFolder, terminalFor } from "./start.ts";

const [, PLUGIN] = /```yaml\n(.*?)```/s.exec(readFileSync("docs/k9s.md", "utf8"));

describeWith([...SERVER_PROGRAMS, "tmux", "k9s"], "the plugin of docs/k9s.md", () => {
  const server = useApiServer();
  beforeAll(() => server.loadCase("pod-env-key-renamed"));

  async function openK9s(view, row) {
    const home = scratchFolder({
      "plugins.yaml": PLUGIN,
      "config.yaml": "k9s: {skipLatestRevCheck: true}\n",
      kt: `#!/bin/sh\nexec ${KT.map((word) => `'${word}'`).join(" ")} "$@"\n`,
    });
    chmodSync(join(home, "kt"), 0o755);
    const env = { ...server.env, K9S_CONFIG_DIR: home, PATH: home + delimiter + process.env.PATH };
    const terminal = terminalFor(["k9s", "--all-namespaces", "--command", view, "--readonly", "--splashless"], { env });
    await terminal.waitFor(row);
    return terminal;
  }

  async function askDoctor(terminal, view) {
    terminal.press("Y");
    await terminal.waitFor(/watching +1 problem/);
    terminal.press("q");
    await terminal.waitFor(view);
  }

  it("opens a pod, and the pod of a container", async () => {
    const terminal = await openK9s("pods", /pods\(all\)\[[1-9]/i);
    await askDoctor(terminal, /pods\(all\)/i);
    terminal.press("Enter");
    await terminal.waitFor(/containers\(.*\)\[[1-9]/i);
    await askDoctor(terminal, /containers\(/i);
  });

  it("opens a row of the workloads view", async () => {
    const terminal = await openK9s("workloads", "apps/v1/deployments");
    await askDoctor(terminal, /workloads\(/i);
  });
});
