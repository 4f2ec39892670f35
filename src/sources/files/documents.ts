import type { YamlError } from "../../languages/yaml/fault.ts";
import { YAML_LIMITS } from "../../languages/yaml/fault.ts";
import { type JsonItem, type StopReason, scanJson } from "../../languages/yaml/json-stream.ts";
import { readDocument, splitDocuments } from "../../languages/yaml/parse.ts";
import type { Surprise } from "../../languages/yaml/values.ts";
import { getOrAdd } from "../../model/collections.ts";
import { type FieldPath, type Span, startsWithPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, listAt, objectAt, parseJson, stringAt } from "../../model/json.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";
import { lazyPod } from "./lazy-pod.ts";
import { type LogSection, logSections } from "./log-sections.ts";
import { cutApart, type Irregularity, mayRunTogether } from "./missing-separators.ts";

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
  readonly irregularities: Irregularity[];
}

/** `kubectl cluster-info dump` writes logs between the documents. */
type FileContents = Documents & { readonly logs: readonly LogSection[] };

/** A larger List is read item by item, so that neither reading nor locating holds all its nodes. */
const LARGE_DOCUMENT = 256 * 1024;
/** A file with more broken documents than this is no manifest worth reading on. */
const MOST_BROKEN = 1000;
const STOPS: Readonly<Record<StopReason, string>> = {
  depth: `exceeded max depth of ${YAML_LIMITS.depth}`,
  count: `the file holds more than ${YAML_LIMITS.documents} documents`,
  unclosed: "the JSON ends before its brackets close",
};
/** How far into a file its JSON may start, below a prompt and warnings. */
const LONGEST_PREAMBLE = 16 * 1024;
const YAML_LINE = /^(?:---|apiVersion:|kind:)/m;
const LONG_ITEM = 16 * 1024;
const RELEASE_PAYLOAD = /"data":\s*\{\s*"release":\s*"/;
const PAYLOAD_SLOT = "‹payload›";
const cache: WeakMap<SourceFile, FileContents> = new WeakMap();

/** What a YAML or JSON file holds, with Lists unwrapped. */
export function documentsOf(file: SourceFile): FileContents {
  return getOrAdd(cache, file, () => {
    const documents = { ...noDocuments(), logs: logSections(file.text) };
    let start = 0;
    for (const log of [...documents.logs, { start: file.text.length, end: file.text.length }]) {
      const span = { start, end: log.start };
      if (!readJson(file, span, documents)) readYaml(file, span, documents);
      start = log.end;
    }
    return documents;
  });
}

/** The first document of a file that should hold only one, such as a kustomization. */
export function firstManifestOf(file: SourceFile | undefined): Manifest | undefined {
  return file && documentsOf(file).manifests[0];
}

function noDocuments(): Documents {
  return { manifests: [], broken: [], irregularities: [] };
}

function addDocuments(found: Documents, more: Documents): void {
  for (const manifest of more.manifests) found.manifests.push(manifest);
  for (const broken of more.broken) found.broken.push(broken);
  for (const irregularity of more.irregularities) found.irregularities.push(irregularity);
}

function within({ start }: Span, part: Span): Span {
  return { start: start + part.start, end: start + part.end };
}

/** Returns false when the text is better read as YAML, which also gives the better error. */
function readJson(file: SourceFile, whole: Span, found: Documents): boolean {
  const text = file.text.slice(whole.start, whole.end);
  const head = text.slice(0, LONGEST_PREAMBLE);
  const opening = /^[ \t]*\{\s*"/m.exec(head);
  if (!opening || YAML_LINE.test(head.slice(0, opening.index))) return false;
  const { values, gaps, stop } = scanJson(text);
  const isPasted = ({ start, end }: Span): boolean => {
    const gap = text.slice(start, end);
    return (start === 0 || text[start - 1] === "\n") && !YAML_LINE.test(gap) && !/"kind"|^\s*#/.test(gap);
  };
  if (!gaps.every(isPasted) || (values.length === 0 && !stop)) return false;
  if (stop && text.length < LARGE_DOCUMENT && values.length < 2) return false;
  if (stop) found.broken.push(stoppedAt(whole, values.at(-1)?.end ?? 0, stop.at, stop.reason));
  if (stop?.reason === "count") return true;

  for (const { start } of gaps) found.irregularities.push({ type: "other-text", at: whole.start + start });
  const parse = (part: JsonItem): Json | undefined =>
    (text.length > LARGE_DOCUMENT ? lazyPod(text, part) : undefined) ?? parseItem(text.slice(part.start, part.end));
  const read = (part: JsonItem, list?: Json): void => {
    const value = part.end - part.start > YAML_LIMITS.size ? undefined : parse(part);
    if (value === undefined) readYamlDocument(file, within(whole, part), found, list);
    else add(found, value, { file, ...within(whole, part), path: [] }, [], list);
  };
  for (const value of values) {
    const [first, last] = [value.items[0], value.items.at(-1)];
    const shell = first && last && parseJson(text.slice(value.start, first.start) + text.slice(last.end, value.end));
    if (isListKind(shell)) for (const item of value.items) read(item, shell);
    else read(value);
  }
  for (const item of stop?.items ?? []) read(item, {});
  return true;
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

/** The documents are counted before any is read, so that too many cost no memory. */
function readYaml(file: SourceFile, whole: Span, found: Documents): void {
  const spans: Span[] = [];
  for (const span of splitDocuments(file.text.slice(whole.start, whole.end))) {
    if (found.manifests.length + spans.push(within(whole, span)) <= YAML_LIMITS.documents) continue;
    found.broken.push(stoppedAt(whole, 0, span.start, "count"));
    return;
  }
  for (const span of spans)
    if (found.broken.length < MOST_BROKEN) addDocuments(found, readBetweenSeparators(file, span));
}

function readBetweenSeparators(file: SourceFile, span: Span): Documents {
  const text = file.text.slice(span.start, span.end);
  const asOne = mayRunTogether(text) ? undefined : readParts(file, [span]);
  if (asOne?.broken.length === 0) return asOne;
  const { parts = [], irregularities = [] } = cutApart(text) ?? {};
  if (parts.length > YAML_LIMITS.documents) return { ...noDocuments(), broken: [stoppedAt(span, 0, 0, "count")] };
  const spans = parts.map((part) => within(span, part));
  const apart = readParts(file, spans);
  if (apart.manifests.length === 0) return asOne ?? readParts(file, [span]);
  for (const { type, at } of irregularities) apart.irregularities.push({ type, at: span.start + at });
  return apart;
}

function readParts(file: SourceFile, spans: readonly Span[]): Documents {
  const found = noDocuments();
  for (const span of spans)
    if (span.end - span.start < LARGE_DOCUMENT || !readLargeList(file, span, found))
      readYamlDocument(file, span, found);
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
  if ("error" in shell || !isListKind(shell.value)) return false;
  if (starts.length > YAML_LIMITS.documents) {
    found.broken.push(stoppedAt(span, 0, starts[YAML_LIMITS.documents] ?? 0, "count"));
    return true;
  }

  const items = noDocuments();
  if (shell.surprises.some(dropsItems) || /^items:/m.test(text.slice(end)))
    items.irregularities.push({ type: "part-dropped", at: span.start + end });
  for (const [index, from] of starts.entries()) {
    const item = { start: span.start + from, end: span.start + (starts[index + 1] ?? end) };
    const read = readDocument(file.text.slice(item.start, item.end));
    if ("value" in read)
      add(items, at(read.value, 0), { file, ...item, path: [0] }, below(read.surprises, [0]), shell.value);
    else if (read.error.problem.includes("unknown anchor")) return false;
    else items.broken.push(brokenAt(item, read.error));
  }
  addDocuments(found, items);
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
  const isBare = list === undefined && isList(item) && item.length > 0 && item.every(hasIdentity);
  if (isBare || (isListKind(item) && (isList(items) || items === null))) {
    if (isBare) found.irregularities.push({ type: "bare-list", at: document.start });
    for (const { at } of surprises.filter(dropsItems))
      found.irregularities.push({ type: "part-dropped", at: document.start + at });
    for (const [index, member] of listAt(isBare ? item : items).entries()) {
      const path = isBare ? [index] : ["items", index];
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

function hasIdentity(value: Json): boolean {
  return [["apiVersion"], ["kind"], ["metadata", "name"]].every((path) => stringAt(value, ...path));
}

/** No item answers for these surprises of a List. */
function dropsItems({ type, path }: Surprise): boolean {
  return type === "rest-ignored" || (type === "duplicate-key" && path.length === 1 && path[0] === "items");
}

function below(surprises: readonly Surprise[], path: FieldPath): Surprise[] {
  const inside = surprises.filter((surprise) => startsWithPath(surprise.path, path));
  return inside.map((surprise) => ({ ...surprise, path: surprise.path.slice(path.length) }));
}

function brokenAt(span: Span, { problem, span: place, limit }: YamlError): Broken {
  return { ...span, problem, at: span.start + place.start, limit: limit === true };
}

/** `from` and `at` count from the start of `whole`. */
function stoppedAt(whole: Span, from: number, at: number, reason: StopReason): Broken {
  const { start, end } = whole;
  return { start: start + from, end, problem: STOPS[reason], at: start + at, limit: reason !== "unclosed" };
}
