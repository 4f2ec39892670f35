import { valueRanges } from "../../../languages/yaml/locate.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Change, DocumentEdit } from "../../../model/fix.ts";
import { isList, type Json, stringAt, stringLeaves } from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import type { Written } from "../../../model/object-source.ts";
import type { SourceDocument } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import { writtenPath } from "../../../model/written-path.ts";

/** A strategic merge patch, or the operations of a JSON patch. */
export interface Patch {
  readonly value: Json;
  /** Its own document, or that of the kustomization that holds it. Undefined when it is in neither. */
  readonly document: SourceDocument | undefined;
  /** It is written as a string in the kustomization's `field`; `within` is its place in that string. */
  readonly inline?: { readonly kustomization: Json; readonly field: FieldPath; readonly within: SourceDocument };
}

export interface Patched {
  /** The object as its manifest has it. */
  readonly source?: Json | undefined;
  /** The patches that may have changed it, innermost first. */
  readonly patches?: readonly Patch[] | undefined;
}

/** A string in a patch. */
interface Leaf {
  readonly patch: Patch;
  readonly path: FieldPath;
  readonly text: string;
}

/** Undefined when no patch set the field. */
export function placeInPatch(resource: Resource, patched: Patched, field: FieldPath, span?: Span): Written | undefined {
  const leaf = leafBehind(resource, patched, field);
  return leaf && placeOf(leaf, span);
}

/** The same change to the patch that set the field. Undefined when none did, or when it is more than new text. */
export function editInPatch(resource: Resource, patched: Patched, change: Change): DocumentEdit | undefined {
  const leaf = leafBehind(resource, patched, change.path);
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
function leafBehind(resource: Resource, { source, patches = [] }: Patched, field: FieldPath): Leaf | undefined {
  const { body } = resource;
  const built = stringAt(body, ...field);
  if (!built || isKind(resource, SECRET)) return undefined;
  const leaves = patches.toReversed().flatMap((patch) => leavesFor(patch, resource, field));
  const own = writtenPath(field, body, source);
  const exact = leaves.find(({ text }) => text === built);
  if (exact || (own && stringAt(source, ...own) === built)) return exact;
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
