import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { scanJson } from "../../../src/languages/yaml/json-stream.ts";
import { parseYaml, parseYamlStream, readDocument } from "../../../src/languages/yaml/parse.ts";
import { blockYaml, flowYaml, stringifyYaml } from "../../../src/languages/yaml/stringify.ts";

// The expected values and messages in this file are those of sigs.k8s.io/yaml.
describe("values", () => {
  it.each([
    ["", null],
    ["[yes, on, y, No, yEs, ~, =]", [true, true, true, false, "yEs", null, "="]],
    ["[0400, 0o400, 0x100, 2_56, 089, 1e3, .5, -0b11, e3]", [256, 256, 256, 256, 89, 1000, 0.5, -3, "e3"]],
    ["- 2024-01-02\n- 12:30:45\n- 1.2.3", ["2024-01-02", "12:30:45", "1.2.3"]],
    ["{on: a, n: b, 010: c, 1.0: d}", { true: "a", false: "b", 8: "c", 1: "d" }],
    ["[!!str 1, !!binary aGk=, !Tag 1, !!int '3']", ["1", "hi", "1", 3]],
    ["a: 1\na: 2", { a: 2 }],
    ["- &x {a: 1}\n- {a: 2, <<: *x}\n- {<<: *x, a: 2}", [{ a: 1 }, { a: 1 }, { a: 2 }]],
    ["<<: [{a: 1}, {a: 2, b: 2}]", { a: 1, b: 2 }],
    ["[&x 1, &x 2, *x]", [1, 2, 2]],
    [
      "a: |\n  x\n   y\n\nb: |+\n  x\n\nc: >-\n  x\n  y\n\n  z\nd: |2\n    x\n",
      { a: "x\n y\n", b: "x\n\n", c: "x y\nz", d: "  x\n" },
    ],
    [
      "a: 'it''s\n\n  so'\nb: \"\\x41\\u00e9\\n\\\n  c\"\nc: one\n  two # three",
      { a: "it's\nso", b: "Aé\nc", c: "one two" },
    ],
    ["a:\n  b: [\n1,\n2]\n", { a: { b: [1, 2] } }],
    ["a:\r\n- b: |\r\n    x\r\n", { a: [{ b: "x\n" }] }],
    ["a: 1\n---\nb: 2", { a: 1 }],
  ])("%j", (text, value) => expect(parseYaml(text)).toEqual({ value }));

  it("keeps __proto__ as a key", () => {
    expect(Object.keys(parseYaml("__proto__: {a: 1}").value)).toEqual(["__proto__"]);
  });
});

describe("errors", () => {
  it.each([
    ["a: b: c", "yaml: mapping values are not allowed in this context", 1],
    ["a:\n\tb: 1", "yaml: line 2: found character that cannot start any token", 2],
    ["a:\n  b: 1\n c: 2\n", "yaml: line 2: did not find expected key", 3],
    ["a: 1\nb\nc: 2\n", "yaml: line 3: could not find expected ':'", 2],
    ["a: 1\nb: 'x\nc: 2\n", "yaml: line 4: found unexpected end of stream", 2],
    ["a: 1\nb: [x\n", "yaml: line 2: did not find expected ',' or ']'", 2],
    ['a: 1\nb: "\\/"', "yaml: line 2: found unknown escape character", 2],
    ["a: 1\n%b: 2\n", "yaml: line 2: found unexpected non-alphabetical character", 2],
    ["a: \x01", "yaml: control characters are not allowed", 1],
  ])("%j", (text, message, line) => expect(parseYaml(text).error).toMatchObject({ message, line }));

  it.each(["a: *hunter2", "a: {{ hunter2 }}", "a: !!int hunter2", "a: &hunter2 [*hunter2]"])(
    "does not quote %j",
    (text) => {
      expect(parseYaml(text).error.message).not.toContain("hunter2");
    },
  );

  it("gives a stream's error its true line, and reads on", () => {
    const [first, second, third] = parseYamlStream("a: 1\n---\n---\nb: 1\nc: d: e\n--- # note\nf: 1\n");
    expect([first.value, second.error.line, third.value]).toEqual([{ a: 1 }, 5, { f: 1 }]);
  });
});

