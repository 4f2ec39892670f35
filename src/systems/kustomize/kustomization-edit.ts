import { parseYamlStream } from "../../languages/yaml/parse.ts";
import { rewriteFile } from "../../languages/yaml/rewrite.ts";
import type { Change, FileChange } from "../../model/fix.ts";
import { isObject, itemsAt, type Json, type JsonObject, listAt } from "../../model/json.ts";
import type { SourceFile } from "../../model/origin.ts";

/** Changes to one kustomization file, worked out from its fields. Undefined when they cannot be made. */
export interface KustomizationEdit {
  readonly file: SourceFile;
  changes(fields: JsonObject): readonly Change[] | undefined;
}

export function appended(fields: JsonObject, field: string, items: readonly Json[]): Change[] {
  const { length } = listAt(fields, field);
  return items.map((value, index) => ({ op: "insert", path: [field, length + index], value }));
}

export function fieldsOf(file: SourceFile): JsonObject {
  const [document] = parseYamlStream(file.text);
  return document && "value" in document && isObject(document.value) ? document.value : {};
}

/** The files' new texts, or undefined when one of the edits cannot be made. */
export function applyEdits(edits: readonly KustomizationEdit[]): FileChange[] | undefined {
  const changed = new Map<string, FileChange>();
  for (const edit of edits) {
    const file = { ...edit.file, text: changed.get(edit.file.path)?.text ?? edit.file.text };
    const [span] = parseYamlStream(file.text);
    const body = fieldsOf(file);
    const changes = edit.changes(body);
    // A diff needs a line of context on each side, and a literal cannot be one.
    const keepLast = itemsAt(body, "secretGenerator").some(({ item }) => item.literals)
      ? ["secretGenerator", "literals"]
      : [];
    const text =
      span &&
      changes &&
      rewriteFile(file, [{ document: { file, start: span.start, end: span.end, path: [] }, changes, body, keepLast }]);
    if (text === undefined) return undefined;
    changed.set(file.path, { file: edit.file, text });
  }
  return [...changed.values()];
}
