import { constants, isUtf8 } from "node:buffer";
import { closeSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { SourceFile } from "../../model/origin.ts";
import { COUNTED_FROM, limitPassedByFile } from "./count-documents.ts";
import { copyHolding } from "./revision-copies.ts";

export const LARGEST_FILE: number = constants.MAX_STRING_LENGTH;
const RELEASED_FROM = 1024 * 1024;
export const STANDARD_INPUT = "<stdin>";

export interface TextFile extends SourceFile {
  readonly utf16?: boolean | undefined;
}

export interface Unreadable {
  readonly path: string;
  /** Follows the path in a sentence: "is not text". */
  readonly reason: string;
  /** It is UTF-16 but for the missing mark, or cannot be opened: a manifest may hide in it. */
  readonly suspect: boolean;
}

export interface Entry {
  /** With every link resolved. */
  readonly real: string;
  readonly type: "file" | "folder" | "other";
  readonly size: number;
  /** Differs after a change. */
  readonly stamp: string;
}

/** Reads each file once, so that every reader of an unchanged file gets the same SourceFile. */
export class FileStore {
  private readonly entries: Map<string, Entry | undefined> = new Map();
  private readonly files: Map<string, { stamp: string; file: TextFile | Unreadable }> = new Map();
  private readonly realPaths: Map<string, string> = new Map();

  /** Undefined for what does not exist, a link loop included. */
  entry(path: string): Entry | undefined {
    if (!this.entries.has(path)) this.entries.set(path, entryAt(path));
    return this.entries.get(path);
  }

  read(entry: Entry): TextFile | Unreadable {
    const known = this.files.get(entry.real);
    if (known?.stamp === entry.stamp) return known.file;
    const file = readEntry(entry);
    this.files.set(entry.real, { stamp: entry.stamp, file });
    this.realPaths.set(file.path, entry.real);
    return file;
  }

  /** Where a file that has been read lies on the disk. */
  realPathOf({ path }: SourceFile): string {
    return this.realPaths.get(path) ?? resolve(path);
  }

  /** Every path that was looked for, found or not. */
  paths(): string[] {
    return [...this.entries].flatMap(([path, entry]) => (entry ? [path, entry.real] : [path]));
  }

  /** Looks at the disk again from now on. */
  refresh(): void {
    this.entries.clear();
  }
}

export function isText(file: TextFile | Unreadable): file is TextFile {
  return "text" in file;
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, "/");
}

export function shownPath(path: string): string {
  const copy = copyHolding(path);
  const real = copy ? copy.original + path.slice(copy.root.length) : path;
  return withSlashes(isWithin(process.cwd(), real) ? relative(process.cwd(), real) || "." : real);
}

/** Up to `length` bytes from `position`. */
export function readPart(path: string, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const read = withFile(path, (descriptor) => readSync(descriptor, bytes, 0, length, position));
  return bytes.subarray(0, read);
}

function withFile<T>(path: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, "r");
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The one place where bytes become text: UTF-8, or UTF-16 after its byte order mark. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export function textFile(path: string, bytes: Buffer): TextFile {
  const mark = getBOMEncoding(bytes);
  const patchable = !isAbsolute(path) && isUtf8(bytes);
  return { path, text: decode(bytes), bom: mark === "utf-8", utf16: mark?.startsWith("utf-16"), patchable };
}

/** Why a file of this size that starts with these bytes is not read. */
export function refusalOf(path: string, head: Buffer, size: number): Unreadable | undefined {
  if (size > LARGEST_FILE)
    return { path, reason: "is over the limit of 512 MiB: split it into several files", suspect: true };
  const text = decode(head);
  if (!text.includes("\0")) return undefined;
  const suspect = text.replaceAll("\0", "").includes("apiVersion");
  return {
    path,
    reason: suspect
      ? "is not text: it holds NUL bytes, as UTF-16 without its byte order mark does. Save it as UTF-8"
      : "is not text",
    suspect,
  };
}

function entryAt(path: string): Entry | undefined {
  try {
    const stats = statSync(path);
    const type = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
    const real = type === "other" ? path : realpathSync.native(path);
    return { real, type, size: stats.size, stamp: `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` };
  } catch {
    return undefined;
  }
}

function readEntry({ real, size, type }: Entry): TextFile | Unreadable {
  const path = shownPath(real);
  if (type !== "file") return { path, reason: "is not a regular file", suspect: false };
  try {
    const refusal = refusalOf(path, readPart(real, 0, Math.min(size, 8192)), size);
    if (refusal) return refusal;
    const reason = size > COUNTED_FROM && withFile(real, limitPassedByFile);
    if (reason) return { path, reason, suspect: true };
    const bytes = readFileSync(real);
    const file = textFile(path, bytes);
    if (size > RELEASED_FROM) release(bytes);
    return file;
  } catch (thrown) {
    return { path, reason: `cannot be read (${(thrown as NodeJS.ErrnoException).code})`, suspect: true };
  }
}

/** Frees a large file's bytes at once, by sending them nowhere. The collector would keep them beside the text for long. */
function release({ buffer }: Buffer<ArrayBuffer>): void {
  const { port1: closed } = new MessageChannel();
  closed.close();
  closed.postMessage(null, [buffer]);
}
