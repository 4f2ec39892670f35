import type { FieldPath, Span } from "../../model/field-path.ts";
import type { Location, SourceDocument } from "../../model/origin.ts";

/** Where a field, or a span inside its string, is written. An absent field gives its nearest ancestor. */
export function locate(document: SourceDocument, _field: FieldPath, _span?: Span): Location {
  return { file: document.file.path, line: 1, column: 1 };
}

/** The file offsets of every scalar value at or below a field, with those that its aliases point to. */
export function valueRanges(_document: SourceDocument, _field: FieldPath): Span[] {
  return [];
}
