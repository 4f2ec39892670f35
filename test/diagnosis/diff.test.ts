import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { safeDiff } from "../../src/diagnosis/fixes/diff.ts";
import { editAlone, sedCommand } from "../../src/diagnosis/fixes/edit-alone.ts";
import { Gate } from "../../src/model/gate.ts";
import { describeWith } from "../support/programs.ts";

const SECRET_VALUE = "s3cr3t-value-91";
const gate = new Gate({ values: () => [SECRET_VALUE], isName: () => false, fieldsOf: () => [] });
const draftOf = (before, after, file = {}) =>
  safeDiff({ file: { path: "a b.yaml", text: before, patchable: true, ...file }, text: after }, gate);

function diffOf(...texts) {
  const draft = draftOf(...texts);
  return draft?.lacksContext ? undefined : draft?.text;
}

describe("a diff", () => {
  it("stops its context short of a secret", () => {
    expect(
      diffOf(`x: ${SECRET_VALUE}\na\nb\nc\ny: ${SECRET_VALUE}\n`, `x: ${SECRET_VALUE}\na\nB\nc\ny: ${SECRET_VALUE}\n`),
    ).toContain("@@ -2,3 +2,3 @@\n a\n-b\n+B\n c\n");
  });

  it("is left out when a changed line holds one, or git would need the line that does", () => {
    expect(diffOf(`old: ${SECRET_VALUE}\nz\n`, `new: ${SECRET_VALUE}\nz\n`)).toBeUndefined();
    expect(diffOf(`a\nx: ${SECRET_VALUE}\n`, `b\nx: ${SECRET_VALUE}\n`)).toBeUndefined();
  });

  it("is left out when git would need a line that is not plain, unless the odd word is the faulty one", () => {
    expect(diffOf("a: 1\nb: Zq8odd\n", "a: 2\nb: Zq8odd\n")).toBeUndefined();
    expect(diffOf("a: Zq8odd\nb: 1\n", "a: Zq8odder\nb: 1\n")).toContain("-a: Zq8odd\n+a: Zq8odder\n");
  });
});

it.each([
  ["a: 1\nb: {key: pasword, c: Zq8odd}\n", "a: 1\nb: {key: password, c: Zq8odd}\n", "line 2: pasword → password"],
  ["a: 1\nb: Zq8odd\n", "a: 1\nc: 2\nb: Zq8odd\n", "after line 1, add:\nc: 2"],
  ["a: 1\nb: Zq8odd\n", "a: 1\n", "line 2: remove"],
  [`a: ${SECRET_VALUE}\n`, `a: "${SECRET_VALUE}"\n`, "line 1"],
  ["a: 1\nb: Zq8odd\n", "  a: 1\n  b: Zq8odd\n", "lines 1 to 2, replace with:\n  a: 1\n  b: ‹hidden›"],
])("the edit from %j is shown alone", (before, after, shown) => {
  const change = { file: { path: "a.yaml", text: before, patchable: true }, text: after };
  expect(gate.text(editAlone(change, gate))).toBe(`a.yaml, ${shown}`);
});

describeWith(["git"], "git apply", () => {
  const folder = mkdtempSync(join(tmpdir(), "kt-diff-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  it("takes every diff, with any line ending, a BOM, and secrets nearby", () => {
    const line = fc.record({
      text: fc.constantFrom("a: 1", "b: ü", "", "---", "  - c", `p: ${SECRET_VALUE}`),
      change: fc.constantFrom("keep", "keep", "keep", "keep", "drop", "edit", "add"),
    });
    let applied = 0;
    const property = fc.property(
      fc.array(line, { minLength: 1, maxLength: 16, size: "max" }),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      fc.boolean(),
      (lines, ending, closed, bom) => {
        const textOf = (list) => ["kind: A", ...list].join(ending) + (closed ? ending : "");
        const before = textOf(lines.map(({ text }, index) => `${text}${text === "a: 1" ? index : ""}`));
        const after = textOf(
          lines.flatMap(({ text, change }, index) => {
            const kept = `${text}${text === "a: 1" ? index : ""}`;
            return text.includes(SECRET_VALUE)
              ? [kept]
              : { keep: [kept], drop: [], edit: [`new ${index}`], add: [kept, `new ${index}`] }[change];
          }),
        );
        const { text: diff, lacksContext } = draftOf(before, after, { bom }) ?? {};
        if (diff === undefined) return;
        const flags = lacksContext ? ["--unidiff-zero"] : [];
        expect(diff).not.toContain(SECRET_VALUE);
        const mark = bom ? "\ufeff" : "";
        writeFileSync(join(folder, "a b.yaml"), mark + before);
        execFileSync("git", ["-c", "core.autocrlf=false", "apply", ...flags, "-"], {
          cwd: folder,
          input: diff,
          stdio: "pipe",
        });
        expect(readFileSync(join(folder, "a b.yaml"), "utf8")).toBe(mark + after);
        applied++;
      },
    );
    fc.assert(property, { seed: 11, numRuns: 250 });
    expect(applied).toBeGreaterThan(100);
  });
});

describeWith(["sh", "sed"], "an edit beside a secret", () => {
  it.each([
    ["a new indent", `a:\n  b: ${SECRET_VALUE}\n`, `  a:\n    b: ${SECRET_VALUE}\n`],
    ["a new indent and word", `a: x.y/z\r\nb: ${SECRET_VALUE}\r\n`, `  a: x&w/z\r\n  b: ${SECRET_VALUE}\r\n`],
    ["a word on the secret's line", `{pasword: ${SECRET_VALUE}}\n`, `{password: ${SECRET_VALUE}}\n`],
  ])("is made by a command that does not quote the secret: %s", (_, before, after) => {
    const folder = mkdtempSync(join(tmpdir(), "kt-sed-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = { path: "-it's.yaml", text: before, patchable: true };
    writeFileSync(join(folder, file.path), before);
    const command = sedCommand({ file, text: after }, gate);
    expect(command).not.toContain(SECRET_VALUE);
    execFileSync("sh", ["-ec", command], { cwd: folder });
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([after]);
  });
});
