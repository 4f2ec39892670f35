// Runs the examples of the manual. `npx vitest run test/docs --update` writes their output into the pages.
//
//   a block whose first line is `# NAME.EXT`   is a file from there on, beside a copy of examples/
//   a `console` block                          holds `$ commands`, each followed by its output
//   a last line `…` in an output               says that the report is cut after the title of its first fix
import { execSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import wrapAnsi from "wrap-ansi";
import { ktInProcess } from "../support/in-process.ts";
import { describeWith } from "../support/programs.ts";
import { enterTree, writeTree } from "../support/tree.ts";
import { FENCE, PAGES } from "./pages.ts";

const EXAMPLES = resolve("examples");
const WIDTH = 120;
const SHELL_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_COMMITTER_NAME: "test",
  EMAIL: "test@example.com",
};

beforeAll(() => {
  // The demo's incidents are dated from the clock.
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-03-01T10:00:00Z") });
  // An example must never reach the cluster of whoever runs the tests.
  vi.stubEnv("KUBECONFIG", devNull);
  vi.stubEnv("KUBERNETES_SERVICE_HOST", undefined);
});
afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const argumentsOf = (command: string): string[] =>
  [...command.matchAll(/'([^']*)'|\S+/g)].slice(1).map(([word, quoted]) => quoted ?? word);

async function outputOf(command: string): Promise<string> {
  if (!command.startsWith("kt ")) return execSync(command, { encoding: "utf8", env: SHELL_ENV });
  const { stdout, stderr } = await ktInProcess(argumentsOf(command));
  // Otherwise `--update` would accept an example that has lost its finding.
  if (command.startsWith("kt doctor ")) expect(stdout).toMatch(/^(error|warning)\[/);
  return stderr + stdout;
}

/** A page must not scroll sideways, so a long sentence is wrapped and a long command is cut. */
function fitted(line: string): string[] {
  if (line.length <= WIDTH) return [line];
  if (/^ +(kubectl|helm) /.test(line)) return [`${line.slice(0, WIDTH - 1)}…`];
  const indent = /^ */.exec(line)[0];
  return wrapAnsi(line, WIDTH - indent.length)
    .split("\n")
    .map((piece) => indent + piece);
}

async function replayed(session: string): Promise<string> {
  const lines: string[] = [];
  for (const step of session.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = step.trimEnd().split("\n");
    const output = (await outputOf(command)).split("\n").slice(0, -1).flatMap(fitted);
    const firstFix = output.findIndex((line) => line.startsWith("  fix ("));
    const isCut = shown.at(-1) === "…" && firstFix >= 0;
    lines.push(`$ ${command}`, ...(isCut ? [...output.slice(0, firstFix + 1), "…"] : output));
  }
  return `${lines.join("\n")}\n`;
}

for (const page of PAGES) {
  const [path, text] = [resolve(page), readFileSync(page, "utf8")];
  if (!text.includes("```console\n")) continue;
  const programs = [/^\$ git /m.test(text) && "git", /^\$ kt .*-k /m.test(text) && "kustomize"].filter(Boolean);

  describeWith(programs, page, () => {
    it("shows what its commands print", async () => {
      enterTree({});
      if (text.includes("examples/")) cpSync(EXAMPLES, "examples", { recursive: true });
      const blocks: string[] = [];
      for (const [block, language, body] of text.matchAll(FENCE)) {
        const file = /^# ([\w./-]+\.\w+)\n/.exec(body)?.[1];
        if (file) writeTree({ [file]: body });
        blocks.push(language === "console" ? `\`\`\`console\n${await replayed(body)}\`\`\`` : block);
      }
      await expect(text.replace(FENCE, () => blocks.shift())).toMatchFileSnapshot(path);
    });
  });
}

describe("a command of the README", () => {
  const commands = [...readFileSync("README.md", "utf8").matchAll(FENCE)]
    .filter(([, language]) => language === "sh")
    .flatMap(([, , body]) => body.trimEnd().split("\n"))
    .flatMap((line) => line.replace(/ +#.*/, "").split(" && "));

  it.each(commands.filter((command) => command.startsWith("kt ")))("%s finds what it names", async (command) => {
    const { stdout, stderr } = await ktInProcess(argumentsOf(command));
    expect(stderr).toBe("");
    expect(stdout).toMatch(/✗|^error\[|"severity": "error"/m);
  });

  it("otherwise installs the package or runs one of its scripts", () => {
    const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
    const known = [
      "npm ci",
      "npm install --global .",
      "npm test",
      ...Object.keys(scripts).map((name) => `npm run ${name}`),
    ];
    expect(commands.filter((command) => !command.startsWith("kt ") && !known.includes(command))).toEqual([]);
  });
});
