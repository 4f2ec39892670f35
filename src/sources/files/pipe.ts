import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COUNTED_FROM, chunksOf, limitPassedBy } from "./count-documents.ts";
import { refusalOf, type TextFile, textFile, type Unreadable } from "./store.ts";

/** A pipe does not tell its size. What follows this much waits on disk, so that finding it too large costs little memory. */
const MOST_IN_MEMORY = 256 * 1024 * 1024;

/** Reads a pipe to its end, unless it turns out to be binary or too large. */
export async function readPipe(stream: AsyncIterable<Buffer>, path: string): Promise<TextFile | Unreadable> {
  const chunks: Buffer[] = [];
  let size = 0;
  let held = 0;
  let overflow: number | undefined;
  try {
    for await (const chunk of stream) {
      const refusal = refusalOf(path, chunk.subarray(0, size === 0 ? undefined : 0), size + chunk.length);
      if (refusal) return refusal;
      size += chunk.length;
      if (size <= MOST_IN_MEMORY) {
        chunks.push(chunk);
        held = size;
      } else {
        overflow ??= openNamelessFile();
        writeFileSync(overflow, chunk);
      }
    }
    const reason = size > COUNTED_FROM && limitPassedBy(chunks, overflow === undefined ? [] : chunksOf(overflow));
    if (reason) return { path, reason, suspect: true };
    const bytes = Buffer.concat(chunks.splice(0), size);
    if (overflow !== undefined) readSync(overflow, bytes, held, size - held, 0);
    return { ...textFile(path, bytes), patchable: false };
  } catch (thrown) {
    return { path, reason: `cannot be read (${(thrown as NodeJS.ErrnoException).code})`, suspect: true };
  } finally {
    if (overflow !== undefined) closeSync(overflow);
  }
}

/** It may hold secrets, so it has no name by which to outlive the program. */
function openNamelessFile(): number {
  const path = join(tmpdir(), `kt-pipe-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}
