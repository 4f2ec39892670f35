import { reachable } from "../../model/collections.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { YamlFault } from "./fault.ts";
import type { AliasNode, ListNode, MapNode, Pair, ScalarNode, YamlNode } from "./nodes.ts";
import { parseTree } from "./syntax.ts";
import { isMerge, keyOfPair, ValueReader } from "./values.ts";

/** One step of a path: a map's pair or a list's item. */
export interface Entry {
  readonly parent: MapNode | ListNode;
  readonly index: number;
  readonly node: YamlNode;
  readonly pair?: Pair;
}

/** A document's nodes with the pieces of their scalars; undefined when it has no value. */
export function treeOf(text: string): YamlNode | undefined {
  try {
    const { root } = parseTree(text, true);
    // Reading it proves that the walks below meet no cycle and no alias bomb.
    new ValueReader().read(root);
    return root;
  } catch (thrown) {
    if (thrown instanceof YamlFault) return undefined;
    throw thrown;
  }
}

export function behindAlias(node: YamlNode): AliasNode["target"] {
  return node.type === "alias" ? node.target : node;
}

/** Every entry written for one step, with those of merged maps. The last is the one that counts. */
export function entriesAt(node: YamlNode, step: string | number): Entry[] {
  const parent = behindAlias(node);
  if (parent.type === "scalar") return [];
  if (parent.type === "list") {
    const item = typeof step === "number" ? parent.items[step] : undefined;
    return item ? [{ parent, index: Number(step), node: item }] : [];
  }
  return parent.pairs.flatMap((pair, index): Entry[] => {
    if (!isMerge(pair)) return keyOfPair(pair) === step ? [{ parent, index, node: pair.value, pair }] : [];
    const sources = pair.value.type === "list" ? pair.value.items.toReversed() : [pair.value];
    return sources.flatMap((source) => entriesAt(source, step));
  });
}

/** Every node written at a path, with those that a duplicate key hides. */
export function nodesAt(root: YamlNode, path: FieldPath): YamlNode[] {
  return path.reduce<YamlNode[]>(
    (nodes, step) => nodes.flatMap((node) => entriesAt(node, step).map((entry) => entry.node)),
    [root],
  );
}

/** The scalar values at or below the nodes, with those that their aliases point to. */
export function scalarsIn(nodes: readonly YamlNode[]): ScalarNode[] {
  const childrenOf = (node: YamlNode): readonly YamlNode[] =>
    node.type === "map" ? node.pairs.map(({ value }) => value) : node.type === "list" ? node.items : [];
  const reached = reachable(nodes.map(behindAlias), (node) => childrenOf(node).map(behindAlias));
  return [...reached].filter((node) => node.type === "scalar");
}

/** The entries along a path, as far as it exists. */
export function trailOf(root: YamlNode, path: FieldPath): Entry[] {
  const trail: Entry[] = [];
  for (const step of path) {
    const entry = entriesAt(trail.at(-1)?.node ?? root, step).at(-1);
    if (!entry) break;
    trail.push(entry);
  }
  return trail;
}

/** The text offset of an offset into a scalar's value. At a seam, a start goes with what follows and an end with what went before. */
export function sourceOffset(scalar: ScalarNode, offset: number, side: "start" | "end"): number {
  let before = 0;
  for (const { start, end, length } of scalar.pieces ?? []) {
    const inside = offset - before;
    if (side === "start" ? inside < length : inside <= length) {
      if (end - start === length) return start + inside;
      return side === "start" || inside === 0 ? start : end;
    }
    before += length;
  }
  return scalar.pieces?.at(-1)?.end ?? scalar.start;
}
