import type { Rendering } from "../../../languages/helm/render.ts";
import { jsonOf, nodeAt } from "../../../languages/helm/value-tree.ts";
import { rewriteFile } from "../../../languages/yaml/rewrite.ts";
import { applyChange } from "../../../model/apply-change.ts";
import { type FieldPath, pathBeforeList, spliceText } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit, FileChange, Proposal, TextEdit } from "../../../model/fix.ts";
import type { NamedValue } from "./field-origin.ts";

export function below(change: Change, prefix: FieldPath): Change {
  const path = [...prefix, ...change.path];
  return change.op === "move" ? { ...change, path, to: [...prefix, ...change.to] } : { ...change, path };
}

/**
 * The edit that makes a change to a value. The change's paths count from that value. A default that cannot be edited,
 * as in an archive, is overridden in the user's last layer.
 */
export function valueEdit(
  rendering: Rendering,
  { node, name }: NamedValue,
  change: Change,
): DocumentEdit | Edit | undefined {
  const own = node.layer.edit?.(below(change, node.path));
  if (own || !node.layer.isDefault) return own;
  // A list is replaced whole, so all of it has to be written again.
  const path = pathBeforeList(name);
  const old = nodeAt(rendering.values, path);
  const value = old && applyChange([jsonOf(old)], below(change, [0, ...name.slice(path.length)]));
  const changed = Array.isArray(value) ? value[0] : undefined;
  return changed === undefined ? undefined : setInUsersLayer(rendering, { op: "set", path, value: changed });
}

function setInUsersLayer({ request }: Rendering, change: Change): DocumentEdit | Edit | undefined {
  return request.layers.map((layer) => layer.edit?.(change)).findLast(Boolean);
}

export function fileChangeOf({ file, span, text }: TextEdit): FileChange {
  return { file, text: spliceText(file.text, span, text) };
}

/** An edit that cannot be made, as to a flag or inside an archive, is advice. */
export function proposeEdit(
  title: string,
  edit: DocumentEdit | Edit | TextEdit | undefined,
  uncovers = false,
): Proposal {
  if (edit && "resource" in edit) return { title, edits: [edit], uncovers };
  if (edit && "file" in edit) return { title, files: [fileChangeOf(edit)], uncovers };
  const text = edit && rewriteFile(edit.document.file, [edit]);
  return edit && text !== undefined
    ? { title, files: [{ file: edit.document.file, text }], uncovers }
    : { title, status: "advice" };
}
