/** Whether a part of a template runs. */
export type Reach = "yes" | "no" | "maybe";

interface Frame {
  readonly reach: Reach;
  /** Whether an earlier branch of the same `if` ran. */
  readonly taken: Reach;
}

/** The open `if`s and blocks of a template that is read from top to bottom. */
export class Branches {
  private readonly frames: (Frame & { readonly outer: Reach })[] = [];

  get reach(): Reach {
    const frame = this.frames.at(-1);
    return frame ? both(frame.outer, frame.reach) : "yes";
  }

  /** An undefined condition stands for a loop, or anything else that is not followed. */
  open(holds: boolean | undefined): void {
    const reach = reachOf(holds);
    this.frames.push({ outer: this.reach, reach, taken: reach });
  }

  /** Starts the next branch. Its condition is evaluated only if it can be reached. */
  next(condition: () => boolean | undefined): void {
    const frame = this.frames.pop();
    if (!frame) return;
    const left = frame.taken === "maybe" ? "maybe" : reachOf(frame.taken === "no");
    this.frames.push({ ...frame, reach: left });
    const own = this.reach === "no" ? "no" : reachOf(condition());
    const taken = frame.taken === "yes" || own === "yes" ? "yes" : frame.taken === "no" ? own : "maybe";
    this.frames.splice(-1, 1, { outer: frame.outer, reach: both(left, own), taken });
  }

  close(): void {
    this.frames.pop();
  }
}

export function verdictOf(holds: boolean | undefined): string {
  if (holds === undefined) return "not known: what it guards may or may not run";
  return holds ? "true" : "false: the block is skipped";
}

function reachOf(holds: boolean | undefined): Reach {
  return holds === undefined ? "maybe" : holds ? "yes" : "no";
}

function both(a: Reach, b: Reach): Reach {
  return a === "no" || b === "no" ? "no" : a === "yes" ? b : "maybe";
}
