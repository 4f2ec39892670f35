/** A position in a text, which a parser moves forwards. */
export class TextCursor {
  at = 0;

  constructor(readonly text: string) {}

  /** Moves past what a sticky pattern matches here, and returns it. Empty when it does not match. */
  take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }

  /** Moves past this text if it stands here, and says whether it did. */
  skip(literal: string): boolean {
    const isHere = this.text.startsWith(literal, this.at);
    if (isHere) this.at += literal.length;
    return isHere;
  }
}
