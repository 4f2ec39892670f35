import { expect, it } from "vitest";
import { locate, valueRanges } from "../../../src/languages/yaml/locate.ts";
import { parseYaml } from "../../../src/languages/yaml/parse.ts";

const documentOf = (text, start = 0, path = []) => ({
  file: { path: "a.yaml", text, patchable: true },
  start,
  end: text.length,
  path,
});

function marked(text, { line, column, endColumn }) {
  return text.split("\n")[line - 1].slice(column - 1, endColumn - 1);
}

it.each([
  ["plain", "a: one two\n  three HERE four"],
  ["single-quoted", "a: 'it''s\n\n  ''HERE'''"],
  ["double-quoted", 'a: "\\u00e9\\n\\t\\\n   \\"HERE\\""'],
  ["literal", "a: | # note\n\n    one\n      two\n\n    three HERE\n"],
  ["folded", "a: >-\n  one\n  two\n\n    three\n  HERE"],
  ["CRLF", "a: |\r\n  one\r\n  two HERE\r\n"],
  ["aliased", "b: &x 'one HERE'\na: *x"],
  ["merged", "b: &x {a: one HERE}\n<<: *x"],
  ["duplicate", "a: HERO\na: one HERE"],
])("finds a span in a %s scalar", (_, text) => {
  const start = parseYaml(text).value.a.indexOf("HERE");
  expect(marked(text, locate(documentOf(text), ["a"], { start, end: start + 4 }))).toBe("HERE");
});

it("finds a span in JSON, past escapes that YAML lacks", () => {
  const text = '{\n\t"items": [{}, {\n\t\t"a":"\\/\\ud83d\\ude00 HERE"\n\t}]\n}';
  const location = locate(documentOf(text, 0, ["items", 1]), ["a"], { start: 4, end: 8 });
  expect([location.line, marked(text, location)]).toEqual([3, "HERE"]);
});

it("gives a value, a collection's key, or the nearest ancestor, counting from the file's start", () => {
  const text = "x: 1\n---\nspec:\n  list:\n  - name: web\n";
  const at = (...field) => locate(documentOf(text, 9), field);
  expect(at("spec", "list", 0, "name")).toEqual({ file: "a.yaml", line: 5, column: 11, endLine: 5, endColumn: 14 });
  expect(
    [at("spec", "list"), at("spec", "list", 0, "image"), at("spec", "gone", "too"), at()].map((place) =>
      marked(text, place),
    ),
  ).toEqual(["list", "name", "spec", "spec"]);
});

it("lists every value below a field, hidden and aliased ones too", () => {
  const text =
    "x: &x shared\nm: &m {k: merged}\ndata: {a: lost}\ndata:\n  <<: *m\n  b: *x\n  c: |\n    block\nother: no";
  const values = valueRanges(documentOf(text), ["data"]).map(({ start, end }) => text.slice(start, end));
  expect(values).toEqual(["shared", "merged", "lost", "|\n    block"]);
});

it("takes all of a broken document for a value", () => {
  expect(valueRanges(documentOf("a: b: c"), ["a"])).toEqual([{ start: 0, end: 7 }]);
});
