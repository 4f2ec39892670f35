import { describe, expect, it } from "vitest";
import { launch } from "./support/api-server.ts";
import { ALL_CASES } from "./support/cases.ts";
import { describeWith, isInstalled } from "./support/programs.ts";

/** The runner checks the root causes, applies each simulated diff with git, and wants silence from the repaired side. */
function suite(cases) {
  it.concurrent.each(cases.map(({ name, folder }) => [name, folder]))("%s", async (_, folder) => {
    const fixes = isInstalled("git") ? ["--fixes"] : [];
    const { stdout } = await launch(process.execPath, ["test/tools/run-cases.mjs", ...fixes, folder]).done;
    expect(stdout).toMatch(/^(?:simulated diffs .*\n)?cases: 1 passed, 0 failed\n$/);
  });
}

describe("cases", () => suite(ALL_CASES.filter(({ needsKustomize }) => !needsKustomize)));
describeWith(["kustomize"], "cases that are built", () =>
  suite(ALL_CASES.filter(({ needsKustomize }) => needsKustomize)),
);
