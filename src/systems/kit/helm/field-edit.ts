import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import { PieceText } from "../../../languages/gotemplate/set/piece-text.ts";
import { isMadeUp } from "../../../languages/helm/output.ts";
import { sourceFileOf } from "../../../languages/helm/render.ts";
import { valuesIn } from "../../../languages/helm/value-sources.ts";
import { rewriteFile } from "../../../languages/yaml/rewrite.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { type FieldPath, type Span, spliceText, startsWithPath } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit, TextEdit } from "../../../model/fix.ts";
import { at, type Json } from "../../../model/json.ts";
import { differenceOf } from "../../../model/text-difference.ts";
import type { ChartSource } from "./chart-source.ts";
import { type FieldOrigin, originOf } from "./field-origin.ts";
import { named, writtenOfPiece } from "./provenance.ts";
import { valueEdit } from "./value-edit.ts";

/** The edit to a value or a template that makes this change to a rendered object. Rendering again tells if it does. */
export function editOf(source: ChartSource, change: Change): DocumentEdit | Edit | TextEdit | undefined {
  const origin = originOf(source, change.path);
  if (!origin) return undefined;
  const old = at(origin.object.body, ...change.path);
  const spliced = change.op === "splice" ? spliceText(String(old), change.span, change.text) : undefined;
  const wanted = change.op === "set" ? change.value : spliced;
  const isScalar = wanted !== undefined && typeof wanted !== "object" && old !== undefined && typeof old !== "object";
  return (
    (isScalar ? (addQuote(origin, old, wanted) ?? editScalarValue(origin, old, wanted)) : undefined) ??
    editValuePassedWhole(source, change) ??
    editTemplateText(origin, change)
  );
}

/** `value: {{ .Values.port }}` gives a number whatever the value is, so only the template can make it a string. */
function addQuote(
  { rendering, object, node, pieces, statement }: FieldOrigin,
  old: Json,
  wanted: Json,
): TextEdit | undefined {
  const isAllOfIt = statement && pieces.every(({ trail }) => trail?.includes(statement));
  if (typeof old === "string" || typeof wanted !== "string" || !isAllOfIt || statement.statement.type !== "action")
    return undefined;
  const [before] = object.document.text.slice({ start: node.start - 1, end: node.start });
  const file = sourceFileOf(rendering, statement.file);
  if (!file?.patchable || before?.trail?.includes(statement)) return undefined;
  const { end } = statement.statement.pipeline.commands.at(-1) ?? statement.statement.pipeline;
  return { file, span: { start: end, end }, text: " | quote" };
}

/** Changes the one value whose text the change lies in. */
function editScalarValue({ rendering, pieces }: FieldOrigin, old: Json, wanted: Json): DocumentEdit | Edit | undefined {
  const text = new PieceText(pieces);
  const { span } = differenceOf(text.text, String(wanted));
  const [part] = text
    .spansWhere(({ sources }) => sources.length > 0)
    .filter(({ start, end }) => start <= span.start && span.end <= end);
  const [source, ...more] = valuesIn(part ? [part.piece] : []);
  if (!part || !source || more.length > 0) return undefined;
  const written = String(source.leaf.value);
  const changed = String(wanted).slice(part.start, String(wanted).length - (text.text.length - part.end));
  const isWhole = part.piece.text === text.text;
  let value: Json | undefined;
  if (part.piece.text === written) value = isWhole ? wanted : changed;
  else if (isWhole && typeof old !== "string") value = wanted;
  else if (decodeBase64(part.piece.text) === written) value = decodeBase64(changed);
  return value === undefined ? undefined : valueEdit(rendering, named(source), { op: "set", path: [], value });
}

/** Inside a map or list that `toYaml` wrote, the same change can be made to the value. */
function editValuePassedWhole(source: ChartSource, change: Change): DocumentEdit | Edit | undefined {
  for (let length = change.path.length; length >= 0; length--) {
    const prefix = change.path.slice(0, length);
    const origin = originOf(source, prefix);
    const isAbove = length < change.path.length || change.op === "set";
    if (!origin?.value || origin.depth < length || origin.node.type === "scalar" || !isAbove) continue;
    if (change.op === "move" && !startsWithPath(change.to, prefix)) continue;
    const inside = (path: FieldPath): FieldPath => path.slice(length);
    const moved =
      change.op === "move"
        ? { ...change, path: inside(change.path), to: inside(change.to) }
        : { ...change, path: inside(change.path) };
    return valueEdit(origin.rendering, origin.value, moved);
  }
  return undefined;
}

/** Makes the change to the rendered text, and then the same change to the template's text that it was copied from. */
function editTemplateText(origin: FieldOrigin, change: Change): TextEdit | undefined {
  const { rendering, object, node } = origin;
  const { text } = object.document;
  const file = { path: "", text: text.text, patchable: false };
  const document = { file, start: 0, end: text.text.length, path: object.path };
  const rewritten = rewriteFile(file, [{ document, body: object.body, changes: [change] }]);
  if (rewritten === undefined) return undefined;
  const { span, replacement } = differenceOf(text.text, rewritten);
  const isInsertion = span.start === span.end;
  const [after, before] = [span.start, span.start - 1].map((start) => text.slice({ start, end: start + 1 })[0]);
  const touched = isInsertion
    ? [before, after].filter((piece): piece is Piece => piece?.offset !== undefined).slice(0, 1)
    : text.slice(span);
  const [first] = touched;
  const copied = first?.offset !== undefined && touched.length === 1 ? writtenOfPiece(rendering, first) : undefined;
  if (copied?.at) {
    const start = isInsertion && first === before ? copied.at.end : copied.at.start;
    const lineEnd = copied.document.file.text.includes("\r\n") ? "\r\n" : "\n";
    return {
      file: copied.document.file,
      span: { start, end: start + span.end - span.start },
      text: replacement.replace(/\r?\n/g, lineEnd),
    };
  }
  const isWithinScalar = node.type === "scalar" && node.start <= span.start && span.end <= node.end;
  return isWithinScalar
    ? replaceActions(origin, rewritten.slice(node.start, rewritten.length - (text.text.length - node.end)))
    : undefined;
}

/** Writes a scalar out in place of the actions that gave it. */
function replaceActions({ rendering, object, node, statement }: FieldOrigin, text: string): TextEdit | undefined {
  const pieces = object.document.text.slice(node);
  const file = statement && sourceFileOf(rendering, statement.file);
  const spans = pieces.map((piece) => spanIn(piece, statement));
  const [first, last] = [spans[0], spans.at(-1)];
  if (!file || !first || !last || text.includes("\n")) return undefined;
  if (pieces.some((piece) => isMadeUp(piece) || piece.gap || piece.sources.some(({ secret }) => secret)))
    return undefined;
  const span = { start: first.start, end: last.end };
  return span.start <= span.end && !file.text.slice(span.start, span.end).includes("\n")
    ? { file, span, text }
    : undefined;
}

function spanIn({ trail = [], offset, text }: Piece, beside: Execution | undefined): Span | undefined {
  const { statement } = trail.find(({ frame }) => frame === beside?.frame) ?? {};
  if (statement?.type !== "text") return statement;
  return offset === undefined ? undefined : { start: offset, end: offset + text.length };
}
