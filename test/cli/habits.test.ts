import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { diagnoseOnce } from "../../src/cli/diagnose-once.ts";
import { choicesIn } from "../../src/cli/doctor-options.ts";
import { openSource } from "../../src/cli/open-source.ts";
import { formatSelector, parseSelector } from "../../src/model/selector.ts";
import { reader, secret } from "../sources/change/manifests.ts";
import { KT, launch, SERVER_PROGRAMS, useApiServer } from "../support/api-server.ts";
import { describeWith } from "../support/programs.ts";
import { openTerminal } from "../support/tmux.ts";

const { bin } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

describe("a selector", () => {
  it("takes kubectl's forms", () => {
    const selector = parseSelector("a=1, b==2,c!=3,d in (x, y),e notin (z),f,!g,app.kubernetes.io/h=");
    expect(formatSelector(selector)).toBe("!g,a=1,app.kubernetes.io/h=,b=2,c notin (3),d in (x,y),e notin (z),f");
  });

  it.each(["", "a=1,", "a b", "a in x", "=1"])("refuses %j", (text) => expect(parseSelector(text)).toBeUndefined());
});

describeWith([...SERVER_PROGRAMS, "tmux", "bash", "zsh", "fish"], "kubectl's habits", () => {
  const server = useApiServer();
  const env = {};
  beforeAll(async () => {
    const labelled = (name, tier) => reader(name, [name], { labels: { tier } });
    await server.add([
      secret({ a: "b" }),
      labelled("web", "front"),
      labelled("api", "back"),
      labelled("worker", "back"),
    ]);
    await server.kubectl(["config", "set-context", "arn:aws:eks:prod"]);
    const folder = join(server.dir, "bin");
    mkdirSync(folder);
    for (const name of Object.keys(bin)) symlinkSync(KT, join(folder, name));
    writeFileSync(join(server.dir, "manifest.yaml"), "");
    Object.assign(env, server.env, { PATH: `${folder}:${process.env.PATH}` });
  });

  async function reported(words, selector) {
    const focus = choicesIn(words.split(" ").filter(Boolean), selector && parseSelector(selector));
    const { findings } = await diagnoseOnce(await openSource({ kubeconfig: server.kubeconfig }), { scope: { focus } });
    return findings
      .map(({ resource }) => resource.name)
      .sort()
      .join(" ");
  }

  it.each([
    ["deploy api", undefined, "api"],
    ["deploy api web", undefined, "api web"],
    ["deploy/api deploy/worker", undefined, "api worker"],
    ["deploy,sts", undefined, "api web worker"],
    ["deploy", "tier=back", "api worker"],
    ["", "tier in (front)", "web"],
    ["", "app=worker", "worker"],
  ])("kt doctor %s, with the selector %s", async (words, selector, names) => {
    expect(await reported(words, selector)).toBe(names);
  });

  it("calls nothing clean that it did not find", async () => {
    await expect(reported("deploy api wbe")).rejects.toThrow("found no Deployment wbe");
    await expect(reported("", "tier=none")).rejects.toThrow("found no object with the labels tier=none");
  });

  it("runs as a plugin of kubectl, and opens the doctor with no command", async () => {
    for (const args of [
      ["doctor", "deploy", "api", "-o=json"],
      ["-n", "shop", "-o", "json", "-l", "app=api"],
    ]) {
      const { code, stdout } = await launch("kubectl", ["kt", ...args], { env }).done;
      expect([code, JSON.parse(stdout).summary.errors]).toEqual([1, 1]);
    }
  });

  it.each([
    ["bash", ["--norc"], "source <(kt completion bash)"],
    ["zsh", ["-f"], "autoload -U compinit; compinit -u -D; source <(kt completion zsh)"],
    ["fish", ["--no-config"], "kt completion fish | source"],
  ])(
    "completes in %s",
    async (shell, flags, setup) => {
      const terminal = openTerminal([shell, ...flags], { env, cwd: server.dir, columns: 200 });
      onTestFinished(() => terminal.close());
      const shows = (text) => terminal.waitFor(text);
      terminal.type(`${setup}; printf '%s-%s\\n' is ready`);
      terminal.press("Enter");
      await shows("is-ready");
      for (const [typed, completed] of [
        ["kt doc", "kt doctor"],
        ["--fail", "--fail-on"],
        ["warn", "warning"],
        ["-n sh", "-n shop"],
        ["deploy/wo", "deploy/worker"],
        ["--context=arn:aws:e", "--context=arn:aws:eks:prod"],
        ["-f mani", "-f manifest.yaml"],
      ]) {
        terminal.type(typed);
        terminal.press("Tab");
        await shows(completed);
      }
    },
    240_000,
  );
});
