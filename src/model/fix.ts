import type { FieldPath, Span } from "./field-path.ts";
import type { Json, JsonObject } from "./json.ts";
import type { SourceDocument, SourceFile } from "./origin.ts";
import type { Resource } from "./resource.ts";

/** One change to one field, as data. Paths and spans refer to the object before any change of the same fix. */
export type Change =
  /** Sets a field, making the maps above it where they are absent. */
  | { readonly op: "set"; readonly path: FieldPath; readonly value: Json }
  /** Inserts into a list before the index that ends the path. The list's length appends; an absent list is made. */
  | { readonly op: "insert"; readonly path: FieldPath; readonly value: Json }
  | { readonly op: "remove"; readonly path: FieldPath }
  /** Moves a field or list item without quoting its value. `to` is read as in JSON Patch, after the removal. */
  | { readonly op: "move"; readonly path: FieldPath; readonly to: FieldPath }
  /** Replaces part of a string. */
  | { readonly op: "splice"; readonly path: FieldPath; readonly span: Span; readonly text: string };

export type Edit = Change & { readonly resource: Resource };

/** Changes to one document of a file. */
export interface DocumentEdit {
  readonly document: SourceDocument;
  readonly changes: readonly Change[];
  /** The object that the changes were made for. After a build it may differ from the document. */
  readonly body: Json;
  /** A new key goes before these, so that the lines around it need not show their values. */
  readonly keepLast?: readonly string[];
}

/** New text for a span of a file that cannot be read as a document, such as a template. */
export interface TextEdit {
  readonly file: SourceFile;
  readonly span: Span;
  readonly text: string;
}

/** A file's whole new text. A new file has the old text "". */
export interface FileChange {
  readonly file: SourceFile;
  readonly text: string;
}

/** A fix as a system proposes it. Diagnosis tries it, and prints it as a command or a diff. */
export interface Proposal {
  /** Marked text, in the imperative. When findings merge, proposals with one title merge too. */
  readonly title: string;
  /** Changes to one object apply in order, except that splices of one string all count from the old text. */
  readonly edits?: readonly Edit[];
  /** New objects. They must hold no secret value. */
  readonly creates?: readonly JsonObject[];
  /** Changes to the files of a build, tried by building a copy. */
  readonly files?: readonly FileChange[];
  /** Replaces the command that the edits would give. Build it with `world.kubectl` and `shellQuote`. */
  readonly command?: string | undefined;
  /** Quoted words that end the command. Proposals that merge pool theirs. */
  readonly flags?: readonly string[];
  /** Leave it out to have the edits simulated. A proposal with nothing to simulate is advice. */
  readonly status?: "needs-value" | "advice";
  /** The edit lets analysis get further, so faults that appear behind it go into the caveat and do not rule it out. */
  readonly uncovers?: boolean;
  /** Marked text: who may undo it, what must be restarted. */
  readonly caveat?: string | undefined;
}

/** One line of what a fix changes. A `place` names the file, or the object and field, of the lines after it. */
export interface ChangeLine {
  readonly type: "place" | "kept" | "removed" | "added";
  readonly text: string;
}

/** Ends the caveat of a command that pipes through jq. */
export const NEEDS_JQ = "Needs jq";

export interface Fix {
  /** Marked text. */
  readonly title: string;
  readonly status: "simulated" | "needs-value" | "advice";
  /** Already free of secret values and control characters, as is `diff`: show and copy both as they are. */
  readonly command?: string | undefined;
  readonly diff?: string | undefined;
  /** What the command or diff does, to be read. Secret values are hidden in it. Empty where nothing is edited. */
  readonly change?: readonly ChangeLine[] | undefined;
  /** Marked text. */
  readonly caveat?: string | undefined;
}
