import { Unknown } from "../../../model/data.ts";
import { UNKNOWN_TEXT } from "../../../model/value.ts";
import { behindAlias, treeOf } from "../../yaml/navigate.ts";
import type { YamlNode } from "../../yaml/nodes.ts";
import { keyOfPair } from "../../yaml/values.ts";
import type { CallSite, TemplateFunction } from "../functions/define.ts";
import { entriesOf } from "../go/marks.ts";
import { gapPiece, type Piece, plainPiece, sourcesOf, Traced, withSources } from "../go/traced.ts";
import { GoList, GoMap, type GoValue } from "../go/values.ts";
import { descend } from "../limits.ts";
import { blend, PieceText } from "./piece-text.ts";

// Conversions between values and YAML or JSON, in which each scalar keeps its own marks.

function holdsMarks(value: GoValue, depth = 0): boolean {
  if (value instanceof GoList) return value.items.some((item) => holdsMarks(item, descend(depth)));
  if (value instanceof GoMap) return value.listedKeys().some((key) => holdsMarks(value.listed(key), descend(depth)));
  return value instanceof Traced || value instanceof Unknown;
}

function withoutMarks(value: GoValue, depth = 0): GoValue {
  const inner = (item: GoValue): GoValue => withoutMarks(item, descend(depth));
  if (value instanceof GoList && !value.nil) return new GoList(value.items.map(inner), value.type);
  if (value instanceof GoMap && !value.nil && !value.lost)
    return new GoMap(
      entriesOf(value).map(([key, item]) => [key, inner(item)]),
      value.type,
    );
  return value instanceof Traced ? value.value : value instanceof Unknown ? UNKNOWN_TEXT : value;
}

/** Each child of a node, with the part of a value that it stands for. */
function childrenOf(node: YamlNode, value: GoValue): (readonly [YamlNode, GoValue])[] {
  if (node.type === "list" && value instanceof GoList) return node.items.map((item, at) => [item, value.items[at]]);
  if (node.type !== "map" || !(value instanceof GoMap)) return [];
  return node.pairs.map((pair) => [pair.value, value.listed(keyOfPair(pair))]);
}

function writtenPieces(text: string, root: YamlNode, whole: GoValue): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  const visit = (node: YamlNode, value: GoValue): void => {
    for (const [child, part] of childrenOf(node, value)) visit(child, part);
    const own = value instanceof Traced ? value.pieces : value instanceof Unknown ? [gapPiece(value)] : undefined;
    if (!own) return;
    const written = text.slice(node.start, node.end);
    const plain = new PieceText(own).text;
    const inside = plain === "" ? -1 : written.indexOf(plain);
    pieces.push(plainPiece(text.slice(at, node.start + Math.max(0, inside))));
    for (const piece of inside < 0 ? [blend(own, written)] : own) pieces.push(piece);
    at = inside < 0 ? node.end : node.start + inside + plain.length;
  };
  visit(root, whole);
  return [...pieces, plainPiece(text.slice(at))];
}

export function piecewiseWriter(definition: TemplateFunction): TemplateFunction {
  const call = (values: readonly GoValue[], site: CallSite): GoValue => {
    const [value] = values;
    if (value instanceof Unknown || !holdsMarks(value)) return definition.call(values, site);
    const text = String(definition.call([withoutMarks(value)], site));
    const root = treeOf(text);
    return root ? Traced.join(writtenPieces(text, root, value)) : definition.call(values, site);
  };
  return { ...definition, call };
}

function withMarks(written: YamlNode, value: GoValue, text: PieceText): GoValue {
  const node = behindAlias(written);
  if (node.type === "scalar" && typeof value === "string") {
    const joined = Traced.join(text.ofScalar(node));
    if ((joined instanceof Traced ? joined.value : joined) === value && value !== "") return joined;
  }
  const asAWhole = (part: GoValue): GoValue => {
    const sources = sourcesOf(text.slice(node));
    return sources.length > 0 ? withSources(part, sources, []) : part;
  };
  if (node.type === "list" && value instanceof GoList)
    return new GoList(childrenOf(node, value).map(([child, part]) => withMarks(child, part, text)));
  if (node.type !== "map" || !(value instanceof GoMap)) return asAWhole(value);
  const children = new Map(node.pairs.map((pair) => [keyOfPair(pair), pair.value]));
  return new GoMap(
    value.listedKeys().map((key) => {
      const child = children.get(key);
      return [key, child ? withMarks(child, value.listed(key), text) : asAWhole(value.listed(key))];
    }),
  );
}

export function piecewiseReader(definition: TemplateFunction): TemplateFunction {
  const call = (values: readonly GoValue[], site: CallSite): GoValue => {
    const [given] = values;
    if (!(given instanceof Traced)) return definition.call(values, site);
    const text = new PieceText(given.pieces);
    const root = treeOf(text.text);
    if (!root || root.type === "scalar" || !text.hasKnownStructure(root)) return definition.call(values, site);
    return withMarks(root, definition.call([text.text], site), text);
  };
  return { ...definition, call };
}
