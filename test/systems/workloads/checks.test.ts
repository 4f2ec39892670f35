import { expect, it, onTestFinished } from "vitest";
import { CHECKS } from "../../../src/systems/workloads/checks/index.ts";
import { CASES, contentOf } from "../../support/cases.ts";
import { examine } from "../../support/diagnose.ts";

it.each(
  CASES.filter(
    ({ name, side }) => /^(?:pod|seed|gitlab)-/.test(name) && side === "broken" && !name.includes("kustomize"),
  ),
)("the order of the checks changes nothing in $name", (entry) => {
  const { objects, logs } = contentOf(entry);
  const { report } = examine(objects, { logs });
  CHECKS.reverse();
  onTestFinished(() => void CHECKS.reverse());
  expect(examine(objects, { logs }).report).toEqual(report);
});
