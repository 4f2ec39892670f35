import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeInput } from "../../../src/tui/keys/decode.ts";

it.each([
  ["jjj", ["j", "j", "j"]],
  ["ab\r", ["a", "b", "enter"]],
  ["\u001b[A\u001bOB\u001b[1;5C\u001b[5~\u001b[3~\u001b[Z", ["up", "down", "right", "pageup", "delete", "shift-tab"]],
  ["\u001b\u001bq", ["esc", "esc", "q"]],
  ["\u007f\u0003設😀", ["backspace", "ctrl-c", "設", "😀"]],
  ["\u001b[15~\u001bOP\u001b[Ij", ["j"]],
])("splits %j", (sent, keys) => {
  expect(decodeInput(sent)).toEqual({ inputs: keys.map((key) => ({ key })), rest: "" });
});

it("waits for the end of a paste, or of a sequence, that comes in pieces", () => {
  const first = decodeInput("j\u001b[200~one\r");
  expect(first.inputs).toEqual([{ key: "j" }]);
  const second = decodeInput(`${first.rest}two\u001b[201~\u001b[`);
  expect(second.inputs).toEqual([{ pasted: "one\ntwo" }]);
  expect(decodeInput(`${second.rest}B`).inputs).toEqual([{ key: "down" }]);
});

it("ends on any input, and holds back only what starts a sequence", () => {
  const sent = fc.string({ unit: fc.constantFrom("\u001b", "[", "O", "200~", "201~", "A", ";", "1", "\ud83d", "x") });
  fc.assert(
    fc.property(sent, (text) => decodeInput(text).rest.slice(0, 2).replace("\u001b[", "") === ""),
    { seed: 7, numRuns: 500 },
  );
});
