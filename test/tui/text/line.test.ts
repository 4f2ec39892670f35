import fc from "fast-check";
import stringWidth from "string-width";
import { expect, it } from "vitest";
import { clip, lineWidth, paragraph, styled } from "../../../src/tui/text/line.ts";
import { paint } from "../../../src/tui/text/paint.ts";
import { textOfLine } from "../driver.ts";

const text = fc.string({
  unit: fc.constantFrom("a", "b", " ", ",", "é", "設", "👩‍💻", "e\u0301", "✓", "─"),
  maxLength: 120,
});
const width = fc.integer({ min: 4, max: 50 });

it("wraps within the width, and drops no character", () => {
  fc.assert(
    fc.property(text, width, (words, columns) => {
      const rows = paragraph(words, "plain", columns).map(textOfLine);
      expect(rows.join("")).toBe(words);
      for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(columns);
    }),
    { seed: 7, numRuns: 300 },
  );
});

it("clips within the width, and says so", () => {
  fc.assert(
    fc.property(text, width, (words, columns) => {
      const line = clip([styled(words)], columns);
      expect(lineWidth(line)).toBe(stringWidth(textOfLine(line)));
      expect(lineWidth(line)).toBeLessThanOrEqual(columns);
      expect(textOfLine(line).endsWith("…")).toBe(stringWidth(words) > columns);
    }),
    { seed: 7, numRuns: 300 },
  );
});

it("breaks between words, and marks a paragraph that was cut short", () => {
  expect(paragraph("one two three four", "plain", 10).map(textOfLine)).toEqual(["one two ", "three four"]);
  expect(paragraph("one\ntwo\nthree", "plain", 10, { most: 2 }).map(textOfLine)).toEqual(["one", "two …"]);
});

it("paints no colour when asked not to, and never passes on an escape sequence", () => {
  const line = [styled("a\u001b]0;title\u0007b\u001b[2J", "error"), styled("c", "selected")];
  expect(paint(line, true)).toBe("\u001b[31mab\u001b[0m\u001b[7mc\u001b[0m");
  expect(paint(line, false)).toBe("ab\u001b[7mc\u001b[0m");
});
