import type { Direction, Link, LinkStatus } from "../../model/graph.ts";
import { isWorse } from "../../model/graph-walks.ts";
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
    // A ReplicaSet has a parent so that it leads to its workload, and is no row of that.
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
      const neighbours = this.adjacent[direction].get(id) ?? new Map<string, LinkStatus>();
      if (!isWorse(neighbours.get(other) ?? "ok", status)) neighbours.set(other, status);
      this.adjacent[direction].set(id, neighbours);
    }
  }
}
