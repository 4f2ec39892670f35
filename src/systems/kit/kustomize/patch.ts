import { valueRanges } from "../../../languages/yaml/locate.ts";
import { rewriteFile } from "../../../languages/yaml/rewrite.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit } from "../../../model/fix.ts";
import { type Json, stringAt } from "../../../model/json.ts";
import { type Written, writtenAt } from "../../../model/object-source.ts";
import type { SourceDocument } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import { differenceOf } from "../../../model/text-difference.ts";

/** A strategic merge patch, or the operations of a JSON patch. */
export interface Patch {
  readonly value: Json;
  /** Its document in a file of its own or, with `inline`, in the string that holds it. */
  readonly document: SourceDocument;
  /** Where that string is written. A controller's patch has no holder until the controller's system names it. */
  readonly inline?: { readonly holder: PatchHolder | undefined };
}

export type PatchHolder =
  /** A field of a kustomization file. */
  | { readonly field: FieldPath; readonly document: SourceDocument; readonly body: Json }
  /** A field of a Flux Kustomization or an Argo CD Application. */
  | { readonly field: FieldPath; readonly resource: Resource };

/** The steps of an operation's `path`. */
export function pointerOf(operation: Json | undefined): string[] {
  const steps = (stringAt(operation, "path") ?? "").split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function placeInPatch(patch: Patch, path: FieldPath, span?: Span): Written | undefined {
  const { document, inline } = patch;
  if (!inline) return { document, field: path, span };
  const { holder } = inline;
  if (!holder) return undefined;
  const inString = spanInString(patch, path, span) ?? valueRanges(document, path)[0];
  return "resource" in holder
    ? writtenAt(holder.resource, holder.field, inString)
    : { document: holder.document, field: holder.field, span: inString };
}

/** Makes changes to the patch's value, wherever that is written. */
export function changePatch(patch: Patch, changes: readonly Change[]): DocumentEdit | Edit | undefined {
  const own = { document: patch.document, body: patch.value, changes };
  if (!patch.inline) return own;
  const { holder } = patch.inline;
  const edited = holder && rewriteFile(patch.document.file, [own]);
  if (!holder || edited === undefined) return undefined;
  const { span, replacement } = differenceOf(patch.document.file.text, edited);
  const change: Change = { op: "splice", path: holder.field, span, text: replacement };
  return "resource" in holder
    ? { ...change, resource: holder.resource }
    : { document: holder.document, body: holder.body, changes: [change] };
}

function spanInString({ document, value }: Patch, path: FieldPath, span: Span | undefined): Span | undefined {
  const text = stringAt(value, ...path);
  const [range] = valueRanges(document, path);
  const start = range && text ? document.file.text.indexOf(text, range.start) : -1;
  if (!range || !text || start < 0 || start >= range.end) return undefined;
  return { start: start + (span?.start ?? 0), end: start + (span?.end ?? text.length) };
}
