/** A key by its name (`up`, `ctrl-c`) or its character, or a piece of pasted text. */
export type Input = { readonly key: string } | { readonly pasted: string };

const ESCAPE = "\u001b";
const PASTE_START = `${ESCAPE}[200~`;
const PASTE_END = `${ESCAPE}[201~`;
const SEQUENCE = /^(?:\[[0-?]*[ -/]*[@-~]|O[A-DFHMP-S])/;
const UNFINISHED = /^\[[0-?]{0,16}$/;

const CHARACTERS: Record<string, string> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\u007f": "backspace",
};
const FINAL_LETTERS: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  F: "end",
  H: "home",
  M: "enter",
  Z: "shift-tab",
};
const NUMBERED: Record<string, string> = {
  1: "home",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
};

function nameOfCharacter(character: string): string {
  const code = character.charCodeAt(0);
  return CHARACTERS[character] ?? (code < 32 ? `ctrl-${String.fromCharCode(code + 96)}` : character);
}

function nameOfSequence(sequence: string): string | undefined {
  return sequence.endsWith("~") ? NUMBERED[Number.parseInt(sequence.slice(1), 10)] : FINAL_LETTERS[sequence.slice(-1)];
}

/**
 * Splits what a terminal sent into keys: fast typing arrives joined, and a long paste in pieces.
 * `rest` is an unfinished sequence, to be put before the next piece.
 */
export function decodeInput(received: string): { inputs: Input[]; rest: string } {
  const inputs: Input[] = [];
  let rest = received;
  while (rest !== "") {
    if (rest.startsWith(PASTE_START)) {
      const end = rest.indexOf(PASTE_END);
      if (end < 0) break;
      inputs.push({ pasted: rest.slice(PASTE_START.length, end).replace(/\r\n?/g, "\n") });
      rest = rest.slice(end + PASTE_END.length);
    } else if (rest.startsWith(ESCAPE)) {
      if (UNFINISHED.test(rest.slice(1))) break;
      const sequence = SEQUENCE.exec(rest.slice(1))?.[0] ?? "";
      const key = sequence === "" ? "esc" : nameOfSequence(sequence);
      if (key) inputs.push({ key });
      rest = rest.slice(1 + sequence.length);
    } else {
      const [character = ""] = rest;
      inputs.push({ key: nameOfCharacter(character) });
      rest = rest.slice(character.length);
    }
  }
  return { inputs, rest };
}

/** Whether a key stands for its own character. */
export function isCharacter(key: string): boolean {
  return [...key].length === 1;
}
