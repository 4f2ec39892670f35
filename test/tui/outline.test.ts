import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { outline, outlineText, rowOfField } from "../../src/tui/outline.ts";

it("writes YAML that reads back as the value", () => {
  const leaf = fc.constantFrom("a", "yes", "1", "a: b", "", "two\nlines", "ends\n", 1, true, null);
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(fc.constantFrom("a", "b.c", "on", "d e"), tie("value"), { minKeys: 1, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 4 }, leaf, fc.array(tie("value"), { maxLength: 3 }), tie("map")),
  }));
  fc.assert(
    fc.property(map, (value) => {
      expect(parse(`${outlineText(outline(value))}\n`, { version: "1.1" })).toEqual(value);
    }),
    { seed: 7, numRuns: 60 },
  );
});

it("finds a field's row, or its nearest ancestor's", () => {
  const rows = outline({ spec: { items: [{ name: "a" }, { name: "b", key: "c" }] } });
  expect(rowOfField(rows, ["spec", "items", 1, "key"])).toBe(4);
  expect(rowOfField(rows, ["spec", "items", 1, "absent"])).toBe(3);
});
