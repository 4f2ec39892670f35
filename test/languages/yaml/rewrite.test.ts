import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { parseYaml } from "../../../src/languages/yaml/parse.ts";
import { rewriteFile } from "../../../src/languages/yaml/rewrite.ts";
import { applyChanges } from "../../../src/model/apply-change.ts";
import { at } from "../../../src/model/json.ts";

function rewrite(text, changes, { body = parseYaml(text).value, append } = {}) {
  const file = { path: "a.yaml", text, patchable: true };
  return rewriteFile(file, [{ document: { file, start: 0, end: text.length, path: [] }, changes, body }], append);
}

const set = (path, value) => ({ op: "set", path, value });
const insert = (path, value) => ({ op: "insert", path, value });
const remove = (...path) => ({ op: "remove", path });
const move = (path, to) => ({ op: "move", path, to });
const splice = (path, start, end, text) => ({ op: "splice", path, span: { start, end }, text });

it.each([
  ["a: x # why\n", set(["a"], "z"), "a: z # why\n"],
  ["a: 'x'\n", set(["a"], "it's"), "a: 'it''s'\n"],
  ["a: x\n", set(["a"], "yes"), 'a: "yes"\n'],
  ["a: # why\nb: 1\n", set(["a", "c"], 1), "a: # why\n  c: 1\nb: 1\n"],
  ["a:\n    b: 1 # why\nc: 1", set(["a", "d", "e"], [1]), "a:\n    b: 1 # why\n    d:\n      e:\n      - 1\nc: 1"],
  ["a: {b: 1}\n", set(["a", "c"], "x,y"), 'a: {b: 1, c: "x,y"}\n'],
  ["a: 1\r\n", set(["b"], { c: 1 }), "a: 1\r\nb:\r\n  c: 1\r\n"],
  ["a:\n  - x\n", insert(["a", 0], { k: 1, l: 2 }), "a:\n  - k: 1\n    l: 2\n  - x\n"],
  ["a: []\n", insert(["a", 0], "x"), "a:\n- x\n"],
  ["a: 1 # gone\n# stays\nb: 2\n", remove("a"), "# stays\nb: 2\n"],
  ["- a: 1\n  b: 2\n", remove(0, "a"), "- b: 2\n"],
  ["a:\n  b: 1\n", remove("a", "b"), "a: {}\n"],
  [
    "data:\n  old: s3cret # why\n  z: 1\n",
    move(["data", "old"], ["data", "new"]),
    "data:\n  new: s3cret # why\n  z: 1\n",
  ],
  [
    "spec:\n  a: 1\nt:\n  # why\n  k: 'v'\n",
    move(["t"], ["spec", "t"]),
    "spec:\n  a: 1\n  t:\n    # why\n    k: 'v'\n",
  ],
  ["a: |\n  one\n  two\n", splice(["a"], 4, 7, "2\n3"), "a: |\n  one\n  2\n  3\n"],
  ["a: |\n  one\nb: 1\n", splice(["a"], 4, 4, "two\n"), "a: |\n  one\n  two\nb: 1\n"],
  ["a: >\n  one\n  two\n", splice(["a"], 4, 7, "2"), "a: >\n  one\n  2\n"],
  ['a: "x\\ty"\n', splice(["a"], 2, 3, '"'), 'a: "x\\t\\""\n'],
  ["a: x y\n", splice(["a"], 1, 1, ":"), "a: 'x: y'\n"],
  ["a: &x {k: 1}\nb: *x\n", set(["b", "k"], 2), "a: &x {k: 1}\nb:\n  k: 2\n"],
  ["a: &x {k: 1}\nb:\n  <<: *x\n", set(["b", "k"], 2), "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"],
  ['{\n  "a": 1\n}\n', set(["b"], { c: "yes" }), '{\n  "a": 1,\n  "b": {"c":"yes"}\n}\n'],
])("%j with %j", (text, change, expected) => expect(rewrite(text, [change])).toBe(expected));

it("refuses an edit that an alias would carry to other fields", () => {
  expect(rewrite("a: &x one\nb: *x\n", [set(["a"], "two")])).toBeUndefined();
});

it("refuses a field whose value came from a build", () => {
  expect(rewrite("name: web\n", [set(["name"], "api")], { body: { name: "prod-web" } })).toBeUndefined();
});

