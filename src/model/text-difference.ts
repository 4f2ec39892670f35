import type { Span } from "./field-path.ts";

/** Texts are compared this many characters at a time, which is far quicker than one by one. */
const STRIDE = 4096;

/** The one stretch in which two texts differ. */
export function differenceOf(old: string, changed: string): { span: Span; replacement: string } {
  const shortest = Math.min(old.length, changed.length);
  const start = sharedLength(shortest, (from, to) => old.slice(from, to) === changed.slice(from, to));
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  const tail = sharedLength(shortest - start, (from, to) => fromEnd(old, from, to) === fromEnd(changed, from, to));
  return { span: { start, end: old.length - tail }, replacement: changed.slice(start, changed.length - tail) };
}

function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let stride = STRIDE; stride >= 1; stride /= 2)
    while (length + stride <= most && isSame(length, length + stride)) length += stride;
  return length;
}

/** Where two lines differ, if that is within one word. */
export function editedWord(old: string, now: string): Span | undefined {
  const { span } = differenceOf(old, now);
  return /\s/.test(old.slice(span.start, span.end)) ? undefined : span;
}
