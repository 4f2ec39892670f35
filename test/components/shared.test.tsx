import fc from "fast-check";
import { Box } from "ink";
import stringWidth from "string-width";
import { describe, expect, it } from "vitest";
import { Diff, diffRows } from "../../components/shared/diff.tsx";
import { ListPane, windowOf } from "../../components/shared/list.tsx";
import { Pane } from "../../components/shared/pane.tsx";
import { excerptOf, Source } from "../../components/shared/source.tsx";
import { Colour, Line, Text, TONES, wrapped } from "../../components/shared/text.tsx";
import { mount } from "../tui/driver.ts";

const seeded = { seed: 7, numRuns: 200 };

describe("text", () => {
  it("never passes on an escape sequence, however deep it stands", () => {
    const tricks = "a\u001b]0;title\u0007b\u001b[2J\u001b[31m\u009b1m\r";
    const { frame } = mount(
      <Line>
        {tricks}
        <Text>{[tricks, 1]}</Text>
      </Line>,
    );
    expect(frame()).toBe("abab1");
  });

  it("keeps a line to one row", () => {
    expect(mount(<Line>{"one\ntwo\tthree four"}</Line>, { width: 12 }).text()).toBe("one↵two  th…");
  });

  it("has no colour when asked not to, and still shows the selection", () => {
    const { frame } = mount(
      <Colour value={false}>
        <Text tone="error">
          a<Text tone="selected">b</Text>
        </Text>
      </Colour>,
    );
    expect(frame()).toBe("a\u001b[7mb\u001b[27m");
  });

  it("uses only colours that can be read on white and on black", () => {
    const linear = (step) => (((step === 0 ? 0 : 55 + 40 * step) / 255 + 0.055) / 1.055) ** 2.4;
    for (const { color } of Object.values(TONES).filter(({ color }) => color)) {
      const cube = Number(/\((\d+)\)/.exec(color)[1]) - 16;
      const [red, green, blue] = [cube / 36, (cube / 6) % 6, cube % 6].map((step) => linear(Math.floor(step)));
      const luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      expect(Math.min(luminance / 0.05, 1.05 / luminance), color).toBeGreaterThan(3.5);
    }
  });

  it("wraps within the width, drops nothing but spaces, and marks a text that was cut short", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "é", "設", "✓", "\n"), maxLength: 120 });
    fc.assert(
      fc.property(text, fc.integer({ min: 4, max: 50 }), (words, width) => {
        const rows = wrapped(words, width);
        expect(rows.join("").replaceAll(" ", "")).toBe(words.replace(/\s/g, ""));
        for (const row of rows) expect(stringWidth(row.trimEnd())).toBeLessThanOrEqual(width);
      }),
      seeded,
    );
    expect(wrapped("one\ntwo\nthree", 10, 2)).toEqual(["one", "two…"]);
  });
});

it("draws a pane's captions on its border, and cuts what does not fit", () => {
  const { text } = mount(
    <Pane size={{ width: 24, height: 4 }} title="A title that is too long" corner="1 of 9" more={{ below: true }}>
      <Text>one two three four five six seven eight nine ten eleven</Text>
    </Pane>,
  );
  expect(text().split("\n")).toEqual([
    "┌ A title tha…─ 1 of 9 ┐",
    "│ one two three four   │",
    "│ five six seven eight │",
    "└────────────── ↓ more ┘",
  ]);
});

describe("the windowed list", () => {
  it("keeps the cursor's item whole and in sight, wherever it stood before", () => {
    const heights = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 40 });
    const tops = fc.option(fc.nat(60), { nil: undefined });
    fc.assert(
      fc.property(heights, fc.nat(), fc.integer({ min: 4, max: 20 }), tops, (rows, place, height, top) => {
        const cursor = place % rows.length;
        const { indexes } = windowOf({ count: rows.length, cursor, height, rowsOf: (index) => rows[index] }, top);
        expect(indexes).toContain(cursor);
        expect(rows.slice(indexes[0], cursor + 1).reduce((sum, each) => sum + each)).toBeLessThanOrEqual(height);
      }),
      seeded,
    );
  });

  it("draws only what is in sight of a million items, and holds still while the cursor moves inside", () => {
    const drawn = new Set();
    const list = (cursor) => (
      <ListPane size={{ width: 20, height: 12 }} title="" items={{ length: 1e6, at: (index) => index }} cursor={cursor}>
        {(item) => drawn.add(item) && <Line>{item}</Line>}
      </ListPane>
    );
    const { text, rerender } = mount(list(5000));
    const before = text();
    rerender(list(5002));
    expect(text()).toBe(before);
    expect(drawn.size).toBe(10);
    rerender(list(999_999));
    expect(text()).toMatch(/999999 +│\n└─+ ↑ more ┘/);
  });
});

it("marks a span of source across a wrapped line", () => {
  const pointed = { text: "first\nsome words go on and on\nlast", span: { start: 11, end: 22 }, tone: "marked" };
  const { text } = mount(<Source excerpt={excerptOf(pointed, { width: 18, height: 9 })} />);
  expect(text().split("\n")).toEqual([
    "1 │ first",
    "2 │ some words go ",
    "  │      ^^^^^^^^^",
    "  │ on and on",
    "  │ ^^",
    "3 │ last",
  ]);
});

it("shortens a diff by its context first, and says when changes are left out", () => {
  const lines = [["place"], ["kept"], ["removed"], ["added"], ["added"], ["kept"]].map(([type]) => ({
    type,
    text: type,
  }));
  const within = (most) =>
    mount(
      <Box>
        <Diff rows={diffRows(lines, 40, most)} />
      </Box>,
    ).text();
  expect(within(6)).toBe("place\n  kept\n- removed\n+ added\n+ added\n  kept");
  expect(within(4)).toBe("place\n- removed\n+ added\n+ added");
  expect(within(2)).toBe("- removed\n+ added …");
});

it("names the places that get the same change, and shows its lines once", () => {
  const at = (place, text) => [
    { type: "place", text: place },
    { type: "added", text },
  ];
  const rows = diffRows([...at("a", "one"), ...at("b", "one"), ...at("c", "two")], 40);
  expect(rows.map(({ text }) => text)).toEqual(["a", "+ one", "and the same in b", "c", "+ two"]);
});
