import { valueRanges } from "../languages/yaml/locate.ts";
import type { DocumentEdit } from "../languages/yaml/rewrite.ts";
import type { FieldPath, Span } from "../model/field-path.ts";
import type { Change } from "../model/fix.ts";
import { isList, stringAt, stringLeaves } from "../model/json.ts";
import { isKind, SECRET } from "../model/kinds.ts";
import { documentOf, type Patch, type SourceDocument } from "../model/origin.ts";
import type { Resource } from "../model/resource.ts";
import { writtenPath } from "../model/written-path.ts";

export interface Written {
  readonly document: SourceDocument;
  readonly field: FieldPath;
  readonly span?: Span | undefined;
}

/** A string in a patch. */
interface Leaf {
  readonly patch: Patch;
  readonly path: FieldPath;
  readonly text: string;
}

/** Where a person wrote a field: in the object's own document, or in the patch that set it. */
export function writtenAt(resource: Resource, field: FieldPath, span?: Span): Written | undefined {
  const { origin, body } = resource;
  const document = documentOf(origin);
  if (origin.type !== "built") return document && { document, field, span };
  const leaf = leafBehind(resource, field);
  const patched = leaf && placeOf(leaf, span);
  if (patched || !document) return patched;
  const prefixes = field.map((_, cut) => writtenPath(field.slice(0, field.length - cut), body, origin.build.source));
  return { document, field: prefixes.find(Boolean) ?? [], span: prefixes[0] && span };
}

/** The same change to the patch that set the field. Undefined when none did, or when it is more than new text. */
export function asPatchEdit(resource: Resource, change: Change): DocumentEdit | undefined {
  const leaf = leafBehind(resource, change.path);
  const text = change.op === "splice" ? change.text : change.op === "set" ? change.value : undefined;
  if (!leaf || typeof text !== "string") return undefined;
  // A transformer renames what the patch names, so only a whole new value fits there.
  if (change.op === "splice" && leaf.text !== stringAt(resource.body, ...change.path)) return undefined;
  const place = placeOf(leaf, change.op === "splice" ? change.span : undefined);
  if (!place) return undefined;
  const { document, field: path, span } = place;
  const body = leaf.patch.inline?.kustomization ?? leaf.patch.value;
  return { document, body, changes: [span ? { op: "splice", path, span, text } : { op: "set", path, value: text }] };
}

/** Nothing marks the values in a Secret's patch as secret, so its lines are never pointed at. */
function leafBehind(resource: Resource, field: FieldPath): Leaf | undefined {
  const { origin, body } = resource;
  const built = stringAt(body, ...field);
  if (origin.type !== "built" || !built || isKind(resource, SECRET)) return undefined;
  const leaves = (origin.build.patches ?? []).toReversed().flatMap((patch) => leavesFor(patch, resource, field));
  const own = writtenPath(field, body, origin.build.source);
  const exact = leaves.find(({ text }) => text === built);
  if (exact || (own && stringAt(origin.build.source, ...own) === built)) return exact;
  return leaves.find(({ text }) => text !== "" && built.includes(text));
}

/** The strings of a patch that may end up in the field. */
function leavesFor(patch: Patch, { body }: Resource, field: FieldPath): Leaf[] {
  const { value } = patch;
  if (!isList(value)) {
    const path = writtenPath(field, body, value);
    const text = path && stringAt(value, ...path);
    return path && text !== undefined ? [{ patch, path, text }] : [];
  }
  // An index in a JSON patch counts in the list as it was then, so only the names are compared.
  const namesOf = (path: FieldPath): string => path.filter((step) => !/^(?:\d+|-)$/.test(String(step))).join("\n");
  return [...stringLeaves(value)].flatMap(({ text, path }) => {
    const [operation = 0, member, ...below] = path;
    const pointer = (stringAt(value, operation, "path") ?? "").split("/").slice(1);
    const target = [...pointer.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")), ...below];
    return member === "value" && namesOf(target) === namesOf(field) ? [{ patch, path, text }] : [];
  });
}

function placeOf({ patch: { document, inline }, path, text }: Leaf, span: Span | undefined): Written | undefined {
  if (!document || !inline) return document && { document, field: path, span };
  const [range] = valueRanges(inline.within, path);
  const start = range ? inline.within.file.text.indexOf(text, range.start) : -1;
  if (!range || start < 0 || start >= range.end) return undefined;
  const inner = span ?? { start: 0, end: text.length };
  return { document, field: inline.field, span: { start: start + inner.start, end: start + inner.end } };
}
