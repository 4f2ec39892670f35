import type { YamlError } from "../../languages/yaml/fault.ts";
import { YAML_LIMITS } from "../../languages/yaml/fault.ts";
import { type StopReason, scanJson } from "../../languages/yaml/json-stream.ts";
import { readDocument, splitDocuments } from "../../languages/yaml/parse.ts";
import type { Surprise } from "../../languages/yaml/values.ts";
import { type FieldPath, type Span, startsWithPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, objectAt, parseJson, stringAt } from "../../model/json.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";

/** A document's value, or one item of a List. It need not be a Kubernetes object. */
export interface Manifest {
  readonly value: Json;
  readonly document: SourceDocument;
  /** Paths count from the value, and offsets from the document's start. */
  readonly surprises: readonly Surprise[];
  /** How many Lists it lies in. */
  readonly lists: number;
}

export interface Broken extends Span {
  readonly problem: string;
  /** A file offset. */
  readonly at: number;
  readonly limit: boolean;
}

export interface Documents {
  readonly manifests: Manifest[];
  readonly broken: Broken[];
}

/** A larger List is read item by item, so that neither reading nor locating holds all its nodes. */
const LARGE_DOCUMENT = 256 * 1024;
/** A file with more broken documents than this is no manifest worth reading on. */
const MOST_BROKEN = 1000;
const STOPS: Readonly<Record<StopReason, string>> = {
  depth: `exceeded max depth of ${YAML_LIMITS.depth}`,
  count: `the file holds more than ${YAML_LIMITS.documents} documents`,
  unclosed: "the JSON ends before its brackets close",
  "other-text": "text that is no JSON object follows",
};
const LONG_ITEM = 16 * 1024;
const RELEASE_PAYLOAD = /"data":\s*\{\s*"release":\s*"/;
const PAYLOAD_SLOT = "‹payload›";
const cache: WeakMap<SourceFile, Documents> = new WeakMap();

/** What a YAML or JSON file holds, with Lists unwrapped. */
export function documentsOf(file: SourceFile): Documents {
  let documents = cache.get(file);
  if (!documents) {
    documents = (/^\s*\{\s*"/.test(file.text) ? readJson(file) : undefined) ?? readYaml(file);
    cache.set(file, documents);
  }
  return documents;
}

/** Undefined when the text is better read as YAML, which also gives the better error. */
function readJson(file: SourceFile): Documents | undefined {
  const { text } = file;
  const { values, stop } = scanJson(text);
  if (stop && (text.length < LARGE_DOCUMENT || stop.reason === "other-text") && values.length < 2) return undefined;
  const found: Documents = { manifests: [], broken: [] };
  const read = (span: Span, list?: Json): void => {
    const value = span.end - span.start > YAML_LIMITS.size ? undefined : parseItem(text.slice(span.start, span.end));
    if (value === undefined) readYamlDocument(file, span, found, list);
    else add(found, value, { file, start: span.start, end: span.end, path: [] }, [], list);
  };
  for (const value of values) {
    const [first, last] = [value.items[0], value.items.at(-1)];
    const shell = first && last && parseJson(text.slice(value.start, first.start) + text.slice(last.end, value.end));
    if (isListKind(shell)) for (const item of value.items) read(item, shell);
    else read(value);
  }
  if (stop) {
    for (const item of stop.items) read(item, {});
    found.broken.push(stoppedAt(values.at(-1)?.end ?? 0, stop.at, text, stop.reason));
  }
  return found;
}

/** Helm's releases are half of a dump's bytes. Their payload is kept as a slice of the text, which costs no copy. */
function parseItem(text: string): Json | undefined {
  const opening = text.length > LONG_ITEM ? RELEASE_PAYLOAD.exec(text.slice(0, 4096)) : null;
  if (!opening) return parseJson(text);
  const start = opening.index + opening[0].length;
  const release = text.slice(start, text.indexOf('"', start));
  const rest = release.includes("\\")
    ? undefined
    : parseJson(text.slice(0, start) + PAYLOAD_SLOT + text.slice(start + release.length));
  if (!isObject(rest) || at(rest, "data", "release") !== PAYLOAD_SLOT) return parseJson(text);
  return { ...rest, data: { ...objectAt(rest, "data"), release } };
}

function readYaml(file: SourceFile): Documents {
  const found: Documents = { manifests: [], broken: [] };
  let count = 0;
  for (const span of splitDocuments(file.text)) {
    if (++count > YAML_LIMITS.documents) found.broken.push(stoppedAt(span.start, span.start, file.text, "count"));
    if (count > YAML_LIMITS.documents || found.broken.length >= MOST_BROKEN) break;
    if (span.end - span.start < LARGE_DOCUMENT || !readLargeList(file, span, found))
      readYamlDocument(file, span, found);
  }
  return found;
}

function readYamlDocument(file: SourceFile, { start, end }: Span, found: Documents, list?: Json): void {
  const text = file.text.slice(start, end);
  // kubectl cuts at `---` before it parses, which leaves a directive on its own.
  if (/^%YAML [\d.]+\s*$/.test(text)) return;
  const read = readDocument(text);
  if ("error" in read) found.broken.push(brokenAt({ start, end }, read.error));
  else add(found, read.value, { file, start, end, path: [] }, read.surprises, list);
}

/** Returns false for what is no List, or has aliases between its items. */
function readLargeList(file: SourceFile, span: Span, found: Documents): boolean {
  const text = file.text.slice(span.start, span.end);
  const head = /^items:[ \t]*\r?\n( *)(?=-\s)/m.exec(text);
  if (!head) return false;
  const indent = head[1] ?? "";
  const starts = [head.index + head[0].length - indent.length];
  const boundary = new RegExp(`\\n(?=${indent}-\\s|([^\\s#]))`, "g");
  boundary.lastIndex = starts[0] ?? 0;
  let match = boundary.exec(text);
  for (; match && match[1] === undefined; match = boundary.exec(text)) starts.push(match.index + 1);
  const end = match ? match.index + 1 : text.length;
  const shell = readDocument(`${text.slice(0, head.index)}items: []\n${text.slice(end)}`);
  if ("error" in shell || !isListKind(shell.value) || starts.length > YAML_LIMITS.documents) return false;

  const items: Documents = { manifests: [], broken: [] };
  for (const [index, from] of starts.entries()) {
    const item = { start: span.start + from, end: span.start + (starts[index + 1] ?? end) };
    const read = readDocument(file.text.slice(item.start, item.end));
    if ("value" in read)
      add(items, at(read.value, 0), { file, ...item, path: [0] }, below(read.surprises, [0]), shell.value);
    else if (read.error.problem.includes("unknown anchor")) return false;
    else items.broken.push(brokenAt(item, read.error));
  }
  for (const manifest of items.manifests) found.manifests.push(manifest);
  for (const broken of items.broken) found.broken.push(broken);
  return true;
}

function add(
  found: Documents,
  item: Json | undefined,
  document: SourceDocument,
  surprises: readonly Surprise[],
  list?: Json,
  lists = list === undefined ? 0 : 1,
): void {
  if (item === null || item === undefined) return;
  const items = at(item, "items");
  if (isListKind(item) && (isList(items) || items === null)) {
    for (const [index, member] of (items ?? []).entries()) {
      const path = ["items", index];
      add(found, member, { ...document, path: [...document.path, ...path] }, below(surprises, path), item, lists + 1);
    }
    return;
  }
  // A typed list, such as the API server's PodList, lends its items their kind.
  const kind = stringAt(list, "kind")?.replace(/List$/, "");
  const lends = kind && isObject(item) && item.kind === undefined && item.apiVersion === undefined;
  const value = lends ? { apiVersion: at(list, "apiVersion"), kind, ...item } : item;
  found.manifests.push({ value, document, surprises, lists });
}

function isListKind(value: Json | undefined): value is Json {
  return stringAt(value, "kind")?.endsWith("List") === true && at(value, "items") !== undefined;
}

function below(surprises: readonly Surprise[], path: FieldPath): Surprise[] {
  const inside = surprises.filter((surprise) => startsWithPath(surprise.path, path));
  return inside.map((surprise) => ({ ...surprise, path: surprise.path.slice(path.length) }));
}

function brokenAt(span: Span, { problem, span: place, limit }: YamlError): Broken {
  return { ...span, problem, at: span.start + place.start, limit: limit === true };
}

function stoppedAt(start: number, at: number, text: string, reason: StopReason): Broken {
  return { start, end: text.length, problem: STOPS[reason], at, limit: reason === "depth" || reason === "count" };
}
