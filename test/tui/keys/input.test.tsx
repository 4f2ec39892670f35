import fc from "fast-check";
import { useInput } from "ink";
import { expect, it } from "vitest";
import { inputOf } from "../../../components/input.ts";
import { splitInput } from "../../../src/tui/keys/split-input.ts";
import { mount } from "../driver.ts";

/** What the key bindings get when a terminal sends these pieces. */
function heard(...pieces) {
  const inputs = [];
  const Listener = () => void useInput((text, key) => inputs.push(inputOf(text, key)));
  const { keyboard } = mount(<Listener />);
  for (const piece of pieces) keyboard.receive(piece);
  return inputs.filter(Boolean);
}

it.each([
  ["jjj", ["j", "j", "j"]],
  ["aB \r\n\t", ["a", "B", " ", "enter", "enter", "tab"]],
  ["\u001b[A\u001bOB\u001b[1;5C\u001b[5~\u001b[3~\u001b[Z", ["up", "down", "right", "pageup", "delete", "shift-tab"]],
  ["\u001b\u001bq", ["esc", "esc", "q"]],
  ["\u007f\u0003設😀", ["backspace", "ctrl-c", "設", "😀"]],
  ["\u001b[15~\u001bOP\u001b[I\u001b[25;5~j", ["j"]],
  ["\u001b[<64;3;4M\u001b[<65;3;4M\u001b[<2;3;4M", ["up", "down"]],
])("names the keys of %j", (sent, keys) => {
  expect(heard(sent)).toEqual(keys.map((key) => ({ key })));
});

it("hears a click once, counted from zero", () => {
  expect(heard("\u001b[<0;200;4M\u001b[<0;200;4m")).toEqual([{ click: { x: 199, y: 3 } }]);
});

it("waits for the end of a paste, or of a sequence, that comes in pieces", () => {
  expect(heard("j\u001b[200~one\r", "two\u001b[31m\u001b[201~\u001b[", "B")).toEqual([
    { key: "j" },
    { pasted: "one\ntwo" },
    { key: "down" },
  ]);
});

it("survives any input, and holds back only what starts a sequence", () => {
  const unit = fc.constantFrom("\u001b", "[", "O", "200~", "201~", "A", "~", ";5", "1", "\ud83d", "x", "\u0000");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      heard(text);
      expect(["", "\u001b["]).toContain(splitInput(text).rest.slice(0, 2));
    }),
    { seed: 7, numRuns: 200 },
  );
});
