import { rewriteFile } from "../../languages/yaml/rewrite.ts";
import { distinctBy, getOrAdd } from "../../model/collections.ts";
import { spliceText } from "../../model/field-path.ts";
import type { Change, DocumentEdit, Edit, FileChange, Proposal, TextEdit } from "../../model/fix.ts";
import type { JsonObject } from "../../model/json.ts";
import { groupBy } from "../../model/multimap.ts";
import { sourceOf } from "../../model/object-source.ts";
import { documentOf, type SourceFile } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import { editableSpot } from "../findings/identity.ts";

/** A larger file is a dump, which nobody edits. */
const LARGEST_EDITED_FILE = 4 << 20;

/** A proposal's edits, sorted by the objects and files that they change. */
export interface Plan {
  readonly objects: readonly { readonly resource: Resource; readonly changes: readonly Change[] }[];
  readonly creates: readonly JsonObject[];
  /** Undefined when a change to a file cannot be written faithfully. */
  readonly files: readonly FileChange[] | undefined;
}

/** The edit of the object that a person writes, where another is made from it. */
function toEditable({ resource, ...change }: Edit): Edit | undefined {
  const spot = editableSpot(resource, change.path);
  if (!spot.field) return undefined;
  const to = change.op === "move" ? editableSpot(resource, change.to).field : spot.field;
  if (!to) return undefined;
  const moved: Change = change.op === "move" ? { ...change, path: spot.field, to } : { ...change, path: spot.field };
  const inSource = sourceOf(spot.resource.origin)?.edit(spot.resource, moved);
  return inSource && "resource" in inSource ? toEditable(inSource) : { ...moved, resource: spot.resource };
}

export const distinct = <T>(items: readonly T[]): T[] => distinctBy(items, (item) => JSON.stringify(item));

/** New objects are written into the file of `home`. */
export function planOf(proposal: Proposal, home: Resource): Plan {
  const byObject = new Map<string, { resource: Resource; changes: Change[] }>();
  for (const { resource, ...change } of (proposal.edits ?? []).flatMap((edit) => toEditable(edit) ?? [])) {
    byObject.set(resource.id, { resource, changes: distinct([...(byObject.get(resource.id)?.changes ?? []), change]) });
  }
  const objects = [...byObject.values()];
  const creates = distinct(proposal.creates ?? []);
  return { objects, creates, files: fileChanges(objects, creates, home, proposal.files ?? []) };
}

/** Undefined when two of them overlap. Several objects may come from one line, and so ask for the same edit. */
function withTextEdits(edits: readonly TextEdit[]): FileChange | undefined {
  const file = edits[0]?.file;
  const parts = distinct(edits.map(({ span, text }) => ({ span, text }))).sort((a, b) => b.span.start - a.span.start);
  if (!file || parts.some(({ span }, index) => span.end > (parts[index - 1]?.span.start ?? span.end))) return undefined;
  return { file, text: parts.reduce((all, { span, text }) => spliceText(all, span, text), file.text) };
}

function fileChanges(
  objects: Plan["objects"],
  creates: Plan["creates"],
  home: Resource,
  given: readonly FileChange[],
): FileChange[] | undefined {
  const byFile = new Map<string, { file: SourceFile; edits: Map<string, DocumentEdit> }>();
  const entryOf = (file: SourceFile): Map<string, DocumentEdit> =>
    getOrAdd(byFile, file.path, () => ({ file, edits: new Map() })).edits;
  const textEdits: TextEdit[] = [];
  for (const { resource, changes } of objects) {
    const source = sourceOf(resource.origin);
    if (!source) continue;
    for (const change of changes) {
      const edit = source.edit(resource, change);
      if (!edit || "resource" in edit) return undefined;
      if ("file" in edit) {
        textEdits.push(edit);
        continue;
      }
      // Several overlays may build the same document.
      const place = `${edit.document.start} ${edit.document.path.join("/")}`;
      const edits = entryOf(edit.document.file);
      edits.set(place, { ...edit, changes: distinct([...(edits.get(place)?.changes ?? []), ...edit.changes]) });
    }
  }
  const homeFile = creates.length > 0 ? documentOf(home.origin)?.file : undefined;
  if (homeFile) entryOf(homeFile);

  const changed = new Map(given.map((change) => [change.file.path, change]));
  if (distinct(given.map(({ file, text }) => [file.path, text])).length > changed.size) return undefined;
  for (const [path, edits] of groupBy(textEdits, ({ file }) => file.path)) {
    const change = changed.has(path) ? undefined : withTextEdits(edits);
    if (!change) return undefined;
    changed.set(path, change);
  }
  for (const { file, edits } of byFile.values()) {
    const mayEdit = file.text.length <= LARGEST_EDITED_FILE && !changed.has(file.path);
    const text = mayEdit
      ? rewriteFile(file, [...edits.values()], file.path === homeFile?.path ? creates : [])
      : undefined;
    if (text === undefined) return undefined;
    changed.set(file.path, { file, text });
  }
  return [...changed.values()];
}
