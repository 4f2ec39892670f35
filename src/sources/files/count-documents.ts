import { readSync } from "node:fs";
import { YAML_LIMITS } from "../../languages/yaml/fault.ts";

/** Reading takes twice the input's size in memory. Larger input is first counted as it streams by. */
export const COUNTED_FROM: number = 128 * 1024 * 1024;
export const TOO_MANY_DOCUMENTS: string = `holds more than ${YAML_LIMITS.documents} documents: split it into several files`;

/** A `---`, an item of a YAML List, or a JSON object at the top or among the `items` that kubectl or jq print. */
const DOCUMENT_START = /\n(?:---\s|- apiVersion:|(?: {4}| {8})?\{\s{0,20}"apiVersion")/g;
const LONGER_THAN_A_START = 64;
const CHUNK_BYTES = 1024 * 1024;

/** True only where that is plain without parsing. The reader of documents has the last word. */
export function holdsTooManyDocuments(...sources: Iterable<Buffer>[]): boolean {
  let count = 0;
  let carried = "";
  for (const chunks of sources)
    for (const chunk of chunks) {
      const text = carried + chunk.toString("latin1");
      let counted = 0;
      for (const match of text.matchAll(DOCUMENT_START)) {
        if (++count > YAML_LIMITS.documents + 1) return true;
        counted = match.index + 1;
      }
      carried = text.slice(Math.max(counted, text.length - LONGER_THAN_A_START));
    }
  return false;
}

/** Each chunk overwrites the one before. */
export function* chunksOf(descriptor: number): Generator<Buffer> {
  const chunk = Buffer.alloc(CHUNK_BYTES);
  for (let position = 0, length = 1; length > 0; position += length) {
    length = readSync(descriptor, chunk, 0, CHUNK_BYTES, position);
    yield chunk.subarray(0, length);
  }
}
