import { afterEach, expect, test, vi } from "vitest";
import { FieldTable } from "../../../src/systems/argocd/field-table.ts";
import { examine } from "../../support/diagnose.ts";
import { appSet, GO, git, list, matrix } from "./objects.ts";

afterEach(() => vi.restoreAllMocks());

const RUNAWAY = '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}';
const elements = (count) => list(...Array.from({ length: count }, (_, index) => ({ name: `e${index}` })));
const other = { ...appSet(elements(1)), metadata: { name: "other", namespace: "argocd" } };
const named = { ...GO, name: "{{ .name }}" };

test.each([
  ["a set whose names are compared with another's", (sets) => [appSet(sets, { ...named, probe: RUNAWAY }), other]],
  ["a matrix's second child", (sets) => appSet(matrix(sets, git({ files: [{ path: RUNAWAY }] })), named)],
])("more parameter sets do not run a runaway more often in %s", (_, build) => {
  const texts = [];
  const { inputSet } = FieldTable.prototype;
  vi.spyOn(FieldTable.prototype, "inputSet").mockImplementation(function (set) {
    const real = inputSet.call(this, set);
    return { ...real, run: (text, record) => texts.push(text) && real.run(text, record) };
  });
  const runs = (count) => {
    expect(examine(build(elements(count))).roots).toMatchObject([{ code: "template-eval" }]);
    return texts.splice(0).filter((text) => text === RUNAWAY).length;
  };
  const few = runs(5);
  expect(few).toBeGreaterThan(0);
  expect(runs(50)).toBe(few);
});
