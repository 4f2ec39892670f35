import type { FieldPath } from "./field-path.ts";
import type { Json } from "./json.ts";
import type { Resource } from "./resource.ts";
import type { BuildRequest } from "./wants.ts";

/** Where an object came from, which decides where its finding points and what form its fix takes. */
export type Origin =
  | { readonly type: "cluster" }
  /** Handed to the library, or made up by a system. */
  | { readonly type: "memory" }
  | { readonly type: "file"; readonly document: SourceDocument }
  /** The output of kustomize. A generated object has no document of its own. */
  | { readonly type: "built"; readonly build: BuildTrace; readonly document?: SourceDocument }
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

export interface BuildTrace {
  readonly request: BuildRequest;
  /** The kustomization files that the object passed through, innermost first. */
  readonly kustomizations: readonly SourceFile[];
  /** Its name at the start, and after each transformer that changed it. The last entry is the built name. */
  readonly names: readonly NameChange[];
  /** The object as its document has it. */
  readonly source?: Json | undefined;
  /** The patches that may have changed it, innermost first. */
  readonly patches?: readonly Patch[] | undefined;
}

/** A strategic merge patch, or the operations of a JSON patch. */
export interface Patch {
  readonly value: Json;
  /** Its own document, or that of the kustomization that holds it. Undefined when it is in neither. */
  readonly document: SourceDocument | undefined;
  /** It is written as a string in the kustomization's `field`; `within` is its place in that string. */
  readonly inline?: { readonly kustomization: Json; readonly field: FieldPath; readonly within: SourceDocument };
}

export interface NameChange {
  /** `source`, `secretGenerator`, `namespace`, `namePrefix`, `nameSuffix`, `hash`… */
  readonly by: string;
  readonly kustomization?: SourceFile;
  readonly namespace?: string;
  readonly name: string;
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
  return origin.type === "file" || origin.type === "built" ? origin.document : undefined;
}
