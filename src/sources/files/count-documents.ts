import { readSync } from "node:fs";
import { YAML_LIMITS } from "../../languages/yaml/fault.ts";

/** Reading takes twice the input's size in memory. Larger input is first counted as it streams by. */
export const COUNTED_FROM: number = 128 * 1024 * 1024;

/**
 * The first group starts a document: a `---`, an item of a YAML List, or a JSON object at the top or among the `items`
 * that kubectl or jq print. The second is any key that an object or a List has.
 */
const LANDMARK = /(\n(?=---\s|- apiVersion:|(?: {4}| {8})?\{\s{0,20}"apiVersion"))|(apiVersion|items)"?:/g;
const LONGER_THAN_A_LANDMARK = 64;
const CHUNK_BYTES = 1024 * 1024;
const SAMPLED_ONE_IN = 8;

/**
 * Why input of more than COUNTED_FROM bytes is past a limit, where that is plain without parsing. Otherwise the reader
 * of documents has the last word.
 */
export function limitPassedBy(...sources: Iterable<Buffer>[]): string | undefined {
  const { documents, keys } = landmarksIn(sources);
  if (documents > YAML_LIMITS.documents + 1)
    return `holds more than ${YAML_LIMITS.documents} documents: split it into several files`;
  const isOneObject = keys === 1 && documents <= 1;
  return isOneObject ? `holds one object, which is past the limit of ${YAML_LIMITS.size} characters` : undefined;
}

/** The same for a file. An even sample spares a large dump the whole count, where it is far from both limits. */
export function limitPassedByFile(descriptor: number): string | undefined {
  const { documents, keys } = landmarksIn([chunksOf(descriptor, SAMPLED_ONE_IN)]);
  const isFarFromLimits = keys > 1 && documents * SAMPLED_ONE_IN < YAML_LIMITS.documents / 2;
  return isFarFromLimits ? undefined : limitPassedBy(chunksOf(descriptor));
}

/** Stops counting once there are too many documents. */
function landmarksIn(sources: readonly Iterable<Buffer>[]): { documents: number; keys: number } {
  let [documents, keys] = [0, 0];
  let carried = "";
  for (const chunks of sources)
    for (const chunk of chunks) {
      const text = carried + chunk.toString("latin1");
      let counted = 0;
      for (const { 1: start, index } of text.matchAll(LANDMARK)) {
        if (start === undefined) keys++;
        else if (++documents > YAML_LIMITS.documents + 1) return { documents, keys };
        counted = index + 1;
      }
      carried = text.slice(Math.max(counted, text.length - LONGER_THAN_A_LANDMARK));
    }
  return { documents, keys };
}

/** Each chunk overwrites the one before. With a `stride` of 2, every other one is left out. */
export function* chunksOf(descriptor: number, stride = 1): Generator<Buffer> {
  const chunk = Buffer.alloc(CHUNK_BYTES);
  for (let position = 0, length = 1; length > 0; position += length * stride) {
    length = readSync(descriptor, chunk, 0, CHUNK_BYTES, position);
    yield chunk.subarray(0, length);
  }
}
