import { countWhile, getOrAdd } from "../../model/collections.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import type { Written } from "../../model/object-source.ts";
import type { Location, SourceDocument, SourceFile } from "../../model/origin.ts";
import { behindAlias, nodesAt, scalarsIn, sourceOffset, trailOf, treeOf } from "./navigate.ts";
import type { YamlNode } from "./nodes.ts";

/** By the offsets of a document, which all items of a List share. */
const trees: WeakMap<SourceFile, Map<string, YamlNode | undefined>> = new WeakMap();
const lineStarts: WeakMap<SourceFile, number[]> = new WeakMap();

/** Where a field, or a span inside its string, is written. An absent field gives its nearest ancestor. */
export function locate(document: SourceDocument, field: FieldPath, span?: Span): Location {
  const root = rootOf(document);
  const { start, end } = root ? placeOf(root, [...document.path, ...field], span) : { start: 0, end: 0 };
  return locateSpan(document.file, { start: document.start + start, end: document.start + end });
}

export function locateWritten({ document, field, span, at }: Written): Location {
  return at ? locateSpan(document.file, at) : locate(document, field, span);
}

function locateSpan(file: SourceFile, { start, end }: Span): Location {
  const last = locateOffset(file, end);
  return { ...locateOffset(file, start), endLine: last.line, endColumn: last.column };
}

/** Where a line starts, counted from 1. */
export function offsetOfLine(file: SourceFile, line: number): number {
  return lineStartsOf(file)[line - 1] ?? 0;
}

export function locateOffset(file: SourceFile, offset: number): Location {
  const starts = lineStartsOf(file);
  const line = Math.max(
    1,
    countWhile(starts, (start) => start <= offset),
  );
  return { file: file.path, line, column: offset - (starts[line - 1] ?? 0) + 1 };
}

/**
 * The file offsets of every scalar value at or below a field, with those that its aliases point to and those that a
 * duplicate key hides. A document whose positions cannot be worked out is one range.
 */
export function valueRanges(document: SourceDocument, field: FieldPath): Span[] {
  const root = rootOf(document);
  if (!root) return [{ start: document.start, end: document.end }];
  return scalarsIn(nodesAt(root, [...document.path, ...field]))
    .filter(({ start, end }) => end > start)
    .map(({ start, end }) => ({ start: document.start + start, end: document.start + end }))
    .sort((a, b) => a.start - b.start);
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
  const ofFile = getOrAdd(trees, file, () => new Map());
  const key = `${start}-${end}`;
  if (!ofFile.has(key)) ofFile.set(key, treeOf(file.text.slice(start, end)));
  return ofFile.get(key);
}

function lineStartsOf(file: SourceFile): number[] {
  return getOrAdd(lineStarts, file, () => {
    const { text } = file;
    const starts = [0];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
    return starts;
  });
}
