import { join } from "node:path";
import { type Lookup, present, unanswered } from "../../model/lookup.ts";
import type { LogWant } from "../../model/wants.ts";
import { type FileStore, isWithin, readPart } from "./store.ts";

const TAIL_BYTES = 256 * 1024;

/** The tail of `<namespace>/<pod>/<container>.log` in the first of the folders that has it. */
export function readLog(
  { namespace, pod, container }: LogWant,
  folders: readonly string[],
  store: FileStore,
): Lookup<string> {
  for (const folder of folders) {
    const entry = store.entry(join(folder, namespace, pod, `${container}.log`));
    // The names come from manifests, and must not lead out of the folder.
    if (entry?.type !== "file" || !isWithin(store.entry(folder)?.real ?? folder, entry.real)) continue;
    try {
      const skipped = Math.max(0, entry.size - TAIL_BYTES);
      const tail = readPart(entry.real, skipped, TAIL_BYTES).toString().replaceAll("\r\n", "\n");
      return present(skipped > 0 ? tail.slice(tail.indexOf("\n") + 1) : tail);
    } catch {
      return unanswered("its log file cannot be read");
    }
  }
  return unanswered("its log is not in the files");
}
