import { constants, isAscii, isUtf8 } from "node:buffer";
import { closeSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { SourceFile } from "../../model/origin.ts";

export const LARGEST_FILE: number = constants.MAX_STRING_LENGTH;
export const STANDARD_INPUT = "<stdin>";

export interface TextFile extends SourceFile {
  readonly utf16?: boolean;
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
    return file;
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

export function shownPath(real: string): string {
  return withSlashes(isWithin(process.cwd(), real) ? relative(process.cwd(), real) || "." : real);
}

/** Up to `length` bytes from `position`. */
export function readPart(path: string, position: number, length: number): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a pipe to its end, unless it turns out to be binary or too large. */
export async function readStream(stream: AsyncIterable<Buffer>, path: string): Promise<TextFile | Unreadable> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    const refusal = size === 0 ? refusalOf(path, chunk, 0) : refusalOf(path, Buffer.alloc(0), size + chunk.length);
    if (refusal) return refusal;
    chunks.push(chunk);
    size += chunk.length;
  }
  return { ...decode(Buffer.concat(chunks), path), patchable: false };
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
    return refusalOf(path, readPart(real, 0, Math.min(size, 8192)), size) ?? decode(readFileSync(real), path);
  } catch (thrown) {
    return { path, reason: `cannot be read (${(thrown as NodeJS.ErrnoException).code})`, suspect: true };
  }
}

function refusalOf(path: string, head: Buffer, size: number): Unreadable | undefined {
  if (head.includes(0) && !utf16Of(head)) {
    const suspect = head.toString("latin1").replaceAll("\0", "").includes("apiVersion:") && !head.includes("\0\0");
    const reason = suspect
      ? "is UTF-16 without a byte order mark, which kubectl rejects: save it as UTF-8"
      : "is not text";
    return { path, reason, suspect };
  }
  if (size <= LARGEST_FILE) return undefined;
  return { path, reason: "is over the limit of 512 MiB: split it into several files", suspect: true };
}

function utf16Of(bytes: Buffer): string | undefined {
  return { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
}

function decode(bytes: Buffer, path: string): TextFile {
  const utf16 = utf16Of(bytes);
  if (utf16) return { path, text: new TextDecoder(utf16).decode(bytes), utf16: true, patchable: false };
  // A dump is nearly always ASCII, which needs only copying.
  if (isAscii(bytes)) return { path, text: bytes.toString("latin1"), bom: false, patchable: !isAbsolute(path) };
  const bom = bytes.toString("hex", 0, 3) === "efbbbf";
  return { path, text: bytes.toString("utf8", bom ? 3 : 0), bom, patchable: !isAbsolute(path) && isUtf8(bytes) };
}
