import { describe, expect, test } from "vitest";
import { functionSet, helmFunctions, renderGoTemplate } from "../../../src/languages/gotemplate/index.ts";
import { Hidden, Shaped, Unknown } from "../../../src/model/data.ts";
import { Chance, DATA, FUNCTIONS, Generator } from "./support/generate.ts";
import { outcome, STRICT, shown, stringMap, visibleText } from "./support/render.ts";

const functions = functionSet({ add: helmFunctions("fail") });

describe("secret marks", () => {
  // Two secrets of one form. If nothing visible differs between them, nothing of either shows.
  const secrets = (word, digit) => ({
    word: new Hidden(word),
    number: new Hidden(BigInt(digit)),
    float: new Hidden(digit + 0.5),
    json: new Hidden(JSON.stringify({ [word]: [word], a: word })),
    broken: new Hidden(`(${word}: [%zz`),
    version: new Hidden(`${digit}.0.0-${word}`),
    date: new Hidden(`202${digit}-01-01`),
    map: new Hidden({ a: word, b: { c: word } }),
    list: new Hidden([word, `${word}!`]),
    mixed: { open: "seen", closed: new Hidden(word) },
  });
  const [first, second] = [secrets("hunter", 3), secrets("zygoma", 4)];
  const COMPUTED_MAPS = [
    "(fromJson .json)",
    "(dict .word 1)",
    '(set (dict) .word "v")',
    "(merge (dict) (fromJson .json))",
  ];
  const OPERANDS = {
    string: [".word", ".json", ".broken", ".version", ".date", '"a"', '"%v"', '"2006-01-02"', "(upper .word)"],
    int: ["(int .number)", "1", "-1"],
    bool: ["true", '(eq .word "")'],
    map: [".map", ".mixed", "(dict)", ...COMPUTED_MAPS],
    time: ['(toDate "2006-01-02" .date)'],
    list: [".list"],
  };
  const ANYTHING = [...Object.values(OPERANDS).flat(), ".number", ".float", "(list .word .mixed)", "(semver .version)"];

  test("are never lost through any function or its errors", { timeout: 60_000 }, () => {
    const chance = new Chance(11);
    const differing = [];
    const seen = { hidden: 0, failed: 0 };
    for (const name of functions.names()) {
      const { parameters, rest } = functions.get(name);
      for (let round = 0; round < (name === "derivePassword" ? 1 : 20); round++) {
        const kinds = [...parameters, ...(rest ? chance.times(3, () => rest) : [])];
        const call = [name, ...kinds.map((kind) => chance.pick((chance.percent(90) && OPERANDS[kind]) || ANYTHING))];
        const text = `{{ $r := ${call.join(" ")} }}${chance.pick(["{{ $r }}", "{{ toJson $r }}", "{{ $r }}{{ $r.x }}"])}`;
        const [a, b] = [first, second].map((data) =>
          renderGoTemplate(text, data, { ...STRICT, functions, record: true }),
        );
        // Whether a step fails is shown by design; only runs that take the same way can be compared.
        const sameWay = a.steps.length === b.steps.length && !a.error === !b.error;
        if (/hunter|zygoma/i.test(visibleText(a) + visibleText(b)) || (sameWay && visibleText(a) !== visibleText(b)))
          differing.push(text);
        seen.hidden += a.output?.state === "hidden" ? 1 : 0;
        seen.failed += a.error ? 1 : 0;
      }
    }
    expect(differing).toEqual([]);
    expect(Math.min(seen.hidden, seen.failed)).toBeGreaterThan(500);
  });

  test("change no result, and keep generated templates from showing their input", { timeout: 60_000 }, () => {
    const generator = new Generator(5);
    for (let round = 0; round < 1500; round++) {
      const text = generator.template();
      const [plain, marked] = [DATA, new Hidden(DATA)].map((data) =>
        renderGoTemplate(text, data, { functions: FUNCTIONS, record: true }),
      );
      if (marked.steps.some(({ value }) => value?.state === "unknown")) continue;
      expect([marked.output?.text, marked.error?.span], text).toEqual([plain.output?.text, plain.error?.span]);
      expect(visibleText(marked), text).not.toMatch(/control-plane|big_wide|shop/i);
    }
  });

  test.each([
    ["user: {{ .mixed.open }}, password: {{ .word | b64enc }}", "user: seen, password: ‹hidden›"],
    ["{{ .mixed }}", "map[closed:‹hidden› open:seen]"],
    ["{{ keys .map }} {{ len .list }}", "[a b] 2"],
    ["{{ keys (fromJson .json) }}", "‹hidden›"],
    ['{{ (dict "a" .word "b" 1).b }} {{ last (list .word 2) }}', "1 2"],
    ["{{ $d := dict }}{{ $alias := list $d }}{{ $_ := set $d .word 1 }}{{ $alias }}", "[‹hidden›]"],
    ["{{ range $k, $v := fromJson .json }}{{ $k }};{{ end }}", "‹hidden›;‹hidden›;"],
    ["{{ if .word }}set{{ end }}", "set"],
    ['{{ if eq .word "hunter" }}right{{ end }}!', "‹hidden›!"],
    ['{{ $x := 0 }}{{ if eq .word "hunter" }}{{ $x = 1 }}{{ end }}{{ $x }}', "‹hidden›"],
    ['{{ and (eq .word "hunter") "right" }}', "‹hidden›"],
  ])("%s", (text, expected) => expect(outcome(text, first)).toBe(expected));

  test("an error hides what it quotes, and still names types", () => {
    const message = (text) => shown(renderGoTemplate(text, first).error.message);
    expect(message("{{ fail .word }}")).toMatch(/error calling fail: ‹hidden›$/);
    expect(message("{{ range .word }}{{ end }}")).toMatch(/range can't iterate over ‹hidden›$/);
    expect(message("{{ eq .word 1 }}")).toMatch(/incompatible types for comparison: string and int$/);
  });

  test("a secret template shows none of its text", { timeout: 60_000 }, () => {
    const generator = new Generator(9);
    const quiet = /\{\{|HTTPServer2go|x_y-z|1h30m|raw(?! quoted)|Example|MFRGG|\$[abkv]/;
    for (let round = 0; round < 1500; round++) {
      const text = generator.template();
      const trace = renderGoTemplate(text, DATA, { secret: true, record: true });
      const { steps, output, error } = trace;
      const names = {
        reads: [],
        noValues: [],
        error: error && { ...error, missing: undefined, explanation: undefined },
      };
      expect(
        visibleText({ steps, output, ...names }).replace(/\{\{(?:end|else|break|continue|range)\}\}/g, ""),
        text,
      ).not.toMatch(quiet);
      expect(shown(error?.explanation), text).not.toMatch(/HTTPServer2go|x_y-z|1h30m|Example|MFRGG/);
      expect(output?.state).not.toBe("known");
    }
  });
});

describe("unknown values", () => {
  const data = {
    gap: new Unknown("not fetched"),
    open: new Shaped({ a: "x" }, { open: "more keys may exist" }),
    fetched: stringMap({ a: new Unknown("not fetched", true) }),
  };

  test.each([
    ["a {{ .gap.x.y | upper }} b", "a ‹unknown› b"],
    ["{{ if .gap }}{{ .gone }}{{ else }}{{ fail `no` }}{{ end }}!", "‹unknown›!"],
    ["{{ range .gap }}{{ .gone }}{{ end }}", "‹unknown›"],
    ["{{ $x := 1 }}{{ $y := 2 }}{{ if .gap }}{{ $x = 0 }}{{ end }}{{ div 1 $x }} {{ $y }}", "‹unknown› 2"],
    ['{{ $d := dict }}{{ if .gap }}{{ $_ := set $d "k" 1 }}{{ end }}{{ $d.k }} {{ .open.a }}', "‹unknown› x"],
    ['{{ $d := dict }}{{ $_ := and .gap (set $d "k" 1) }}{{ $d.k }}', "‹unknown›"],
    ["{{ $d := dict }}{{ $_ := merge $d .gap }}{{ $d.k }}", "‹unknown›"],
    ["{{ range until 3 }}{{ . }}{{ if $.gap }}{{ break }}{{ end }}{{ fail `no` }}{{ end }}!", "0‹unknown›!"],
    ["{{ or .gap .gone }} {{ or 1 .gap }} {{ default .gap 2 }}", "‹unknown› 1 2"],
    [
      '{{ .open.a }} {{ .open.b }} {{ hasKey .open "a" }} {{ hasKey .open "b" }} {{ len .open }}',
      "x ‹unknown› true ‹unknown› ‹unknown›",
    ],
    ['{{ (dict "a" .gap "b" 1).b }} {{ toJson (list .gap) }}', "1 ‹unknown›"],
    [
      '{{ now | date "2006" }} {{ randAlpha 3 }} {{ env "HOME" }} {{ getHostByName "a" }} {{ (genCA "a" 1).Cert }}',
      "‹unknown› ".repeat(5).trim(),
    ],
  ])("%s", (text, expected) => expect(outcome(text, data, STRICT)).toBe(expected));

  test.each([
    ["{{ .gap }}{{ .gone }}", 'map has no entry for key "gone"'],
    ["{{ trunc .gap }}", "wrong number of args for trunc"],
    ['{{ .gap | indent "2" }}', 'expected integer; found "2"'],
    ["{{ .fetched.a.b }}", "can't evaluate field b in type string"],
  ])("%s is still certain to fail", (text, expected) => expect(outcome(text, data, STRICT)).toContain(expected));

  test("hiding any part of the input behind an unknown never makes a new error or a wrong output", {
    timeout: 60_000,
  }, () => {
    const generator = new Generator(3);
    for (let round = 0; round < 3000; round++) {
      const text = generator.template();
      const entries = Object.entries(DATA).map(([key, value]) => [
        key,
        generator.percent(40) ? new Unknown("gone") : value,
      ]);
      const partial = round % 3 === 0 ? new Unknown("gone") : Object.fromEntries(entries);
      const [whole, guess] = [DATA, partial].map((input) => renderGoTemplate(text, input, STRICT));
      if (guess.error) expect(whole.error, text).toBeDefined();
      else if (guess.output.state === "known" && !whole.error) expect(guess.output, text).toEqual(whole.output);
    }
  });
});
