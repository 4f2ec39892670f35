import { EventEmitter } from "node:events";
import { splitInput } from "./keys/split-input.ts";
import type { Size } from "./view.ts";

const UNFINISHED_INPUT_MILLISECONDS = 1000;

/** Ink's standard input. It hands over one key or paste at a time, and leaves the terminal's modes to `Terminal`. */
export class Keyboard extends EventEmitter {
  readonly isTTY = true;
  private readonly waiting: string[] = [];
  private unfinished = { text: "", since: 0 };

  readonly receive = (text: string): void => {
    // A paste whose end never came must not swallow the keys after it.
    const recent = Date.now() - this.unfinished.since < UNFINISHED_INPUT_MILLISECONDS;
    const { pieces, rest } = splitInput((recent ? this.unfinished.text : "") + text);
    this.unfinished = { text: rest, since: Date.now() };
    for (const piece of pieces) this.waiting.push(piece);
    this.emit("readable");
  };

  read(): string | null {
    return this.waiting.shift() ?? null;
  }

  setRawMode(): void {}
  setEncoding(): void {}
  ref(): void {}
  unref(): void {}
}

/** Ink's standard output. Each write is one whole frame. */
export class Frames extends EventEmitter {
  constructor(
    private readonly size: () => Size,
    private readonly show: (rows: readonly string[]) => void,
  ) {
    super();
  }

  get columns(): number {
    return this.size().width;
  }

  write(frame: string): void {
    this.show(frame.split("\n"));
  }
}