describe("surprises", () => {
  it.each([
    ["a: {b: 1, b: 2}", "duplicate-key", ["a", "b"]],
    ["{a: 1, <<: {a: 2}}", "merge-wins", ["a"]],
    ["- on: x", "key-changed", [0, "true"]],
    ["  a: 1\nb: 2", "rest-ignored", []],
    ["a: off", "word-as-boolean", ["a"]],
  ])("%j", (text, type, path) => expect(readDocument(text).surprises).toMatchObject([{ type, path }]));

  it.each(["{a: 1, a: 1}", "{<<: {a: 2}, a: 1}", "8080: x", "a: true"])("has none in %j", (text) => {
    expect(readDocument(text).surprises).toEqual([]);
  });
});

describe("limits", () => {
  const levels = (line) => Array.from({ length: 30 }, (_, level) => line(level)).join("\n");
  it.each([
    ["an alias bomb", `a0: &a0 [x, x]\n${levels((n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`, /aliasing/],
    [
      "a merge bomb",
      `a0: &a0 {x: 1}\n${levels((n) => `a${n + 1}: &a${n + 1} {<<: [${`*a${n},`.repeat(9)}]}`)}`,
      /aliasing/,
    ],
    ["a long string many times", `a: &a ${"x".repeat(1e6)}\nb: [${"*a,".repeat(100)}]`, /aliasing/],
    ["20,000 brackets", "[".repeat(20_000), /max depth/],
    ["20,000 dashes", "- ".repeat(20_000), /max depth/],
    [
      "depth through aliases",
      `a: &a ${"[".repeat(400)}${"]".repeat(400)}\nb: ${"[".repeat(400)}*a${"]".repeat(400)}`,
      /max depth/,
    ],
    ["too many values", `[${"a,".repeat(1_100_000)}]`, /more than/],
  ])("refuses %s", (_, text, message) => {
    expect(parseYaml(text).error).toMatchObject({ limit: true, message: expect.stringMatching(message) });
  });

  it("refuses an alias to itself", () => expect(parseYaml("a: &a {b: *a}").error.problem).toMatch(/contains itself/));

  it("admits one anchor used a thousand times", () => {
    expect(parseYaml(`a: &a {${levels((n) => `k${n}: v,`)}}\nb:\n${"- {x: *a}\n".repeat(1000)}`).value.b).toHaveLength(
      1000,
    );
  });
});

describe("writing", () => {
  it("writes as sigs.k8s.io/yaml does", () => {
    const value = { b10: ["1", "yes", "", { k: "a: b" }], b9: "x\ny\n", a: {}, c: `${"word ".repeat(17)}end`, d: 1e-7 };
    expect(stringifyYaml(value)).toBe(
      `a: {}\nb9: |\n  x\n  y\nb10:\n- "1"\n- "yes"\n- ""\n- k: 'a: b'\nc: ${"word ".repeat(15)}word\n  word end\nd: 1e-07\n`,
    );
  });
});

describe("at random", () => {
  const PARTS = [
    ..."\n\n  :-?[]{},'\"#|>\t\\a1é%",
    ": ",
    "- ",
    "\n  ",
    "&x ",
    "*x",
    "!!int ",
    "<<: ",
    "---",
    "\r\n",
    "yes",
  ];
  const soup = (maxLength) =>
    fc.array(fc.constantFrom(...PARTS), { maxLength, size: "max" }).map((parts) => parts.join(""));

  it("never throws, and points inside the text", () => {
    const holds = (text) => {
      scanJson(`{${text}`);
      for (const { error } of parseYamlStream(text))
        if (error) expect(error.span.start).toBeLessThanOrEqual(text.length);
    };
    fc.assert(fc.property(soup(30), holds), { seed: 1, numRuns: 5000 });
  });

  it("reads back what it writes", () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        soup(60),
        fc.integer(),
        fc.boolean(),
        fc.array(tie("value")),
        fc.dictionary(soup(4), tie("value")),
      ),
    }));
    const holds = (json) => {
      for (const text of [stringifyYaml(json), `${blockYaml(json)}\n`, flowYaml(json)])
        expect(parseYaml(text)).toEqual({ value: json });
    };
    fc.assert(fc.property(value, holds), { seed: 1, numRuns: 1000 });
  });
});
