import { isDeepStrictEqual } from "node:util";
import { applyChange, inApplyOrder } from "../../model/apply-change.ts";
import { type FieldPath, type Span, samePath } from "../../model/field-path.ts";
import type { Change, DocumentEdit } from "../../model/fix.ts";
import { at, isList, type Json, type JsonObject, listAt, parseJson } from "../../model/json.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";
import { writtenPath } from "../../model/written-path.ts";
import { type Dialect, Editor, sizeOf } from "./editor.ts";
import { rootOf } from "./locate.ts";
import { behindAlias, type Entry, trailOf, treeOf } from "./navigate.ts";
import { newDocument } from "./new-document.ts";
import type { YamlNode } from "./nodes.ts";
import { parseYaml } from "./parse.ts";

/**
 * The file's text with the changes made and new documents appended, keeping comments, layout and line endings.
 * Undefined when that cannot be done faithfully, as when the document does not hold what a change expects.
 */
export function rewriteFile(
  file: SourceFile,
  edits: readonly DocumentEdit[],
  append: readonly JsonObject[] = [],
): string | undefined {
  const newline = file.text[file.text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const parts = edits.map(({ document }) => itemOf(document));
  // An item that cannot stand alone takes the others of its List with it.
  const whole = new Set(edits.filter((_, index) => !parts[index]).map(({ document }) => document.start));
  const rewritten = new Map<number, { end: number; text: string; margin: number }>();
  for (const [index, { document, changes, body, keepLast = [] }] of edits.entries()) {
    const item = whole.has(document.start) ? undefined : parts[index];
    const { start, end, margin, path } = item ?? { ...document, margin: 0 };
    let text: string | undefined = rewritten.get(start)?.text ?? " ".repeat(margin) + file.text.slice(start, end);
    let built: Json | undefined = body;
    const dialect = { newline, keepLast, json: isJson(text) };
    for (const change of inApplyOrder(changes)) {
      const written = asWritten(change, built, read(text, dialect), path);
      text = written && rewriteDocument(text, written, dialect);
      if (text === undefined) return undefined;
      built = applyChange(built, change);
    }
    rewritten.set(start, { end, text, margin });
  }
  let text = "";
  let position = 0;
  for (const [start, part] of [...rewritten].sort(([a], [b]) => a - b)) {
    text += file.text.slice(position, start) + part.text.slice(part.margin);
    position = part.end;
  }
  text += file.text.slice(position);
  if (append.length === 0) return text;
  const json = isJson(text);
  const added = append.map((body) => (json ? `${JSON.stringify(body, null, 2)}\n` : `---\n${newDocument(body)}`));
  return text + `${text === "" || text.endsWith("\n") ? "" : "\n"}${added.join("")}`.replaceAll("\n", newline);
}

/**
 * An item of a List as a document of its own, so that an edit reads back the item and not the whole List.
 * `margin` spaces stand for what goes before it on its line. Undefined when it shares a value through an anchor.
 */
function itemOf(document: SourceDocument): (Span & { margin: number; path: FieldPath }) | undefined {
  const root = document.path.length > 0 ? rootOf(document) : undefined;
  const trail = root ? trailOf(root, document.path) : [];
  const entry = trail[document.path.length - 1];
  if (
    entry?.node.type !== "map" ||
    trail.some(({ node }) => node.anchored || node.type === "alias") ||
    isShared(entry.node)
  )
    return undefined;
  const { node, parent, index } = entry;
  const start = document.start + node.start;
  if (node.flow) return { start, end: document.start + node.end, margin: 0, path: [] };
  // A block runs up to the line of the next item, since the blank lines after a block scalar may be part of it.
  const lineStart = (offset: number): number => document.file.text.lastIndexOf("\n", offset) + 1;
  const next = parent.type === "list" ? parent.starts[index + 1] : undefined;
  const rest = document.file.text.slice(document.start + node.end, document.end);
  const end =
    next === undefined
      ? document.start + node.end + (/^.*(?:\r?\n\s*\n|\r?\n)?/.exec(rest)?.[0].length ?? 0)
      : lineStart(document.start + next);
  return { start, end, margin: start - lineStart(start), path: [] };
}

function isShared(node: YamlNode): boolean {
  if (node.type === "alias" || node.anchored) return true;
  if (node.type === "scalar") return false;
  return (node.type === "list" ? node.items : node.pairs.flatMap(({ key, value }) => [key, value])).some(isShared);
}

function isJson(text: string): boolean {
  return /^\s*\{/.test(text) && parseJson(text) !== undefined;
}

function read(text: string, { json }: Dialect): Json | undefined {
  if (json) return parseJson(text);
  const parsed = parseYaml(text);
  return "value" in parsed ? parsed.value : undefined;
}

/** The same change in the document's terms, or undefined when a build, not the document, gave the field its value. */
function asWritten(
  change: Change,
  built: Json | undefined,
  root: Json | undefined,
  base: FieldPath,
): Change | undefined {
  const source = at(root, ...base);
  const inList = change.op === "insert" && typeof change.path.at(-1) === "number";
  const path = writtenPath(inList ? change.path.slice(0, -1) : change.path, built, source);
  if (!path || source === undefined) return undefined;
  if (inList) {
    const length = listAt(source, ...path).length;
    const index = Number(change.path.at(-1));
    const appends = index >= listAt(built, ...change.path.slice(0, -1)).length;
    return { ...change, path: [...base, ...path, appends ? length : Math.min(index, length)] };
  }
  if (!isDeepStrictEqual(at(source, ...path), at(built, ...change.path))) return undefined;
  if (change.op !== "move") return { ...change, path: [...base, ...path] };
  const parent = writtenPath(change.to.slice(0, -1), built, source);
  return parent && { ...change, path: [...base, ...path], to: [...base, ...parent, ...change.to.slice(-1)] };
}

/** Takes the first of several ways to write a change whose result reads back as the changed value. */
function rewriteDocument(text: string, change: Change, dialect: Dialect): string | undefined {
  const root = treeOf(text);
  const before = read(text, dialect);
  const expected = applyChange(before, change);
  if (!root || expected === undefined) return undefined;
  if (isDeepStrictEqual(before, expected)) return text;
  // The round trip drops members that are undefined, as writing does.
  const plain = parseJson(JSON.stringify(expected));
  const ways =
    change.op === "move"
      ? waysToMove(text, root, change, at(before, ...change.path) ?? null, dialect)
      : waysToChange(new Editor(text, dialect), root, change, expected);
  for (const way of ways) if (way !== undefined && isDeepStrictEqual(read(way, dialect), plain)) return way;
  return undefined;
}

function* waysToChange(editor: Editor, root: YamlNode, change: Change, expected: Json): Generator<string> {
  const { path } = change;
  const trail = trailOf(root, path);
  const entry = trail.length === path.length ? trail.at(-1) : undefined;
  const valueAt = (depth: number): Json => at(expected, ...path.slice(0, depth)) ?? null;
  const value = valueAt(path.length);

  if (entry && change.op === "remove") {
    const holder = trail.at(-2);
    if (sizeOf(entry.parent) > 1) yield editor.remove(entry);
    else if (holder) yield editor.replace(holder, valueAt(path.length - 1));
  } else if (entry?.parent.type === "list" && change.op === "insert") {
    yield editor.addItem(entry.parent, entry.index, value);
  } else if (entry) {
    const scalar = behindAlias(entry.node);
    if (scalar.type === "scalar") {
      if (change.op === "splice") yield editor.splice(scalar, change.span, change.text);
      if (typeof value === "string") yield editor.restyle(scalar, value);
    }
    yield editor.replace(entry, value);
  } else yield* waysToAdd(editor, root, trail, path, expected);

  // What an alias or a merge shares with other fields is written out, so that those keep their value.
  for (let depth = trail.length; depth > 0; depth--) {
    const { node, parent } = trail[depth - 1] as Entry;
    const holder = trail[depth - 2]?.node ?? root;
    if (node.type === "alias" || (node.type !== "scalar" && node.flow && parent.flow))
      yield editor.replace(trail[depth - 1] as Entry, valueAt(depth));
    if (holder.type === "map" && holder !== parent)
      yield editor.addPair(holder, String(path[depth - 1]), valueAt(depth));
  }
}

function* waysToAdd(
  editor: Editor,
  root: YamlNode,
  trail: Entry[],
  path: FieldPath,
  expected: Json,
): Generator<string> {
  const deepest = trail.at(-1);
  const holder = deepest?.node ?? root;
  const step = path[trail.length];
  const whole = at(expected, ...path.slice(0, trail.length)) ?? null;
  if (holder.type === "map" && typeof step === "string") yield editor.addPair(holder, step, at(whole, step) ?? null);
  else if (holder.type === "list" && isList(whole)) {
    if (deepest && holder.items.length === 0) yield editor.replace(deepest, whole);
    yield editor.addItem(holder, holder.items.length, whole.at(-1) ?? null);
  } else if (deepest) yield editor.replace(deepest, whole);
}

function* waysToMove(
  text: string,
  root: YamlNode,
  { path, to }: Extract<Change, { op: "move" }>,
  value: Json,
  dialect: Dialect,
): Generator<string | undefined> {
  const editor = new Editor(text, dialect);
  const entry = trailOf(root, path).at(-1);
  const key = to.at(-1);
  if (entry?.pair && typeof key === "string" && samePath(path.slice(0, -1), to.slice(0, -1))) {
    if (trailOf(root, to).length < to.length) yield editor.renameKey(entry.pair.key, key);
  }
  const without = rewriteDocument(text, { op: "remove", path }, dialect);
  if (without === undefined) return;
  if (entry?.pair && !entry.parent.flow && typeof key === "string") {
    // A stand-in makes the maps above the new place; the value then takes its place as written, comments and all.
    const prepared = rewriteDocument(without, { op: "set", path: to, value: null }, dialect);
    const tree = prepared === undefined ? undefined : treeOf(prepared);
    const standIn = tree && trailOf(tree, to).at(-1);
    if (prepared && standIn) yield new Editor(prepared, dialect).replaceWritten(standIn, editor.writtenValue(entry));
  }
  yield rewriteDocument(without, { op: "insert", path: to, value }, dialect);
}
