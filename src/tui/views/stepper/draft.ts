import type { Span } from "../../../model/field-path.ts";
import { lineEndAt, lineStartAt } from "../../../model/lines.ts";

/** A text that is being edited. */
export interface Draft {
  readonly text: string;
  readonly cursor: number;
}

let segmenter: Intl.Segmenter | undefined;

/** The characters as a reader counts them: an accent or a joined emoji is never split. */
function charactersOf(text: string): string[] {
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Where a key moves the cursor. */
export function cursorAfter({ text, cursor }: Draft, key: string): number {
  const [start, end] = [lineStartAt(text, cursor), lineEndAt(text, cursor)];
  switch (key) {
    case "left":
      return cursor - (charactersOf(text.slice(Math.max(0, cursor - 32), cursor)).at(-1)?.length ?? 0);
    case "right":
      return cursor + (charactersOf(text.slice(cursor, cursor + 32))[0]?.length ?? 0);
    case "up":
      return start === 0 ? cursor : Math.min(start - 1, lineStartAt(text, start - 1) + cursor - start);
    case "down":
      return end === text.length ? cursor : Math.min(lineEndAt(text, end + 1), end + 1 + cursor - start);
    default:
      return key === "home" || key === "ctrl-a" ? start : end;
  }
}

/** What a key deletes. */
export function deletedBy(draft: Draft, key: string): Span {
  const { text, cursor } = draft;
  if (key === "delete") return { start: cursor, end: cursorAfter(draft, "right") };
  const word = key === "ctrl-w" ? /[\w-]+ *$/.exec(text.slice(Math.max(0, cursor - 300), cursor))?.[0] : undefined;
  return { start: word ? cursor - word.length : cursorAfter(draft, "left"), end: cursor };
}
