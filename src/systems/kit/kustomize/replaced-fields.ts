import { type FieldPath, type Span, samePath } from "../../../model/field-path.ts";
import type { Change, DocumentEdit } from "../../../model/fix.ts";
import { at, type Json, listAt, stringAt } from "../../../model/json.ts";
import type { Written } from "../../../model/object-source.ts";
import type { SourceDocument } from "../../../model/origin.ts";

/** One of the `fieldPaths` of a replacement's target. */
export interface Replacement {
  readonly fieldPath: string;
  readonly entry: Written;
  /** Where the copied text is written, if a person may edit it there. */
  readonly copied?: CopiedText | undefined;
}

export interface CopiedText {
  readonly document: SourceDocument;
  readonly body: Json;
  readonly field: FieldPath;
  /** Its offset in the field's string, as in a generator's `KEY=text`. */
  readonly start: number;
  readonly text: string;
}

/** The fields that a path such as `spec.containers.[name=web].env.*.value` selects. */
export function fieldsSelected(fieldPath: string, body: Json | undefined): FieldPath[] {
  let fields: FieldPath[] = [[]];
  for (const [step, bracketed] of fieldPath.matchAll(/\[([^\]]*)\]|(?:\\\.|[^.[])+/g)) {
    const [key = "", wanted] = bracketed?.split("=") ?? [step.replaceAll("\\.", ".")];
    fields = fields.flatMap((field): FieldPath[] => {
      const items = listAt(body, ...field);
      if (items.length === 0) return [[...field, key]];
      const fits = (item: Json, index: number): boolean =>
        wanted === undefined ? key === "*" || key === String(index) : (key ? at(item, key) : item) === wanted;
      return items.flatMap((item, index) => (fits(item, index) ? [[...field, index]] : []));
    });
  }
  return fields;
}

export function replacementBehind(
  replacements: readonly Replacement[],
  body: Json,
  field: FieldPath,
): Replacement | undefined {
  return replacements.findLast(({ fieldPath }) => fieldsSelected(fieldPath, body).some((one) => samePath(one, field)));
}

/** The copied text where it is the whole value, else the replacement itself. */
export function placeOfReplaced({ entry, copied }: Replacement, built: Json | undefined, span?: Span): Written {
  if (!copied || copied.text !== built) return entry;
  return { document: copied.document, field: copied.field, span: inCopied(copied, span) };
}

export function editReplaced({ copied }: Replacement, body: Json, change: Change): DocumentEdit | undefined {
  const text = change.op === "splice" ? change.text : change.op === "set" ? change.value : undefined;
  if (!copied || copied.text !== stringAt(body, ...change.path) || typeof text !== "string") return undefined;
  const span = inCopied(copied, change.op === "splice" ? change.span : undefined);
  return { document: copied.document, body: copied.body, changes: [{ op: "splice", path: copied.field, span, text }] };
}

function inCopied({ start, text }: CopiedText, span: Span | undefined): Span {
  return { start: start + (span?.start ?? 0), end: start + (span?.end ?? text.length) };
}
