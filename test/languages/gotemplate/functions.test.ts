import { expect, test } from "vitest";
import {
  defineFunction,
  defineInputFunction,
  FunctionError,
  functionSet,
  helmFunctions,
  Located,
  renderGoTemplate,
  unknownFunction,
} from "../../../src/languages/gotemplate/index.ts";
import { Hidden, Unknown } from "../../../src/model/data.ts";
import { outcome, shown } from "./support/render.ts";

// The expected texts in these two tables come from Helm 4.2.0, which has Sprig 3.3.
test.each([
  ['camelcase "fooBar_baz"', "FooBarBaz"],
  ['camelcase "HTTP_server-x y"', "HttpServerXY"],
  ['sha512sum "a" | trunc 16', "1f40fc92da241694"],
  ['mergeOverwrite (dict "a" "s") (dict "a" (dict "b" 1))', "map[a:map[b:1]]"],
])("Sprig 3.3: %s", (call, expected) => expect(outcome(`{{ ${call} }}`)).toBe(expected));

test.each([
  ['toYaml (dict "b" (list 1 "1") "a" "x\\ny")', 'a: |-\n  x\n  y\nb:\n- 1\n- "1"'],
  [
    'toToml (dict "a" (dict "b" (dict "c" 1)) "z" (list 2.0) "l" (list (dict "k" true)))',
    "z = [2.0]\n\n[a]\n  [a.b]\n    c = 1\n\n[[l]]\n  k = true\n",
  ],
  ['fromToml "a = 1\\n[b]\\nc = [1.5]" | toJson', '{"a":1,"b":{"c":[1.5]}}'],
  ['fromYaml "a: 1000000"', "map[a:1e+06]"],
  ['fromYaml "" | toJson', "{}"],
  ['fromJson "[1]"', "map[Error:json: cannot unmarshal array into Go value of type map[string]interface {}]"],
  ['fromJsonArray "{x"', "[invalid character 'x' looking for beginning of object key string]"],
])("Helm's %s", (call, expected) => {
  expect(outcome(`{{ ${call} }}`, {}, { functions: functionSet({ add: helmFunctions("swallow") }) })).toBe(expected);
});

test("the failing forms of Helm's functions fail", () => {
  const functions = functionSet({ add: helmFunctions("fail") });
  expect(outcome('{{ fromYaml "a: [" }}', {}, { functions })).toContain(
    "error calling fromYaml: error converting YAML to JSON: yaml: line 1",
  );
});

const functions = functionSet({
  without: ["env"],
  add: {
    twice: defineFunction(["int", "...string"], (count, ...texts) => texts.join("").repeat(count)),
    field: defineFunction(["markedMap", "string"], (map, key) => map[key] ?? ""),
    refuse: defineFunction(["any"], (value) => {
      throw new FunctionError(`not ${value}`);
    }),
    resource: defineInputFunction(["string"], (root, name) => new Located([name], root[name])),
    remote: unknownFunction("it asks a server", { params: ["string"] }),
  },
});
const data = { word: new Hidden("hunter"), gap: new Unknown("?"), both: { a: "open", b: new Hidden("closed") } };

test.each([
  ['{{ twice 2 "a" "b" }} {{ twice 2 .word }} {{ twice 2 .gap }}', "abab ‹hidden› ‹unknown›"],
  ['{{ field .both "a" }} {{ field .both "b" }}', "open ‹hidden›"],
  ['{{ remote "a" }}', "‹unknown›"],
  ["{{ remote 1 }}", 'template: t:1:10: executing "t" at <1>: expected string; found 1'],
  ['{{ env "A" }}', 'template: t:1: function "env" not defined'],
])("a controller's own functions: %s", (text, expected) => expect(outcome(text, data, { functions })).toBe(expected));

test("a controller's function has its error hidden, and its reads followed", () => {
  expect(shown(renderGoTemplate("{{ refuse .word }}", data, { functions }).error.message)).toMatch(/refuse: ‹hidden›$/);
  expect(renderGoTemplate('{{ (resource "both").c }}', data, { functions }).reads.at(-1)).toMatchObject({
    path: ["both", "c"],
    found: false,
  });
});

test("without Sprig, slice is Go's own", () => {
  const plain = functionSet({ sprig: false });
  expect(plain.names()).not.toContain("upper");
  expect(outcome('{{ slice "abcd" 1 3 }} {{ slice .l 1 }}', { l: [1, 2] }, { functions: plain })).toBe("bc [2]");
});
