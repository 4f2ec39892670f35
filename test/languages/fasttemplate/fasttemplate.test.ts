import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MOST_OUTPUT, renderFastTemplate } from "../../../src/languages/fasttemplate/index.ts";
import { brokenTags } from "../../../src/languages/fasttemplate/tags.ts";
import { Hidden, Unknown } from "../../../src/model/data.ts";
import { unmarked } from "../../../src/model/marks.ts";

const DATA = new Map(
  Object.entries({ a: "A", b: "B", "x.io/y-z[0]": "K", n: 3, tag: "{{a}}", s: new Hidden("S"), u: new Unknown("why") }),
);
const render = (text, record = false) => renderFastTemplate(text, (name) => DATA.get(name), record);
const broken = (text) => brokenTags(text, (name) => DATA.has(name));

describe("rendering", () => {
  test.each([
    ["{{ a }}", "A"],
    ["{{a}}}", "A}"],
    ['{"x":{"y":"{{a}}"}}', '{"x":{"y":"A"}}'],
    ["{{x.io/y-z[0]}}", "K"],
    ["{{tag}}", "{{a}}"],
    ["{{a} x {{b}} {{a}}", "{{a} x {{b}} A"],
    ["{{b}} {{\na\n}}", "B A"],
  ])("%j gives %j", (text, output) => expect(render(text).output).toEqual({ state: "known", text: output }));

  test.each(["{{.a}}", "{{- a -}}", "{{a | upper}}", "{{A}}", "{{}}", "{{{a}}}", "{a}}", "{{a}", "{{n}}", "{{\na}}"])(
    "%j stays as it is",
    (text) => expect(render(text).output.text).toBe(text),
  );

  test("an unclosed tag after a closed one fails, and the error quotes only that tag", () => {
    const { error, steps } = render("pw: hunter2 {{a}}\n{{b} other: hunter3", true);
    expect(unmarked(error.message)).toBe('Cannot find end tag="}}" in the template="…" starting from "b}…"');
    expect(error.repairs).toMatchObject([{ span: { start: 18, end: 22 }, text: "{{b}}" }]);
    expect(steps.at(-1)).toMatchObject({ expression: "{{b}", error: error.message });
  });

  test("marks flow into the output", () => {
    expect(render("{{a}}{{s}}").output).toEqual({ state: "hidden", text: "AS", masked: "A‹hidden›" });
    expect(render("{{a}}{{u}}").output).toMatchObject({ state: "unknown", partial: "A‹unknown›" });
  });

  test("steps are kept only on request; reads always", () => {
    expect(render("{{a}}{{c}}")).toMatchObject({ steps: [], reads: [{ found: true }, { path: ["c"], found: false }] });
  });

  test("the output has a limit", () => {
    const trace = renderFastTemplate("{{a}}".repeat(9), () => "x".repeat(MOST_OUTPUT / 4), false);
    expect(trace.error.limit).toBe("4 MiB of output");
  });
});

describe("broken tags", () => {
  test.each([
    ["{{a}", ["{{a}}"]],
    ["{{ a } x {{b}}", ["{{ a }}"]],
    ['{{a}} "{{b}" "{{c}"', ["{{b}}", "{{c}}"]],
    ["{{ a\nx: {{b}}", ["{{ a }}"]],
    ["{{a} }", ["{{a}}"]],
    ["x-{a}}", ["{{a}}"]],
    ['{{a}} left: "{{"', [undefined]],
    ['left: "{{"\nname: {{a}}', [undefined]],
  ])("%j", (text, mended) => expect(broken(text).map((tag) => tag.mended)).toEqual(mended));

  test.each(['{{ "{{" }}', "{{`{{ a }}`}}", 'left: "{{"\nright: "}}"', "{x: {a}}", "{{ if\n.x }}", '{"a":{"b":1}}'])(
    "%j is whole",
    (text) => expect(broken(text)).toEqual([]),
  );
});

test("any text renders, its steps add up to the output, and a failure always has a broken tag", () => {
  const piece = fc.constantFrom("{{", "}}", "{", "}", "a", "b", " ", "\n", ".", '"', "😀");
  const texts = fc.array(piece, { maxLength: 24 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const { steps, output, error } = render(text, true);
      if (error) expect(broken(text)).not.toEqual([]);
      else expect(steps.map((step) => step.wrote.text).join("")).toBe(output.text);
      for (const { span, expression } of steps) expect(text.slice(span.start, span.end)).toBe(expression);
    }),
    { seed: 7, numRuns: 3000 },
  );
});
