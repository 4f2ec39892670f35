import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderJsonPath } from "../../../src/languages/jsonpath/index.ts";
import { Hidden, Shaped, Unknown } from "../../../src/model/data.ts";
import { resolveMarks } from "../../../src/model/marks.ts";
import { joinValues, maskedText } from "../../../src/model/value.ts";

const PASSWORD = "hunter2-hunter2";
const data = {
  s: new Shaped({ data: { a: new Hidden(PASSWORD), "c.d": new Hidden("x") } }, { label: "Secret s" }),
  later: new Unknown("not made yet"),
  open: new Shaped({}, { open: "may grow" }),
  list: [{ n: 1n, t: "a" }, { n: 2n, t: new Hidden(PASSWORD) }, null],
  none: [],
};
const run = (text) => renderJsonPath(text, data, { record: true });

describe("steps", () => {
  it("has one for each operation, with its span, its label and a safe preview", () => {
    const { steps, reads } = run("{.s.data.a}");
    expect(steps.map(({ expression, span }) => [expression, span.start])).toEqual([
      [".s", 1],
      [".data", 3],
      [".a", 8],
    ]);
    expect(steps[0].note).toBe("Secret s");
    expect(maskedText(steps[1].value)).toBe("{ a: ‹hidden›, c.d: ‹hidden› }");
    expect(reads.at(-1)).toEqual({ path: ["s", "data", "a"], span: { start: 9, end: 10 }, found: true });
  });

  it("ends on the failure, and says what was there", () => {
    const { steps, error } = run("{.s.data.zz}");
    expect(steps.at(-1).expression).toBe(".zz");
    expect(error.missing).toEqual({ path: ["s", "data"], name: "zz", available: ["a", "c.d"] });
  });

  it.each([
    ["{.s.data.c.d}", "{.s.data.c\\.d}"],
    ["{.s.data['c.d']}", "{.s.data['c\\.d']}"],
    ['{.s.data["c.d"]}', "{.s.data['c\\.d']}"],
    ["{s.data.a}", "{.s.data.a}"],
    ["{.lsit}", "{.list}"],
  ])("repairs %s", (text, repaired) => {
    const [{ span, text: replacement }] = run(text).error.repairs;
    expect(text.slice(0, span.start) + replacement + text.slice(span.end)).toBe(repaired);
  });
});

it.each(["{.later.a.b}", "{.later[0]}", "{.open.x}", "{.later[?(@.a==1)].b}", "{range .later[*]}{.a}{end}", "{.open}"])(
  "gives unknown, and no error, for %s",
  (text) => expect(run(text).output.state).toBe("unknown"),
);

it("runs the body of an empty range on nothing, as the library does", () => {
  expect(run("{range .none[*]}{.name}{end}").error.message).toContain("name");
});

it("stops at its limits", () => {
  expect(run("{range @}".repeat(200)).error.limit).toBeDefined();
  expect(run("x".repeat(2 << 20)).error.limit).toContain("characters");
});

it("never throws or shows a secret, and keeps its spans inside the text", () => {
  const piece = fc.constantFrom(
    ...[
      "{",
      "{",
      "}",
      "}",
      ".s",
      ".data",
      ".a",
      ".list",
      ".later",
      ".t",
      "..",
      ".*",
      "[*]",
      "[0]",
      "[-1:]",
      "[0,1]",
      "['a']",
    ],
    ...[
      "[?(",
      ")]",
      "@",
      "==",
      "<",
      "1",
      "1.5",
      '"a"',
      "'",
      '"',
      "\\",
      " ",
      "\n",
      "range ",
      "{end}",
      "[",
      "]",
      ",",
      "é",
      "😀",
    ],
  );
  const texts = fc
    .tuple(fc.array(piece, { maxLength: 10 }), fc.boolean())
    .map(([parts, wrap]) => (wrap ? `{${parts.join("")}}` : parts.join("")));
  const property = fc.property(texts, (text) => {
    const { steps, output, error } = run(text);
    expect(output === undefined).toBe(error !== undefined);
    for (const { span } of steps)
      expect(span.start >= 0 && span.start <= span.end && span.end <= text.length).toBe(true);
    if (output) expect(maskedText(joinValues(steps.flatMap(({ wrote }) => wrote ?? [])))).toBe(maskedText(output));
    const said = [error?.message, error?.explanation].map((marked) =>
      resolveMarks(
        marked ?? "",
        () => "",
        (part) => part,
      ),
    );
    expect([...said, ...steps.map(({ value }) => value && maskedText(value))].join()).not.toContain(PASSWORD);
  });
  fc.assert(property, { seed: 90, numRuns: 3000 });
});
