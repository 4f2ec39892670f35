import type { FieldPath } from "./field-path.ts";
import type { ObjectSource } from "./object-source.ts";
import type { Resource } from "./resource.ts";

/** Where an object came from, which decides where its finding points and what form its fix takes. */
export type Origin =
  | { readonly type: "cluster" }
  /** Handed to the library, or made up by a system. */
  | { readonly type: "memory" }
  | { readonly type: "file"; readonly document: SourceDocument }
  /** A tool made it from files. */
  | { readonly type: "built"; readonly source: ObjectSource }
  /** A controller makes it from part of another object: its field `from` is the field `to` of `whole`. */
  | { readonly type: "part"; readonly whole: Resource; readonly from: FieldPath; readonly to: FieldPath };

export interface SourceFile {
  /** As shown to the user: relative to the current folder when it is below it, with forward slashes. */
  readonly path: string;
  /** Decoded, without a BOM, with its own line endings. */
  readonly text: string;
  readonly bom?: boolean;
  /** False when `git apply` could not take a diff of it: standard input, outside the current folder, UTF-16. */
  readonly patchable: boolean;
  /** It is YAML only once it is rendered. */
  readonly isTemplate?: boolean;
}

/** One object's place in a file. Positions of fields are worked out only when a finding needs them. */
export interface SourceDocument {
  readonly file: SourceFile;
  /** The offsets of the YAML document or JSON value in the file's text. */
  readonly start: number;
  readonly end: number;
  /** The path to the object inside that document: `["items", 3]` in a List, else empty. */
  readonly path: FieldPath;
}

/** Lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine?: number;
  readonly endColumn?: number;
}

export function documentOf(origin: Origin): SourceDocument | undefined {
  if (origin.type === "file") return origin.document;
  return "source" in origin ? origin.source.document : undefined;
}
