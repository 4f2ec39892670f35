import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { BUG_PREFIX } from "../src/model/user-error.ts";
import { ALL_CASES, argumentsOf } from "./support/cases.ts";
import { ktInProcess } from "./support/in-process.ts";
import { describeWith, isInstalled } from "./support/programs.ts";
import { enterTree } from "./support/tree.ts";

/** The errors and warnings of one side of a case. */
async function problemsOf(entry, side, flags = ["--complete"]) {
  const input = [entry.input === "kustomize" ? "-k" : "-f", side, ...argumentsOf({ ...entry, side })];
  const { code, stdout, stderr } = await ktInProcess(["doctor", ...input, ...flags, "-o", "json"], {
    cwd: entry.folder,
  });
  const { findings } = JSON.parse(stdout);
  expect(code).toBe(findings.some(({ severity }) => severity === "error") ? 1 : 0);
  const secrets = (entry.secrets ?? []).flatMap((secret) => [secret, Buffer.from(secret).toString("base64")]);
  for (const text of [...secrets, BUG_PREFIX]) expect(stdout + stderr).not.toContain(text);
  return findings.filter(({ severity }) => severity !== "info");
}

/** An expectation names the file to edit, or else the object. */
function isSameFault({ code, file, resource }, finding) {
  const { kind, namespace, name } = finding.resource;
  const isThere = file
    ? [file].flat().some((path) => finding.location?.file.endsWith(`/${path}`))
    : [resource].flat().includes([kind, namespace, name].filter(Boolean).join("/"));
  return isThere && [code].flat().includes(finding.code);
}

function matches(expected, finding) {
  const { line, mentions = [] } = expected;
  return (
    isSameFault(expected, finding) &&
    (line === undefined || Math.abs(finding.location.line - line) <= 1) &&
    mentions.every((text) => JSON.stringify(finding).includes(JSON.stringify(text).slice(1, -1)))
  );
}

async function expectDiffMends(entry, { id, fixes }) {
  const fix = fixes.find(({ status, diff }) => status === "simulated" && diff);
  if (!fix) return;
  const folder = enterTree({});
  cpSync(entry.folder, folder, { recursive: true });
  execFileSync("git", ["apply"], { cwd: folder, input: fix.diff });
  const after = await problemsOf({ ...entry, folder }, "broken");
  expect(after, fix.title).not.toContainEqual(expect.objectContaining({ id }));
}

function suite(cases) {
  it.each(cases.map((entry) => [entry.name, entry]))("%s", async (_, entry) => {
    if (entry.expect.length > 0) {
      const roots = (await problemsOf(entry, "broken")).filter(({ causedBy }) => causedBy.length === 0);
      const missed = entry.expect.filter((expected) => !roots.some((root) => matches(expected, root)));
      const unexpected = roots.filter(
        (root) => root.severity === "error" && !entry.expect.some((expected) => isSameFault(expected, root)),
      );
      expect({ missed, unexpected }, roots.map(({ message }) => message).join("\n")).toEqual({
        missed: [],
        unexpected: [],
      });
      if (isInstalled("git")) for (const root of roots) await expectDiffMends(entry, root);
    }
    expect(await problemsOf(entry, "fixed")).toEqual([]);
    expect(await problemsOf(entry, "fixed", [])).toEqual([]);
  });
}

describe("cases", () => suite(ALL_CASES.filter(({ needsKustomize }) => !needsKustomize)));
describeWith(["kustomize"], "cases that are built", () =>
  suite(ALL_CASES.filter(({ needsKustomize }) => needsKustomize)),
);
