import { styledCharsFromTokens, tokenize } from "@alcalzone/ansi-tokenize";
import { build } from "esbuild";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, it } from "vitest";
import Output from "../../node_modules/ink/build/output.js";
import { joinRow } from "../../scripts/join-row.mjs";
import { altering, NARROW } from "../../scripts/quick-start.mjs";

it.each([
  ["a text that the library no longer holds", /join-row\.mjs$/, /0 times, not once/],
  ["a file that is no longer bundled", /no-such-file\.js$/, /found nothing to alter/],
])("fails the build on %s", async (_, filter, message) => {
  const plugins = [altering("test", filter, [["no such text", ""]])];
  const options = { entryPoints: ["scripts/join-row.mjs"], write: false, logLevel: "silent", plugins };
  await expect(build(options)).rejects.toThrow(message);
});

it("takes for narrow only characters of one column", () => {
  const narrow = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code)).filter((each) =>
    NARROW.test(each),
  );
  expect(narrow.filter((character) => stringWidth(character) !== 1)).toEqual([]);
});

it("joins a row into the cells that Ink itself would compose", () => {
  const styled = fc
    .tuple(fc.string({ unit: fc.constantFrom("a", "─", "✓", "b"), maxLength: 12 }), fc.constantFrom("", "2", "38;5;32"))
    .map(([text, code]) => (code ? `\u001b[${code}m${text}\u001b[${code === "2" ? 22 : 39}m` : text));
  const cellsOf = (row) =>
    styledCharsFromTokens(tokenize(row)).map(({ value, styles }) => value + styles.map(({ code }) => code));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(20), styled), { maxLength: 5 }), (writes) => {
      const output = new Output({ width: 40, height: 1 });
      for (const [x, text] of writes) output.write(x, 0, text, { transformers: [] });
      expect(cellsOf(joinRow(writes))).toEqual(cellsOf(output.get().output));
    }),
    { seed: 7, numRuns: 200 },
  );
});
