import { isDeepStrictEqual } from "node:util";
import { applyChange, inApplyOrder } from "../../model/apply-change.ts";
import { type FieldPath, samePath, spliceText } from "../../model/field-path.ts";
import type { Change, DocumentEdit } from "../../model/fix.ts";
import { at, isList, type Json, type JsonObject, listAt, parseJson } from "../../model/json.ts";
import type { SourceFile } from "../../model/origin.ts";
import { writtenPath } from "../../model/written-path.ts";
import { type Dialect, Editor, sizeOf } from "./editor.ts";
import { behindAlias, type Entry, trailOf, treeOf } from "./navigate.ts";
import type { YamlNode } from "./nodes.ts";
import { parseYaml } from "./parse.ts";
import { blockYaml } from "./stringify.ts";

/**
 * The file's text with the changes made and new documents appended, keeping comments, layout and line endings.
 * Undefined when that cannot be done faithfully, as when the document does not hold what a change expects.
 */
export function rewriteFile(
  file: SourceFile,
  edits: readonly DocumentEdit[],
  append: readonly JsonObject[] = [],
): string | undefined {
  const newline = /^[^\n]*\r\n/.test(file.text) ? "\r\n" : "\n";
  const rewritten = new Map<number, { end: number; text: string }>();
  for (const { document, changes, body, keepLast = [] } of edits) {
    const { start, end } = document;
    let text: string | undefined = rewritten.get(start)?.text ?? file.text.slice(start, end);
    let built: Json | undefined = body;
    const dialect = { newline, keepLast, json: isJson(text) };
    for (const change of inApplyOrder(changes)) {
      const value = read(text, dialect);
      const written = asWritten(change, built, value, document.path);
      text = written && rewriteDocument(text, written, dialect);
      if (text === undefined) return undefined;
      built = applyChange(built, change);
    }
    rewritten.set(start, { end, text });
  }
  const backToFront = [...rewritten].sort(([a], [b]) => b - a);
  const text = backToFront.reduce(
    (all, [start, part]) => spliceText(all, { start, end: part.end }, part.text),
    file.text,
  );
  if (append.length === 0) return text;
  const json = isJson(text);
  const added = append.map((body) => (json ? `${JSON.stringify(body, null, 2)}\n` : `---\n${blockYaml(body)}\n`));
  return text + `${text === "" || text.endsWith("\n") ? "" : "\n"}${added.join("")}`.replaceAll("\n", newline);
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
