import { TextCursor } from "../text-cursor.ts";
import { YamlFault } from "./fault.ts";

export const END = 0;
export const TAB = 9;
const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const HASH = 35;
export const COLON = 58;

export const isBlank = (code: number): boolean => code === SPACE || code === TAB;
export const isBreak = (code: number): boolean => code === LF || code === CR;
/** Control characters are refused before scanning, so whatever is this low separates words. */
export const isGap = (code: number): boolean => code <= SPACE;

/** A position in one document's text. */
export class Cursor extends TextCursor {
  lineStart = 0;

  get column(): number {
    return this.at - this.lineStart;
  }

  peek(ahead = 0): number {
    const at = this.at + ahead;
    return at < this.text.length ? this.text.charCodeAt(at) : END;
  }

  skipBreak(): void {
    this.at += this.peek() === CR && this.peek(1) === LF ? 2 : 1;
    this.lineStart = this.at;
  }

  skipBlanks(): void {
    while (isBlank(this.peek())) this.at++;
  }

  skipToLineEnd(): void {
    for (let code = this.peek(); code !== END && !isBreak(code); code = this.peek()) this.at++;
  }

  atDocumentMarker(): boolean {
    if (this.at !== this.lineStart || !isGap(this.peek(3))) return false;
    return this.text.startsWith("---", this.at) || this.text.startsWith("...", this.at);
  }

  fault(problem: string, from?: number): YamlFault {
    return new YamlFault("scanner", problem, this.at, from);
  }
}
