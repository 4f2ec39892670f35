import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Lookup, present, unanswered } from "../../model/lookup.ts";
import type { SourceFile } from "../../model/origin.ts";
import type { LogWant } from "../../model/wants.ts";
import { checkoutOf, isInCheckout } from "./checkout.ts";
import { type LogSection, logSections } from "./log-sections.ts";
import { decode, type Entry, type FileStore, isWithin, readPart } from "./store.ts";

const TAIL_BYTES = 256 * 1024;
/** `kubectl logs --prefix` */
const PREFIX = /^\[pod\/[^\s/\]]+\/([^\s/\]]+)\](?: |$)/;
/** `kubectl logs --timestamps` */
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)(?: |$)/;
/** What `kubectl cluster-info dump` writes in place of a log that it could not get. */
const NOT_FETCHED = /^Request log error: /;

/** The pod logs that were saved with the manifests. */
export class SavedLogs {
  /** Each holds `<namespace>/<pod>/<container>.log`. The value is its checkout. */
  private readonly folders: Map<string, string> = new Map();
  /** By `<namespace>/<pod>`: the file that holds the pod. */
  private readonly podFiles: Map<string, SourceFile> = new Map();
  /** By `<namespace>/<pod>/<container>`: the logs inside a dump that is one stream. */
  private readonly inline: Map<string, string> = new Map();

  addFolder(folder: string, checkout: string): void {
    this.folders.set(folder, checkout);
  }

  addPod(namespace: string | undefined, name: string, file: SourceFile): void {
    this.podFiles.set(`${namespace}/${name}`, file);
  }

  addSections(sections: readonly LogSection[]): void {
    for (const { key, log } of sections) this.inline.set(key, log);
  }

  read(want: LogWant, store: FileStore): Lookup<string> {
    try {
      const log = this.fromFolder(want, store) ?? this.fromDump(want, store);
      if (log === undefined || NOT_FETCHED.test(log)) return unanswered("its log is not in the files");
      return present(asWritten(log, want.container));
    } catch {
      return unanswered("its log file cannot be read");
    }
  }

  private fromFolder({ namespace, pod, container }: LogWant, store: FileStore): string | undefined {
    for (const [folder, checkout] of this.folders) {
      const entry = fileBelow(folder, join(namespace, pod, `${container}.log`), checkout, store);
      if (!entry) continue;
      if (entry.size <= TAIL_BYTES) return decode(readFileSync(entry.real));
      // The file's first bytes go along for their byte order mark, and are dropped with the line that was cut.
      const tail = readPart(entry.real, entry.size - TAIL_BYTES + (entry.size % 2), TAIL_BYTES);
      return withoutFirstLine(decode(Buffer.concat([readPart(entry.real, 0, 2), tail])));
    }
    return undefined;
  }

  /** With `--output-directory`, `kubectl cluster-info dump` writes `<pod>/logs.txt` beside the namespace's pods. */
  private fromDump({ namespace, pod, container }: LogWant, store: FileStore): string | undefined {
    const key = `${namespace}/${pod}/${container}`;
    const podFile = this.podFiles.get(`${namespace}/${pod}`);
    const folder = podFile && dirname(resolve(podFile.path));
    const entry = folder && fileBelow(folder, join(pod, "logs.txt"), checkoutOf(folder), store);
    const sections = entry ? logSections(decode(readFileSync(entry.real))) : [];
    const log = this.inline.get(key) ?? sections.findLast((section) => section.key === key)?.log;
    return log !== undefined && log.length > TAIL_BYTES ? withoutFirstLine(log.slice(-TAIL_BYTES)) : log;
  }
}

/** The names come from manifests and the links from the checkout. Neither may lead out. */
function fileBelow(folder: string, name: string, checkout: string, store: FileStore): Entry | undefined {
  const path = join(folder, name);
  const entry = isWithin(folder, path) ? store.entry(path) : undefined;
  return entry?.type === "file" && isInCheckout(checkout, entry.real) ? entry : undefined;
}

function withoutFirstLine(text: string): string {
  return text.slice(text.indexOf("\n") + 1);
}

/** The lines as the container wrote them: without what kubectl puts before each, and without other containers' lines. */
function asWritten(saved: string, container: string): string {
  const all = saved.split(/\r?\n/);
  const lines = all.flatMap((line) => {
    const [prefix = "", writer = container] = PREFIX.exec(line) ?? [];
    return writer === container ? [line.slice(prefix.length)] : [];
  });
  // A program may stamp some of its lines itself. kubectl stamps them all, but for its own remarks.
  const stamped = lines.filter((line) => TIMESTAMP.test(line)).length;
  const isStamped = stamped > lines.filter((line) => line !== "").length / 2;
  return (isStamped ? lines.map((line) => line.replace(TIMESTAMP, "")) : lines).join("\n");
}
