import { getOrAdd } from "../../model/collections.ts";
import { type Direction, isWorse, type Link, type LinkStatus } from "../../model/graph.ts";
import { append } from "../../model/multimap.ts";

/** The nodes and edges that have been drawn so far. Each keeps the worst status that it was drawn with. */
export class EdgeStore {
  readonly links: Map<string, Link> = new Map();
  readonly partIds: Map<string, string[]> = new Map();
  /** From a node's id to its neighbours' ids, each with the status of the edge. */
  private readonly adjacent: Record<Direction, Map<string, Map<string, LinkStatus>>> = {
    upstream: new Map(),
    downstream: new Map(),
  };

  neighbours(id: string, direction: Direction): ReadonlyMap<string, LinkStatus> {
    return this.adjacent[direction].get(id) ?? new Map();
  }

  add(link: Link): void {
    const old = this.links.get(link.id);
    // A ReplicaSet names its workload as its parent, but is not shown as one of its parts.
    if (link.parent !== undefined && link.kind !== "object" && old?.parent === undefined)
      append(this.partIds, link.parent, link.id);
    if (!old) {
      this.links.set(link.id, link);
      return;
    }
    const said = isWorse(link.status, old.status) || (link.status === old.status && !old.detail) ? link : old;
    const { resource, field } = old.resource ? old : link;
    this.links.set(link.id, { ...said, parent: old.parent ?? link.parent, resource, field });
  }

  /** Adds a chain's link without what the chain says of it. */
  addBare({ id, parent, kind, label, resource, field }: Link): void {
    this.add({ id, parent, kind, label, resource, field, status: "ok" });
  }

  connect(path: readonly Link[]): void {
    for (const [index, link] of path.entries()) {
      this.add(link);
      const previous = path[index - 1];
      if (previous) this.join(previous.id, link.id, "ok");
    }
  }

  join(from: string, to: string, status: LinkStatus): void {
    if (from === to) return;
    for (const [direction, id, other] of [
      ["downstream", from, to],
      ["upstream", to, from],
    ] as const) {
      const neighbours = getOrAdd(this.adjacent[direction], id, () => new Map());
      if (!isWorse(neighbours.get(other) ?? "ok", status)) neighbours.set(other, status);
    }
  }
}
