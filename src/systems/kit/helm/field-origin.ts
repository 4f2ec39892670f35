import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import { PieceText } from "../../../languages/gotemplate/set/piece-text.ts";
import { isMadeUp, type RenderedObject } from "../../../languages/helm/output.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { type ValueSource, valuesIn } from "../../../languages/helm/value-sources.ts";
import { nodeAt, type ValueNode } from "../../../languages/helm/value-tree.ts";
import { behindAlias, trailOf } from "../../../languages/yaml/navigate.ts";
import type { YamlNode } from "../../../languages/yaml/nodes.ts";
import { keyOfPair } from "../../../languages/yaml/values.ts";
import { type FieldPath, type Span, samePath } from "../../../model/field-path.ts";
import type { ChartSource } from "./chart-source.ts";

/** A part of the merged values. `name` is its path in the values of the top chart. */
export interface NamedValue {
  readonly node: ValueNode;
  readonly name: FieldPath;
}

/** Where one field of a rendered object came from. */
export interface FieldOrigin {
  readonly rendering: Rendering;
  readonly object: RenderedObject;
  /** The field's node, or that of its nearest ancestor when it is absent. */
  readonly node: YamlNode;
  /** How much of the path exists. */
  readonly depth: number;
  /** Of a scalar's value, or of the span that was asked for. For anything else, of its key. */
  readonly pieces: readonly Piece[];
  /** Every value that it was computed from. */
  readonly values: readonly ValueSource[];
  /** The one value that the field shows, where there is one. */
  readonly value: NamedValue | undefined;
  /** The statement on the field's own line. */
  readonly statement: Execution | undefined;
  readonly isRandom: boolean;
}

/** The same object in another render of its chart. */
export function twinIn({ objects }: Rendering, { document, path }: RenderedObject): RenderedObject | undefined {
  return objects.find(
    (other) =>
      other.document.name === document.name && other.document.index === document.index && samePath(other.path, path),
  );
}

export function originOf({ release, rendered }: ChartSource, field: FieldPath, span?: Span): FieldOrigin | undefined {
  return originIn(release.tracedFor(rendered.document.name), rendered, field, span);
}

export function originIn(
  rendering: Rendering,
  rendered: RenderedObject,
  field: FieldPath,
  span?: Span,
): FieldOrigin | undefined {
  const object = twinIn(rendering, rendered);
  const root = object?.document.root;
  if (!object || !root) return undefined;
  const { text } = object.document;
  const trail = trailOf(root, [...object.path, ...field]);
  const node = behindAlias(trail.at(-1)?.node ?? root);
  const key = trail.at(-1)?.pair?.key ?? (node.type === "map" ? node.pairs[0]?.key : undefined);
  const keyPieces = text.slice(key ?? { start: node.start - 1, end: node.start });
  const whole = node.type === "scalar" ? text.ofScalar(node) : [];
  const part = span ? new PieceText(whole).slice(span) : [];
  const pieces = [part, whole].find(({ length }) => length > 0) ?? keyPieces;
  const values = valuesIn(pieces);
  const shown = shownValue(pieces, values);
  return {
    rendering,
    object,
    node,
    depth: Math.max(0, trail.length - object.path.length),
    pieces,
    values,
    value: shown ? { node: shown.leaf, name: shown.name } : valuePassedWhole(rendering, text, node),
    statement: statementOf(pieces, keyPieces[0]?.trail?.[0]),
    isRandom: pieces.some(isMadeUp),
  };
}

/** The user's value if there is just one, else a default that gives all of the text. */
function shownValue(pieces: readonly Piece[], values: readonly ValueSource[]): ValueSource | undefined {
  const own = values.filter(({ leaf }) => !leaf.layer.isDefault);
  if (own.length === 1) return own[0];
  const givesAll = pieces.every(({ sources, text }) => sources.length > 0 || text.trim() === "");
  return values.length === 1 && givesAll ? values[0] : undefined;
}

/** A map or list that `toYaml` wrote is the value whose scalars all lie at the same paths below it. */
function valuePassedWhole(rendering: Rendering, text: PieceText, node: YamlNode): NamedValue | undefined {
  if (node.type === "scalar") return undefined;
  const names = scalarsBelow(node, []).flatMap(({ scalar, path }) => {
    const pieces = text.slice(scalar);
    const [value, ...more] = valuesIn(pieces);
    if (!value) return pieces.some(({ offset }) => offset !== undefined) ? [undefined] : [];
    const isSameShape = more.length === 0 && samePath(value.name.slice(-path.length), path);
    return [isSameShape ? value.name.slice(0, -path.length) : undefined];
  });
  const [name] = names;
  const hasWrittenKeys = text.slice({ start: node.start, end: node.start + 1 })[0]?.offset !== undefined;
  if (!name || hasWrittenKeys || !names.every((other) => other && samePath(other, name))) return undefined;
  const value = nodeAt(rendering.values, name);
  return value && { node: value, name };
}

export function scalarsBelow(node: YamlNode, path: FieldPath): { scalar: YamlNode; path: FieldPath }[] {
  if (node.type === "list") return node.items.flatMap((item, index) => scalarsBelow(item, [...path, index]));
  if (node.type === "map") return node.pairs.flatMap((pair) => scalarsBelow(pair.value, [...path, keyOfPair(pair)]));
  return [{ scalar: node, path }];
}

/** Of the statements that a value passed through, the one in the same call as its key. An action says more than text. */
function statementOf(pieces: readonly Piece[], key: Execution | undefined): Execution | undefined {
  const statements = pieces.flatMap(
    ({ trail = [] }) => trail.find(({ frame }) => frame === key?.frame) ?? trail.at(-1) ?? [],
  );
  return statements.find(({ statement }) => statement.type !== "text") ?? statements[0];
}
