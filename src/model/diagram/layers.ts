import { postOrder } from "../collections.ts";
import { append } from "../multimap.ts";

/**
 * Gives each box a layer, so that edges run from lower layers to higher ones. In a cycle, the edge that closes it is
 * the one that runs backwards. A box stands as near as it can to what reads it.
 */
export function layersOf(
  boxes: readonly string[],
  edges: readonly (readonly [from: string, to: string])[],
): Map<string, number> {
  const next = new Map<string, string[]>();
  for (const [from, to] of edges) if (from !== to) append(next, from, to);
  const needed = new Set(edges.map(([, to]) => to));
  const starts = [...boxes.filter((id) => !needed.has(id)), ...boxes];
  // Every edge that is in no cycle runs forwards in this order.
  const order = postOrder(starts, (id) => next.get(id)?.toReversed() ?? []).reverse();
  const position = new Map(order.map((id, index) => [id, index]));
  const forwards = new Map<string, string[]>();
  for (const [from, to] of edges) {
    if (from === to) continue;
    if ((position.get(from) ?? 0) < (position.get(to) ?? 0)) append(forwards, from, to);
    else append(forwards, to, from);
  }

  const layers = new Map(boxes.map((id) => [id, 0]));
  const layerOf = (id: string): number => layers.get(id) ?? 0;
  for (const id of order)
    for (const later of forwards.get(id) ?? []) layers.set(later, Math.max(layerOf(later), layerOf(id) + 1));
  for (const id of order.toReversed()) {
    const readers = forwards.get(id);
    if (readers) layers.set(id, Math.min(...readers.map(layerOf)) - 1);
  }
  return layers;
}
