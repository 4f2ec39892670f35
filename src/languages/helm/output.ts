import type { FieldPath, Span } from "../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject, listAt, stringAt } from "../../model/json.ts";
import type { SourceFile } from "../../model/origin.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { validText } from "../gotemplate/go/bytes.ts";
import { type Piece, plainPiece } from "../gotemplate/go/traced.ts";
import { PieceText } from "../gotemplate/set/piece-text.ts";
import { behindAlias, entriesAt, treeOf } from "../yaml/navigate.ts";
import type { YamlNode } from "../yaml/nodes.ts";
import { parseYaml, type YamlError } from "../yaml/parse.ts";

const HOOK = /^(?:(?:pre|post)-(?:install|upgrade|rollback|delete)|test|test-success)$/;
const DEFAULT_PROBLEM = "it is text, not a map with an apiVersion and a kind";

/** One document of what a template wrote. */
export class OutputDocument {
  private parsed: { readonly root: YamlNode | undefined } | undefined;

  constructor(
    readonly text: PieceText,
    /** As Helm names the template: `web/charts/db/templates/secret.yaml`. */
    readonly name: string,
    readonly file: SourceFile,
    /** Its place among the template's documents. */
    readonly index: number,
  ) {}

  /** Undefined when it is not YAML. */
  get root(): YamlNode | undefined {
    this.parsed ??= { root: treeOf(this.text.text) };
    return this.parsed.root;
  }
}

export interface RenderedObject {
  /** Whatever is random or unknown is the text ‹unknown› here. */
  readonly body: JsonObject;
  readonly document: OutputDocument;
  /** Where it is in the document: `["items", 3]` in a List, else empty. */
  readonly path: FieldPath;
}

export type ReadDocument =
  | { readonly objects: readonly RenderedObject[] }
  | { readonly error: Pick<YamlError, "message" | "problem" | "span"> }
  /** Why its structure is not known. */
  | { readonly unknown: string };

/** Cuts a template's output as Helm does: at each line that starts with `---`, whatever follows on it. */
export function splitOutput(output: PieceText, name: string, file: SourceFile): OutputDocument[] {
  const { text } = output;
  const spans: Span[] = [];
  let start = text.length - text.trimStart().length;
  const markers = [...text.matchAll(/\n---/g)].map(({ index }) => index);
  for (const index of text.startsWith("---", start) ? [start, ...markers] : markers) {
    if (index + 1 < start) continue;
    spans.push({ start, end: start + text.slice(start, index).trimEnd().length });
    start = text.indexOf("---", index) + 3;
    while (/\s/.test(text.charAt(start))) start++;
  }
  return [...spans, { start, end: text.length }]
    .filter((span) => span.end > span.start)
    .map(
      (span, index) => new OutputDocument(new PieceText([...output.slice(span), plainPiece("\n")]), name, file, index),
    );
}

export function readOutput(document: OutputDocument): ReadDocument {
  const { text } = document;
  const gap = text.pieces.find((piece) => piece.gap)?.gap;
  if (gap && !text.hasKnownStructure(document.root)) return { unknown: gap.reason };
  const parsed = parseYaml(validText(text.text));
  if ("error" in parsed) return parsed.error.limit ? { unknown: "it is too large to read" } : parsed;
  if (parsed.value === null) return { objects: [] };
  if (!isObject(parsed.value)) {
    const start = document.root?.start ?? 0;
    const problem = isList(parsed.value) ? DEFAULT_PROBLEM.replace("text", "a list") : DEFAULT_PROBLEM;
    return {
      error: {
        message: "cannot unmarshal into Go value of type util.SimpleHead",
        problem,
        span: { start, end: start + 1 },
      },
    };
  }
  const root = text.pieces.some(isMadeUp) ? document.root : undefined;
  const value = root ? withPlaceholders(parsed.value, root, text) : parsed.value;
  const isAList = stringAt(value, "kind")?.endsWith("List") && isObject(value) && "items" in value;
  const items = isAList
    ? listAt(value, "items").map((item, at) => ({ item, path: ["items", at] }))
    : [{ item: value, path: [] }];
  return {
    objects: items.flatMap(({ item, path }) =>
      isObject(item) && isInstalled(item) ? [{ body: item, document, path }] : [],
    ),
  };
}

/** The events of a hook, such as `pre-install`. Empty for an ordinary object. */
export function hookEventsOf(body: Json): string[] {
  const events = stringAt(body, "metadata", "annotations", "helm.sh/hook");
  return events?.split(",").map((event) => event.trim().toLowerCase()) ?? [];
}

/** Helm drops a hook that names an event which it does not know. */
function isInstalled(body: JsonObject): boolean {
  return hookEventsOf(body).every((event) => HOOK.test(event));
}

export function isMadeUp({ sources }: Piece): boolean {
  return sources.some(({ madeUp }) => madeUp);
}

function withPlaceholders(value: Json, written: YamlNode | undefined, text: PieceText): Json {
  const node = written && behindAlias(written);
  if (!node || !text.slice(node).some(isMadeUp)) return value;
  const inner = (item: Json | undefined, step: string | number): Json =>
    withPlaceholders(item ?? null, entriesAt(node, step).at(-1)?.node, text);
  if (isList(value)) return value.map(inner);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]));
  if (node.type !== "scalar") return value;
  const parts = text.ofScalar(node).map((piece) => (isMadeUp(piece) ? UNKNOWN_TEXT : piece.text));
  return parts.join("").replace(/‹unknown›(?:\s*‹unknown›)+/g, UNKNOWN_TEXT);
}
