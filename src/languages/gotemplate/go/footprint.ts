import type { GoMap, GoValue } from "./values.ts";

// Maps are all that a template can change. So a call gives the same text again, as long as the maps that it read hold
// the same, and it changed none but its own.

/** A key and what it held, or with no key, the list of keys. */
export type Read =
  | { readonly map: GoMap; readonly key: string; readonly value: GoValue }
  | { readonly map: GoMap; readonly key: undefined; readonly value: readonly string[] };

const MOST_READS = 5000;

let mapsMade = 0;
let markChanges = 0;
let running: Footprint | undefined;

/** What one call did to the maps that were there before it. */
export class Footprint {
  readonly reads: Read[] = [];
  private readonly firstOwnMap: number = mapsMade + 1;
  private readonly marks: number = markChanges;
  private oldestChanged: number = Number.POSITIVE_INFINITY;

  /** Whether the call can be left out where its reads still hold. */
  get isRepeatable(): boolean {
    return this.oldestChanged >= this.firstOwnMap && this.marks === markChanges;
  }

  /** Runs the call. What it does counts for the call around it too. */
  follow<T>(call: () => T): T {
    const outer = running;
    running = this;
    try {
      return call();
    } finally {
      running = outer;
      outer?.changed(this.oldestChanged);
      if (outer) for (const read of this.reads) outer.read(read);
    }
  }

  read(read: Read): void {
    if (read.map.serial >= this.firstOwnMap) return;
    if (this.reads.length < MOST_READS) this.reads.push(read);
    else this.changed(0);
  }

  changed(serial: number): void {
    this.oldestChanged = Math.min(this.oldestChanged, serial);
  }
}

export function nextSerial(): number {
  return ++mapsMade;
}

export function runningCall(): Footprint | undefined {
  return running;
}

/** For whatever a function does beyond giving a result. The calls that are open must then run each time. */
export function noteEffect(): void {
  running?.changed(0);
}

/** A map has become secret or unknown. Reads do not show that, so every footprint so far is void. */
export function noteNewMark(): void {
  markChanges++;
}
