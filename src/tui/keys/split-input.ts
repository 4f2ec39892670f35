import { printable } from "../../model/gate.ts";

const ESCAPE = "\u001b";
const PASTE_START = `${ESCAPE}[200~`;
const PASTE_END = `${ESCAPE}[201~`;
const SEQUENCE = /^(?:\[[0-?]*[ -/]*[@-~]|O[A-DFHMP-S])/;
const UNFINISHED = /^\[[0-?]{0,24}$/;
/** Arrows, paging keys and mouse reports. Ink throws on some of the others. */
const KNOWN = /^(?:\[(?:1;\d+)?[A-DFH]|\[Z|\[[13-8](?:;\d+)?~|O[A-DFH]|\[<\d+;\d+;\d+[Mm])$/;

/** Spellings that Ink cannot mistake. It takes backspace for delete, and esc before another key for alt. */
const RESPELLED: Record<string, string> = {
  "\u007f": "\b",
  "\n": "\r",
  [ESCAPE]: `${ESCAPE}[27u`,
  [`${ESCAPE}OM`]: "\r",
};

/**
 * Splits what a terminal sent into keys and pasted texts: fast typing arrives joined, and a long paste in pieces.
 * `rest` is an unfinished sequence, to be put before what comes next.
 */
export function splitInput(received: string): { pieces: string[]; rest: string } {
  const pieces: string[] = [];
  let rest = received;
  while (rest !== "") {
    if (rest.startsWith(PASTE_START)) {
      const end = rest.indexOf(PASTE_END);
      if (end < 0) break;
      pieces.push(printable(rest.slice(PASTE_START.length, end).replace(/\r\n?/g, "\n")));
      rest = rest.slice(end + PASTE_END.length);
      continue;
    }
    const [first = ""] = rest;
    if (first === ESCAPE && UNFINISHED.test(rest.slice(1))) break;
    const sequence = first === ESCAPE ? (SEQUENCE.exec(rest.slice(1))?.[0] ?? "") : "";
    const key = first + sequence;
    pieces.push(RESPELLED[key] ?? (sequence === "" || KNOWN.test(sequence) ? key : ""));
    rest = rest.slice(key.length);
  }
  return { pieces: pieces.filter((piece) => piece !== ""), rest };
}
