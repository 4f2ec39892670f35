import { expect, test } from "vitest";
import { functionSet, helmFunctions, renderGoTemplate } from "../../../src/languages/gotemplate/index.ts";
import { DATA, Generator } from "./support/generate.ts";
import { outcome } from "./support/render.ts";

const DEEP = 20_000;
const options = { record: true, functions: functionSet({ add: helmFunctions("swallow") }) };
const doubling = (start, step) => `{{ $x := ${start} }}{{ range 100 }}{{ $x = ${step} }}{{ end }}{{ $x }}`;
const nested = (wrap) => Array.from({ length: DEEP }).reduce(wrap, "leaf");

const data = { lists: nested((inner) => [inner]), maps: nested((inner) => ({ inner })) };

test.each([
  ["an endless range", "{{ range 9999999999 }}{{ end }}", "steps"],
  ["nested ranges", "{{ range 999 }}{{ range 999 }}{{ range 999 }}x{{ end }}{{ end }}{{ end }}", "steps"],
  ["until", "{{ until 9999999999 }}", "steps"],
  ["untilStep", "{{ untilStep 0 -9999999999 -1 }}", "steps"],
  ["seq", "{{ seq 9999999999 }}", "steps"],
  ["repeat", '{{ repeat 9999999999 "x" }}', "MiB"],
  ["indent", '{{ indent 9999999999 "x" }}', "MiB"],
  ["indented lines", '{{ repeat 100000 "\\n" | nindent 100000 }}', "MiB"],
  ["replace", '{{ $x := repeat 100000 "x" }}{{ replace "x" $x $x }}', "MiB"],
  ["a regular expression's replacement", '{{ $x := repeat 3000 "x" }}{{ regexReplaceAll "x" $x $x }}', "MiB|steps"],
  ["a regular expression's repeats", '{{ regexMatch (repeat 1000 "x{1000}") "x" }}', "regular expression"],
  ["printf widths", '{{ printf (repeat 100 "%1000000[1]d") 1 }}', "MiB|steps"],
  ["printf precisions", '{{ printf "%.1000000f" (list 0.1 0.1 0.1 0.1 0.1) }}', "MiB|steps"],
  ["a large output", '{{ $x := repeat 100000 "x" }}{{ range 100 }}{{ $x }}{{ end }}', "MiB"],
  ["a doubling string", doubling('"x"', "print $x $x"), "MiB|steps"],
  ["a doubling quote", doubling('"x"', "quote $x"), "MiB|steps"],
  ["a doubling list", doubling("list 1", "concat $x $x"), "steps"],
  ["a doubling tree", doubling("1", "list $x $x"), "steps"],
  ["uniq", "{{ until 50000 | uniq }}", "steps"],
  ["a map that holds itself", '{{ $d := dict }}{{ set $d "d" $d | toYaml }}', "nesting"],
  ["a definition that calls itself", '{{ define "d" }}{{ template "d" }}{{ end }}{{ template "d" }}', "template calls"],
  ["nested blocks", `${"{{ if 1 }}".repeat(DEEP)}${"{{ end }}".repeat(DEEP)}`, "nesting"],
  ["chained else if", `{{ if 0 }}${"{{ else if 0 }}".repeat(DEEP)}{{ end }}`, "nesting"],
  ["nested parentheses", `{{ ${"(".repeat(DEEP)}1${")".repeat(DEEP)} }}`, "nesting"],
  ["nested JSON", `{{ repeat ${DEEP} "[" | fromJson }}`, "nesting"],
  ["nested input lists", "{{ .lists }}", "nesting"],
  ["nested input maps", "{{ toJson .maps }}", "nesting"],
  ["many variables", "{{ $x := 1 }}".repeat(DEEP), "variables"],
  ["many arguments", `{{ list ${"1 ".repeat(DEEP)} }}`, "arguments"],
  ["a huge template", "x".repeat(5_000_000), "MiB"],
])("%s ends at a named limit", { timeout: 30_000 }, (_, text, limit) => {
  const { error, output } = renderGoTemplate(text, data, options);
  expect(output).toBeUndefined();
  expect(error.limit).toMatch(new RegExp(limit));
  expect(error.message).toContain(error.limit);
});

test("the deepest run that the limits allow fits the stack", () => {
  const deepest = `{{ ${"(print ".repeat(190)}(toJson $)${")".repeat(190)} }}`;
  const text = `{{ define "d" }}{{ if lt (len .n) 295 }}{{ template "d" (set . "n" (print .n "x")) }}{{ else }}${deepest}{{ end }}{{ end }}{{ template "d" . }}`;
  const deep = Array.from({ length: 190 }).reduce((inner) => [inner], "leaf");
  expect(outcome(text, { n: "", deep })).toContain('["leaf"]');
});

test("long flat texts are no trouble", { timeout: 30_000 }, () => {
  expect(outcome(`{{ ${".a".repeat(DEEP)} }}`)).toBe("<no value>");
  expect(outcome(`{{ 1${" | print".repeat(DEEP)} }}`)).toBe("1");
  expect(outcome("{{ .a }}".repeat(DEEP))).toHaveLength(DEEP * "<no value>".length);
  expect(outcome(`{{ .${"é".repeat(3_000_000)} }}`)).toBe("<no value>");
  expect(outcome(`{{ ${" ".repeat(1_000_000)}`)).toContain("unclosed action");
  expect(
    outcome(`{{ range .list }}- {{ . | upper | quote }}\n{{ end }}`, { list: Array(10_000).fill("a") }),
  ).toHaveLength(60_000);
});

test("a run goes on after the last recorded step, and the steps still add up to its output", () => {
  const { steps, output } = renderGoTemplate("{{ range 15000 }}{{ . }},{{ end }}", {}, options);
  expect(steps).toHaveLength(20_001);
  expect(steps.map(({ wrote }) => wrote?.text ?? "").join("")).toBe(output.text);
});

test("scrambled templates never throw, and every span and repair lies inside the text", { timeout: 60_000 }, () => {
  const generator = new Generator(1);
  for (let round = 0; round < 4000; round++) {
    let text = generator.template();
    for (let cuts = generator.below(4); cuts > 0; cuts--) {
      const [donor, at] = [generator.template(), generator.below(text.length + 1)];
      text =
        text.slice(0, at) +
        donor.substr(generator.below(donor.length + 1), generator.below(12)) +
        text.slice(at + generator.below(4));
    }
    const { steps, output, error } = renderGoTemplate(text, DATA, {
      ...options,
      missingKey: generator.pick(["default", "zero", "error"]),
    });
    const spans = [...steps, ...(error ? [error, ...(error.repairs ?? [])] : [])].map(({ span }) => span);
    expect(
      spans.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length)),
      text,
    ).toEqual([]);
    expect(output ?? error.explanation, text).toBeTruthy();
  }
});
