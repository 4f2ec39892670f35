import { type Data, entriesOf, Hidden, isDataList, Shaped, Unknown } from "../../model/data.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Json } from "../../model/json.ts";
import type { ValuesLayer } from "./layers.ts";

/** Merged values, in which each part still knows the layer that gave it. */
export type ValueNode = ValueLeaf | ValueList | ValueMap;

export interface ValueOrigin {
  readonly layer: ValuesLayer;
  /** Its path in that layer. */
  readonly path: FieldPath;
}

export interface ValueLeaf extends ValueOrigin {
  readonly type: "leaf";
  readonly value: null | boolean | number | bigint | string | Unknown;
  readonly hidden: boolean;
}

export interface ValueList extends ValueOrigin {
  readonly type: "list";
  readonly items: ValueNode[];
}

export interface ValueMap extends ValueOrigin {
  readonly type: "map";
  readonly entries: Map<string, ValueNode>;
  /** Why it may have more keys. */
  open?: string | undefined;
}

const NO_LAYER: ValuesLayer = { label: "Helm", isDefault: true };

export function emptyMap({ layer, path }: ValueOrigin = { layer: NO_LAYER, path: [] }): ValueMap {
  return { type: "map", entries: new Map(), layer, path, open: undefined };
}

export function isNull(node: ValueNode | undefined): boolean {
  return node?.type === "leaf" && node.value === null;
}

function nodeOf(data: Data, layer: ValuesLayer, path: FieldPath, hidden = false): ValueNode {
  if (data instanceof Hidden) return nodeOf(data.value, layer, path, true);
  if (typeof data !== "object" || data === null || data instanceof Unknown)
    return { type: "leaf", value: data, hidden, layer, path };
  if (isDataList(data))
    return { type: "list", items: data.map((item, at) => nodeOf(item, layer, [...path, at], hidden)), layer, path };
  const map = emptyMap({ layer, path });
  for (const [key, item] of Object.entries(entriesOf(data) ?? {}))
    if (item !== undefined) map.entries.set(key, nodeOf(item, layer, [...path, key], hidden));
  if (data instanceof Shaped) map.open = data.shape.open;
  return map;
}

/** Lists and leaves are never changed once the layers are merged, so they are shared. */
export function copyOf(map: ValueMap): ValueMap {
  const entries = new Map<string, ValueNode>();
  for (const [key, node] of map.entries) entries.set(key, node.type === "map" ? copyOf(node) : node);
  return { type: "map", entries, layer: map.layer, path: map.path, open: map.open };
}

export function nodeAt(root: ValueNode | undefined, path: FieldPath): ValueNode | undefined {
  return path.reduce<ValueNode | undefined>((node, step) => {
    if (node?.type === "list") return typeof step === "number" ? node.items[step] : undefined;
    return node?.type === "map" ? node.entries.get(String(step)) : undefined;
  }, root);
}

export function jsonOf(node: ValueNode): Json {
  if (node.type === "list") return node.items.map(jsonOf);
  if (node.type === "map") return Object.fromEntries([...node.entries].map(([key, item]) => [key, jsonOf(item)]));
  return node.value instanceof Unknown ? null : typeof node.value === "bigint" ? Number(node.value) : node.value;
}

/** Later layers win. Maps merge, and everything else is replaced. */
export function mergeLayers(layers: readonly ValuesLayer[]): ValueMap {
  const merged = emptyMap();
  for (const layer of layers) {
    const node = nodeOf(layer.values ?? {}, layer, []);
    if (node.type === "map") overlay(merged, node);
    for (const { path, value } of layer.assignments ?? []) assign(merged, path, nodeOf(value, layer, path), 0);
  }
  return merged;
}

function overlay(below: ValueMap, above: ValueMap): void {
  below.open ??= above.open;
  for (const [key, node] of above.entries) {
    const earlier = below.entries.get(key);
    if (node.type === "map" && earlier?.type === "map") overlay(earlier, node);
    else below.entries.set(key, node);
  }
}

function assign(holder: ValueNode | undefined, path: FieldPath, value: ValueNode, depth: number): ValueNode {
  const step = path[depth];
  if (step === undefined) return value;
  const origin = { layer: value.layer, path: path.slice(0, depth) };
  if (typeof step === "string") {
    const map = holder?.type === "map" ? holder : emptyMap(origin);
    map.entries.set(step, assign(map.entries.get(step), path, value, depth + 1));
    return map;
  }
  const list: ValueList = holder?.type === "list" ? holder : { type: "list", items: [], ...origin };
  while (list.items.length < step) list.items.push(nodeOf(null, value.layer, [...origin.path, list.items.length]));
  list.items[step] = assign(list.items[step], path, value, depth + 1);
  return list;
}
