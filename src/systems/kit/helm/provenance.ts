import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import { type FileSpan, type Frame, framesOf } from "../../../languages/gotemplate/set/execution.ts";
import { PieceText } from "../../../languages/gotemplate/set/piece-text.ts";
import { type Rendering, sourceFileOf } from "../../../languages/helm/render.ts";
import { type ValueSource, valuesIn } from "../../../languages/helm/value-sources.ts";
import type { ValueOrigin } from "../../../languages/helm/value-tree.ts";
import { locateWritten } from "../../../languages/yaml/locate.ts";
import { distinctBy } from "../../../model/collections.ts";
import { formatPath, type Span } from "../../../model/field-path.ts";
import type { Link, LinkExtras } from "../../../model/graph.ts";
import { type Written, writtenIn } from "../../../model/object-source.ts";
import type { FieldOrigin, NamedValue } from "./field-origin.ts";

const MOST_VALUES = 4;

/** `values-prod.yaml:14` */
export function lineLabelOf(written: Written): string {
  const { file, line } = locateWritten(written);
  return `${file}:${line}`;
}

/** `values-prod.yaml:14`, or the layer's name where it has no lines. */
export function layerLabelOf({ layer, path }: ValueOrigin): string {
  const written = layer.locate?.(path);
  return written ? lineLabelOf(written) : layer.label;
}

/** "`auth.existingKey` (values-prod.yaml:14)" */
export function valueLabelOf({ node, name }: NamedValue): string {
  return `\`${formatPath(name)}\` (${layerLabelOf(node)})`;
}

export function named({ leaf, name }: ValueSource): NamedValue {
  return { node: leaf, name };
}

/** The value that a span of a `tpl` string lies in, with the same span counted in that value. */
export function valueBehind({ file, span }: FileSpan): { value: ValueSource; span: Span | undefined } | undefined {
  const text = new PieceText(file.pieces ?? []);
  const [part] = text
    .spansWhere(({ sources }) => sources.length > 0)
    .filter(({ start, end }) => start <= span.start && span.start < end);
  const [value] = valuesIn(part ? [part.piece] : []);
  if (!part || !value) return undefined;
  const isCopy = part.piece.text === value.leaf.value && span.end <= part.end;
  const quoted = text.text.slice(span.start, span.end);
  const start = isCopy ? span.start - part.start : String(value.leaf.value).indexOf(quoted);
  return { value, span: start < 0 ? undefined : { start, end: start + quoted.length } };
}

/** Where a span of a template is written. For a `tpl` string that is its value, or else the call. */
export function writtenOf(rendering: Rendering, place: FileSpan, frame?: Frame): Written | undefined {
  const file = sourceFileOf(rendering, place.file);
  if (file) return writtenIn(file, place.span);
  const behind = valueBehind(place);
  const inValue = behind?.value.leaf.layer.locate?.(behind.value.leaf.path, behind.span);
  return inValue ?? (frame && writtenOf(rendering, frame, frame.caller));
}

/** The text that a piece was copied from, or else the action that printed it. */
export function writtenOfPiece(rendering: Rendering, { trail = [], offset, text }: Piece): Written | undefined {
  const copied = trail.find(({ file, statement }) => statement.type === "text" && !file.pieces);
  if (copied && offset !== undefined)
    return writtenOf(rendering, { file: copied.file, span: { start: offset, end: offset + text.length } });
  return trail[0] && writtenOf(rendering, { file: trail[0].file, span: trail[0].statement }, trail[0].frame);
}

export function templateLineOf({ rendering, pieces, statement }: FieldOrigin): Written | undefined {
  const [first] = pieces;
  const isLiteral = pieces.every(({ offset }) => offset !== undefined);
  if (first && (isLiteral || statement?.statement.type === "text")) return writtenOfPiece(rendering, first);
  return statement && writtenOf(rendering, { file: statement.file, span: statement.statement }, statement.frame);
}

/** What a person would edit. */
export function whereToLook(origin: FieldOrigin): Written | undefined {
  const { value } = origin;
  return value?.node.layer.locate?.(value.node.path) ?? templateLineOf(origin);
}

export function sentenceOf({ value }: FieldOrigin): string | undefined {
  return value && `It comes from the value ${valueLabelOf(value)}`;
}

export function valueLink({ node, name }: NamedValue, extras: LinkExtras = {}): Link {
  const label = `value ${formatPath(name)}`;
  return {
    id: `${node.layer.label}#${label}`,
    kind: "field",
    label,
    detail: layerLabelOf(node),
    status: "ok",
    ...extras,
  };
}

export function lineLink(written: Written, extras: LinkExtras = {}): Link {
  const label = lineLabelOf(written);
  return { id: `template ${label}`, kind: "file", label, status: "ok", ...extras };
}

/** The calls that led to a line, innermost first, as data flows. */
export function callLinks(rendering: Rendering, frame: Frame | undefined): Link[] {
  const links = framesOf(frame).flatMap((call) => {
    const written = writtenOf(rendering, call, call.caller);
    return written
      ? [lineLink(written, { detail: call.name === "gotpl" ? "calls tpl" : `includes ${call.name}` })]
      : [];
  });
  return distinctBy(links.reverse(), ({ id }) => id).slice(0, 10);
}

/** From the values, through the includes, to the line in the object's own template. */
export function linksOf(origin: FieldOrigin): Link[] {
  const { rendering, values, value, pieces } = origin;
  const own = templateLineOf(origin);
  const piece = pieces.find(({ sources }) => sources.length > 0) ?? pieces[0];
  const innermost = piece && writtenOfPiece(rendering, piece);
  const links = [
    ...(values.length > 0 ? values.map(named) : value ? [value] : [])
      .slice(0, MOST_VALUES)
      .map((each) => valueLink(each)),
    ...(innermost ? [lineLink(innermost)] : []),
    ...callLinks(rendering, piece?.trail?.[0]?.frame),
    ...(own ? [lineLink(own)] : []),
  ];
  const distinct = links.filter((link, index) => links.findIndex(({ id }) => id === link.id) === index);
  // A line by itself is what the finding points at anyway.
  return distinct.length > 1 ? distinct : [];
}
