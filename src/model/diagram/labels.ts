import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import type { Row } from "./rows.ts";

// Fits a row's words to its box. The layout needs these sizes before anything is drawn.

export const cellsIn = (text: string): number => stringWidth(text);

/** Keeps both ends of a name, and the end of a path. */
export function shortened({ label, links: [link] }: Row, width: number): string {
  if (stringWidth(label) <= width) return label;
  const steps = link?.kind === "file" ? label.split("/") : [];
  const ends = [...steps.map((_, index) => `…/${steps.slice(index).join("/")}`), ...steps.slice(-1)];
  const end = ends.find((each) => stringWidth(each) <= width);
  if (end) return end;
  const characters = [...(steps.at(-1) ?? label)];
  for (let kept = width - 1; ; kept--) {
    const start = Math.ceil(kept / 2);
    const short = `${characters.slice(0, start).join("")}…${kept > start ? characters.slice(start - kept).join("") : ""}`;
    if (kept <= 0 || stringWidth(short) <= width) return short;
  }
}

/** A path that is longer than a line breaks after a dot or a slash. */
export function wrappedAtSteps(text: string, width: number): string[] {
  const longStart = new RegExp(`(?=\\S{${width + 1}})\\S{1,${width - 1}}[./]`, "g");
  return wrapAnsi(text.replace(longStart, "$&\n"), width, { hard: true }).split("\n");
}
