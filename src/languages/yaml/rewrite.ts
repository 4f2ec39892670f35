import type { Change } from "../../model/fix.ts";
import type { JsonObject } from "../../model/json.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";

export interface DocumentEdit {
  readonly document: SourceDocument;
  readonly changes: readonly Change[];
  /** The object that the changes were made for. After a build it may differ from the document. */
  readonly body: JsonObject;
}

/**
 * The file's text with the changes made and new documents appended, keeping comments, layout and line endings.
 * Undefined when that cannot be done faithfully, as when the document does not hold what a change expects.
 */
export function rewriteFile(
  _file: SourceFile,
  _edits: readonly DocumentEdit[],
  _append: readonly JsonObject[] = [],
): string | undefined {
  return undefined;
}
