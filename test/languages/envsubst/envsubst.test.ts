// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the language under test
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderEnvsubst } from "../../../src/languages/envsubst/index.ts";
import { hidden, known, unknown } from "../../../src/model/value.ts";
import { describeWith } from "../../support/programs.ts";

const ENV = { V: "hello.tar.gz", E: "", N: "2", P: "a/b\\c$d", W: "Éa ß*" };
const variables = { values: new Map(Object.entries(ENV).map(([name, text]) => [name, known(text)])) };
const run = (text, strict = false) => renderEnvsubst(text, variables, { strict, record: true });

describe("envsubst", () => {
  it.each([
    ["$V $(V) $1 $", "$V $(V) $1 $"],
    ["$${V} $$V $$ $$${V}", "${V} $V $ $hello.tar.gz"],
    ["\\${V}", "\\hello.tar.gz"],
    ["[${U}]", "[]"],
    ["${U:=d}${U:-d}${U=d}${E=d}${U:=}", "dddd"],
    ["${U:+a} ${U:?a} ${V:+a}", "a a hello.tar.gz"],
    ["${U:=x${V}y}", "xhello.tar.gzy"],
    ["${#V} ${V^} ${V^^} ${V,,}", "12 Hello.tar.gz HELLO.TAR.GZ hello.tar.gz"],
    ["${V:2} ${V:2:3} ${V:x}", "llo.tar.gz llo hello.tar.gz"],
    ["${V#*.} ${V##*.} ${V%.*} ${V%%.*} ${V#[a-h]?}", "tar.gz gz hello.tar hello llo.tar.gz"],
    [
      "${V/l/L} ${V//l/L} ${V/#he/X} ${V/%gz/X} ${V/l/}",
      "heLlo.tar.gz heLLo.tar.gz Xllo.tar.gz hello.tar.X helo.tar.gz",
    ],
    ["${P/\\//-}", "a-b\\c$d"],
    ["${1}${env:HOME}${datasource:raw}.", "."],
  ])("renders %s", (text, output) => {
    const trace = run(text);
    expect(trace.output).toEqual(known(output));
    expect(trace.steps.map(({ wrote }) => wrote?.text ?? "").join("")).toBe(output);
  });

  it.each([
    ...["${U-d}", "${U+d}", "${U?d}", "${a-b}", "${a.b}", "${A[@]}", "${V"].map((t) => [t, "missing closing brace"]),
    ...["${}", "${ V }", "${!V}", "${@}", "${{ x }}"].map((text) => [text, "unable to parse variable name"]),
    ["${V/l}", "bad substitution"],
    ["${V:2:-3}", "slice bounds out of range"],
    ...["${U}", "${U^^}", "${V:=${U}}"].map((text) => [text, 'variable not set (strict mode): "U"']),
  ])("refuses %s", (text, message) => {
    expect(run(text, true).error.message).toBe(message);
  });

  it("passes an empty variable and an empty default in strict mode", () => {
    expect(run("${E}${U:=}", true).output).toEqual(known(""));
  });

  it("points at the unset variable and suggests the near one", () => {
    const { error } = renderEnvsubst("a ${DOMIAN}", { values: new Map([["DOMAIN", known("x")]]) }, { strict: true });
    expect(error.span).toEqual({ start: 2, end: 11 });
    expect(error.repairs[0]).toMatchObject({ span: { start: 4, end: 10 }, text: "DOMAIN" });
  });

  it("carries the secret and unknown marks", () => {
    const values = new Map([
      ["S", hidden("pw")],
      ["X", unknown("sealed", true)],
    ]);
    const output = (text, open?) => renderEnvsubst(text, { values, open }, { strict: true }).output;
    expect(output("a${S^^}")).toEqual({ state: "hidden", text: "aPW", masked: "a‹hidden›" });
    expect(output("${X:=d}")).toMatchObject({ state: "unknown", secret: true });
    expect(output("${OTHER}", "remote")).toMatchObject({ state: "unknown", reason: "remote" });
  });

  it("stops at its limits", () => {
    expect(run("${U:=".repeat(5000)).error.limit).toMatch(/nesting/);
    expect(run(`${"${V//${E}/".repeat(30)}x${"}".repeat(30)}`).error.limit).toMatch(/output|steps/);
  });

  it("never throws, and keeps spans inside the text", () => {
    fc.assert(
      fc.property(soup, fc.boolean(), (text, strict) => {
        const { steps, output, error } = run(text, strict);
        expect(output === undefined).toBe(error !== undefined);
        for (const { span } of steps) expect(0 <= span.start && span.end <= text.length).toBe(true);
      }),
      { seed: 6, numRuns: 3000 },
    );
  });
});

const words = (list, maxLength) => fc.array(fc.constantFrom(...list), { maxLength }).map((parts) => parts.join(""));
const OPERATORS = ["", ..."= := :- :+ :? : # ## % %% / // /# /% ^ ^^ , ,, ,^ -".split(" ")];
const OPERANDS = [
  ..."l.*?/:2-$\\é",
  "he",
  "gz",
  "[a-h]",
  "[^e]",
  "[",
  "\\/",
  "$$",
  "${N}",
  "${E}",
  "${U:=l}",
  "*.",
  "1",
];
const tag = fc
  .tuple(fc.constantFrom(..."VVVEUPW", "#V", "#W", "1"), fc.constantFrom(...OPERATORS), words(OPERANDS, 4))
  .map(([name, operator, operand]) => `\${${name}${operator}${/^[,^]*$/.test(operator) ? "" : operand}}`);
const soup = fc.oneof(
  { arbitrary: fc.tuple(words(["$", "a", "\\", "{"], 2), tag).map((parts) => parts.join("")), weight: 4 },
  { arbitrary: words(["${", "}", "$", "V", "U", " ", ...OPERATORS, ...OPERANDS], 8), weight: 1 },
);

describeWith(["flux"], "envsubst against the real flux", () => {
  const real = (input, flags = []) =>
    spawnSync("flux", ["envsubst", ...flags], {
      input,
      encoding: "utf8",
      env: { ...ENV, PATH: process.env.PATH, KUBECONFIG: "/dev/null" },
    });
  const samples = fc.sample(soup, { seed: 6, numRuns: 6000 });

  it("gives the same output", () => {
    // The command works line by line and stops at the first error, so all that should pass go in one run.
    const passing = samples.filter((text) => !run(text).error);
    const lines = real(`${passing.join("\n")}\n`).stdout.split("\n");
    expect(passing.length).toBeGreaterThan(3000);
    // Flux's globs can cut a character in half, which gives no text at all. Ours count whole characters.
    const differs = (text, index) => run(text).output.text !== lines[index] && !/#.*\ufffd/.test(text + lines[index]);
    expect(passing.filter(differs)).toEqual([]);
  });

  it("gives the same errors", { timeout: 120_000 }, () => {
    const failing = samples.filter((text) => run(text).error).slice(0, 40);
    for (const text of failing) expect(real(`${text}\n`).stderr, text).toContain(run(text).error.message);
    for (const text of ["${U}", "${V:=${U}}"]) {
      expect(real(`${text}\n`, ["--strict"]).stderr).toContain(run(text, true).error.message);
    }
  });
});
