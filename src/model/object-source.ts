import type { FieldPath, Span } from "./field-path.ts";
import type { StepperStart } from "./finding.ts";
import type { Change, DocumentEdit, Edit, Proposal, TextEdit } from "./fix.ts";
import type { Link } from "./graph.ts";
import type { Origin, SourceDocument, SourceFile } from "./origin.ts";
import type { Resource } from "./resource.ts";
import type { TemplateField } from "./template-field.ts";
import type { BuildRequest, SourceFiles } from "./wants.ts";

/** A field of a document, or a span of its string. */
export interface Written {
  readonly document: SourceDocument;
  readonly field: FieldPath;
  readonly span?: Span | undefined;
  /** Offsets in the file, in place of a field, where the file cannot be read as a document. */
  readonly at?: Span | undefined;
}

export function writtenIn(file: SourceFile, { start, end }: Span): Written {
  return { document: { file, start: 0, end: file.text.length, path: [] }, field: [], at: { start, end } };
}

export interface SecretField {
  readonly field: FieldPath;
  readonly values: readonly string[];
}

/** How a tool arrived at a field. */
export interface Provenance {
  /** Marked text, added to a finding's message. */
  readonly sentence: string | undefined;
  /** In the direction of data flow, up to the object. */
  readonly links: readonly Link[];
  readonly stepper: StepperStart;
}

/** A key or a named list item that the object's manifest has, and that the tool took out. */
export interface Removal {
  readonly name: string;
  /** Marked text: what took it out. */
  readonly sentence: string;
  readonly written?: Written | undefined;
  fix(): Proposal;
}

export interface RenderedFrom {
  readonly sources: SourceFiles;
  /** A scan guessed the settings. Its objects give way once a controller's object renders the same files. */
  readonly isGuess: boolean;
  /** The files that gave its settings. */
  readonly settings?: readonly (SourceFile | undefined)[] | undefined;
}

/** Where an object's fields were written. Each tool that builds objects from files implements it. */
export interface ObjectSource {
  /** The object's own manifest. A generated object has none. */
  readonly document: SourceDocument | undefined;
  /** The build that gives the object. A fix is tried by asking for it again with the changed files. */
  readonly build: BuildRequest | undefined;
  /** The files that a system or a scan rendered it from. */
  readonly renderedFrom?: RenderedFrom;
  /** Where a person would look for the field. It may lie in any document, such as a patch or a file of values. */
  locate(object: Resource, field: FieldPath, span?: Span): Written | undefined;
  /** The change to a document, or to another object, that has this effect. Undefined when there is none. */
  edit(object: Resource, change: Change): DocumentEdit | Edit | TextEdit | undefined;
  /** The places in its files that hold secret values, given the object's own secret fields. */
  secretPlaces(secretFields: readonly FieldPath[]): Written[];
  /** The fields of the object that its secret inputs went into. */
  secrets?(object: Resource): readonly SecretField[];
  /** The fields that can be stepped through. */
  templates?(object: Resource): readonly TemplateField[];
  removals?(object: Resource): readonly Removal[];
  provenance?(object: Resource, field: FieldPath, span?: Span): Provenance | undefined;
}

/** An object that stands in a file as it is applied. */
export class PlainManifest implements ObjectSource {
  constructor(
    readonly document: SourceDocument,
    /** Set when a controller gathers it from a folder. */
    readonly build: BuildRequest | undefined = undefined,
  ) {}

  locate(_: Resource, field: FieldPath, span?: Span): Written {
    return { document: this.document, field, span };
  }

  edit({ body }: Resource, change: Change): DocumentEdit {
    return { document: this.document, body, changes: [change] };
  }

  secretPlaces(secretFields: readonly FieldPath[]): Written[] {
    return secretFields.map((field) => ({ document: this.document, field }));
  }
}

/** Undefined for an object that no file gives. */
export function sourceOf(origin: Origin): ObjectSource | undefined {
  if (origin.type === "file") return new PlainManifest(origin.document);
  return "source" in origin ? origin.source : undefined;
}

export function writtenAt(object: Resource, field: FieldPath = [], span?: Span): Written | undefined {
  return sourceOf(object.origin)?.locate(object, field, span);
}

export function renderedFrom({ origin }: Resource): RenderedFrom | undefined {
  return sourceOf(origin)?.renderedFrom;
}

export function buildOf({ origin }: Resource): BuildRequest | undefined {
  return sourceOf(origin)?.build;
}