it("follows a list item that a patch has moved", () => {
  const body = {
    env: [
      { name: "NEW", value: "x" },
      { name: "A", value: "x" },
    ],
  };
  expect(rewrite("env:\n- {name: A, value: x}\n", [set(["env", 1, "value"], "z")], { body })).toBe(
    "env:\n- {name: A, value: z}\n",
  );
  expect(rewrite("env:\n- {name: A, value: x}\n", [set(["env", 0, "value"], "z")], { body })).toBeUndefined();
});

it("appends documents with the file's line endings", () => {
  expect(rewrite("a: 1\r\nb: 2", [], { append: [{ kind: "X" }] })).toBe("a: 1\r\nb: 2\r\n---\r\nkind: X\r\n");
});

it("makes any change to a document of any layout, and keeps its comments", () => {
  const text = fc
    .array(fc.constantFrom("one", "two", " ", "\n", ": ", "#", "'", '"', "{{", "é"), { maxLength: 8 })
    .map((parts) => `w${parts.join("")}w`);
  const key = fc.constantFrom("ka", "kb", "kc", "k.d");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.nat(),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ),
  }));
  const layout = fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 24),
    collectionStyle: fc.constantFrom("any", "any", "flow"),
    defaultKeyType: fc.constant("PLAIN"),
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL", "BLOCK_FOLDED"),
  });
  const pathsOf = (node, path) => [
    path,
    ...(typeof node === "object"
      ? Object.keys(node).flatMap((step) => pathsOf(node[step], [...path, Array.isArray(node) ? Number(step) : step]))
      : []),
  ];
  const holds = (content, options, format, choices, added, word) => {
    const yaml = `# head\n${stringify({ root: content, last: 1 }, { ...options, aliasDuplicateObjects: false })}# foot\n`;
    const body = parseYaml(yaml).value;
    fc.pre(body !== undefined);
    const written = { lf: yaml, crlf: yaml.replaceAll("\n", "\r\n"), json: JSON.stringify(body, null, 2) }[format];
    const paths = pathsOf(body.root, ["root"]);
    const path = paths[choices[0] % paths.length];
    const old = at(body, ...path);
    const start = choices[2] % (old.length + 1);
    const changes = [set(path, added), remove(...path), move(path, ["moved", "here"])];
    if (typeof old === "string")
      changes.push(splice(path, start, Math.min(old.length, start + (choices[1] % 4)), word));
    else if (Array.isArray(old)) changes.push(insert([...path, start], added));
    else if (typeof old === "object") changes.push(set([...path, "new", "deep"], added));
    if (typeof path.at(-1) === "string") changes.push(move(path, [...path.slice(0, -1), "renamed"]));
    for (const change of changes) {
      const result = rewrite(written, [change]);
      expect(result, JSON.stringify([written, change])).toBeDefined();
      expect(format === "json" ? JSON.parse(result) : parseYaml(result).value).toEqual(applyChanges(body, [change]));
      if (format !== "json") expect(result).toMatch(/^# head[\s\S]*# foot\s+$/);
      if (format === "crlf") expect(result).not.toMatch(/[^\r]\n/);
    }
  };
  const choices = fc.tuple(fc.nat(), fc.nat(), fc.nat());
  fc.assert(fc.property(value, layout, fc.constantFrom("lf", "crlf", "json"), choices, value, text, holds), {
    seed: 1,
    numRuns: 300,
  });
});

it.each([
  ["block items", "items:\n- a: 1 # why\n  b: |\n    x\n\n# note\n- a: 2\n  b: |\n    y\n\nkind: List\n"],
  ["indented items, with no last line break", "items:\r\n  - a: 1\r\n  -\r\n    a: 2"],
  ["flow items", "items: [{a: 1}, {a: 2}]\n"],
  ["items that share a value", "items:\n- a: &one 1\n- a: 2\n  b: [x]\n  d: &two 2\n- a: *two\n"],
  ["JSON", JSON.stringify({ items: [{ a: 1 }, { a: 2 }] }, null, 2)],
])("edits several items of a List: %s", (_, text) => {
  const file = { path: "a.yaml", text, patchable: true };
  const { items, ...rest } = parseYaml(text).value;
  const changes = [set(["a"], 7), set(["c", "d"], "new")];
  const documentOf = (index) => ({ file, start: 0, end: text.length, path: ["items", index] });
  const edits = [0, 1].map((index) => ({ document: documentOf(index), changes, body: items[index] }));
  const changed = items.map((item, index) => (index < 2 ? applyChanges(item, changes) : item));
  expect(parseYaml(rewriteFile(file, edits)).value).toEqual({ items: changed, ...rest });
});
