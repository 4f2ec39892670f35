import stringWidth from "string-width";
import { NARROW } from "./narrow.ts";

let segmenter: Intl.Segmenter | undefined;

/** How many columns a text takes. */
export function textWidth(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

/** The characters as a reader counts them: an accent or a joined emoji is never split. */
export function* charactersOf(text: string): Generator<string> {
  if (NARROW.test(text)) {
    yield* text;
    return;
  }
  segmenter ??= new Intl.Segmenter();
  // The segmenter's cost for each character grows with the text, so it gets one word at a time.
  for (const [word] of text.matchAll(/[^ ]{1,256}| /gu)) {
    if (NARROW.test(word)) yield* word;
    else for (const { segment } of segmenter.segment(word)) yield segment;
  }
}
