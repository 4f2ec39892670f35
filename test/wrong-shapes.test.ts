import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { applyChanges } from "../src/model/apply-change.ts";
import { CASES, contentOf } from "./support/cases.ts";
import { examine } from "./support/diagnose.ts";
import { everyOutput } from "./support/outputs.ts";

/** FUZZ_RUNS=500 runs it longer. */
const RUNS = Number(process.env.FUZZ_RUNS ?? 6);
const WRONG_VALUES = [
  undefined,
  null,
  "",
  "__proto__",
  "{{",
  "$(",
  "/",
  -1,
  1.5,
  true,
  [],
  [null],
  ["x"],
  [[]],
  [{}],
  {},
  { constructor: null },
  "constructor",
];

function pathsIn(value, path = []) {
  if (typeof value !== "object" || value === null) return [path];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [path, ...entries.flatMap(([step, child]) => pathsIn(child, [...path, step]))];
}

const isIdentity = (path) => /^(apiVersion|kind|metadata|metadata,name|)$/.test(path.join());

describe("fields that are absent, null or of the wrong type", () => {
  it.each(CASES.map((entry) => [entry.name, entry]))("break no system in %s", (_, entry) => {
    const { objects, logs } = contentOf(entry);
    const places = objects.flatMap((object, index) =>
      pathsIn(object)
        .filter((path) => !isIdentity(path))
        .map((path) => ({ index, path })),
    );
    const damage = fc.array(fc.tuple(fc.constantFrom(...places), fc.constantFrom(...WRONG_VALUES)), {
      minLength: 2,
      maxLength: 8,
    });
    const property = fc.property(damage, fc.boolean(), (edits, complete) => {
      const damaged = [...objects];
      for (const [{ index, path }, value] of edits) {
        damaged[index] = applyChanges(damaged[index], [
          value === undefined ? { op: "remove", path } : { op: "set", path, value },
        ]);
      }
      const { diagnosis, findings } = examine(damaged, { logs, complete });
      expect(everyOutput(diagnosis).text).not.toMatch(/a bug in kt|\bundefined\b|\[object Object\]/i);
      const ids = findings.map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
      expect(ids).toEqual(expect.arrayContaining(findings.flatMap(({ causedBy }) => causedBy)));
    });
    fc.assert(property, { seed: 3, numRuns: RUNS });
  });
});
