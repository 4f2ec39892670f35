import type { FieldPath, Span } from "../../model/field-path.ts";
import type { Written } from "../../model/object-source.ts";
import type { Location, SourceDocument, SourceFile } from "../../model/origin.ts";
import { behindAlias, entriesAt, sourceOffset, trailOf, treeOf } from "./navigate.ts";
import type { YamlNode } from "./nodes.ts";

/** By the offsets of a document, which all items of a List share. */
const trees: WeakMap<SourceFile, Map<string, YamlNode | undefined>> = new WeakMap();
const lineStarts: WeakMap<SourceFile, number[]> = new WeakMap();

/** Where a field, or a span inside its string, is written. An absent field gives its nearest ancestor. */
export function locate(document: SourceDocument, field: FieldPath, span?: Span): Location {
  const root = rootOf(document);
  const { start, end } = root ? placeOf(root, [...document.path, ...field], span) : { start: 0, end: 0 };
  const last = locateOffset(document.file, document.start + end);
  return { ...locateOffset(document.file, document.start + start), endLine: last.line, endColumn: last.column };
}

export function locateWritten({ document, field, span, at }: Written): Location {
  if (!at) return locate(document, field, span);
  const last = locateOffset(document.file, at.end);
  return { ...locateOffset(document.file, at.start), endLine: last.line, endColumn: last.column };
}

export function locateOffset(file: SourceFile, offset: number): Location {
  const starts = lineStartsOf(file);
  let low = 0;
  for (let high = starts.length; high - low > 1; ) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return { file: file.path, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

/**
 * The file offsets of every scalar value at or below a field, with those that its aliases point to and those that a
 * duplicate key hides. A document whose positions cannot be worked out is one range.
 */
export function valueRanges(document: SourceDocument, field: FieldPath): Span[] {
  const root = rootOf(document);
  if (!root) return [{ start: document.start, end: document.end }];
  let nodes = [root];
  for (const step of [...document.path, ...field])
    nodes = nodes.flatMap((node) => entriesAt(node, step).map((entry) => entry.node));
  const ranges: Span[] = [];
  // A Set's iterator also visits what is added on the way.
  const reached = new Set(nodes.map(behindAlias));
  for (const node of reached) {
    if (node.type === "map") for (const { value } of node.pairs) reached.add(behindAlias(value));
    else if (node.type === "list") for (const item of node.items) reached.add(behindAlias(item));
    else if (node.end > node.start) ranges.push({ start: document.start + node.start, end: document.start + node.end });
  }
  return ranges.sort((a, b) => a.start - b.start);
}

/** A scalar is found at its value, and a collection at its key. */
function placeOf(root: YamlNode, path: FieldPath, span: Span | undefined): Span {
  const trail = trailOf(root, path);
  const entry = trail.at(-1);
  const written = entry?.node ?? root;
  const node = behindAlias(written);
  if (node.type !== "scalar") return entry?.pair?.key ?? headOf(written);
  if (trail.length < path.length || node.end === node.start) return entry?.pair?.key ?? written;
  if (!span || span.start > node.value.length) return written;
  const start = sourceOffset(node, span.start, "start");
  return { start, end: Math.max(start, sourceOffset(node, span.end, "end")) };
}

function headOf(node: YamlNode): Span {
  return (node.type === "map" && node.pairs[0]?.key) || node;
}

/** The document's nodes, with offsets that count from its start. */
export function rootOf({ file, start, end }: SourceDocument): YamlNode | undefined {
  const ofFile = trees.get(file) ?? new Map<string, YamlNode | undefined>();
  trees.set(file, ofFile);
  const key = `${start}-${end}`;
  if (!ofFile.has(key)) ofFile.set(key, treeOf(file.text.slice(start, end)));
  return ofFile.get(key);
}

function lineStartsOf(file: SourceFile): number[] {
  let starts = lineStarts.get(file);
  if (!starts) {
    starts = [0];
    for (let at = file.text.indexOf("\n"); at >= 0; at = file.text.indexOf("\n", at + 1)) starts.push(at + 1);
    lineStarts.set(file, starts);
  }
  return starts;
}
