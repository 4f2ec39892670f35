import { expect, test } from "vitest";
import { functionSet } from "../../../src/languages/gotemplate/index.ts";
import { describeWith } from "../../support/programs.ts";
import { compareWithGo, hasSprig, runOracle } from "./support/compare.ts";

const SPRIG = "golang-github-masterminds-sprig-dev";
/** The first run compiles the oracle. */
const TIMEOUT = 300_000;

// Sprig is no program, so naming it counts as missing exactly when its folder is.
describeWith(hasSprig ? ["go"] : ["go", SPRIG], "real Go", () => {
  test("agrees on generated templates, in its own words", { timeout: TIMEOUT }, () => {
    const { disagreements, otherWording, failures } = compareWithGo(1000, 7);
    expect(disagreements).toEqual([]);
    expect(otherWording).toEqual([]);
    expect(failures).toBeGreaterThan(200);
    expect(failures).toBeLessThan(700);
  });

  test("has no Sprig function that is missing here", { timeout: TIMEOUT }, () => {
    const ours = functionSet().names();
    const theirs = runOracle(["-funcs"]);
    expect(theirs.length).toBeGreaterThan(200);
    expect(theirs.filter((name) => !ours.includes(name))).toEqual([]);
  });
});
