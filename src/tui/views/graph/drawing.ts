import type { Direction, Graph, Link } from "../../../model/graph.ts";
import { isFaulty, neighboursOf } from "../../../model/graph-walks.ts";

/** One node at one place in the drawing. */
export interface GraphRow {
  readonly link: Link;
  readonly connector: string;
  /** The row that this one hangs from, and the way from there to here. */
  readonly parent?: { readonly row: GraphRow; readonly direction: Direction } | undefined;
  /** The node has been drawn before, with all that hangs from it. */
  readonly repeated: boolean;
  /** Stands above this row. */
  readonly heading?: string | undefined;
}

const RANKS: Record<Link["status"], number> = { broken: 0, effect: 1, unknown: 2, ok: 3 };

/**
 * The graph as rows, with data flowing down the screen: what the centre needs, the centre, what needs it, and then
 * the whole graph. Rows are made as they come into sight, since there may be a hundred thousand.
 */
export class Drawing {
  /** The index of the centre's row. */
  readonly home: number = 0;
  private readonly rows: GraphRow[] = [];
  private readonly pending: Iterator<GraphRow>;

  constructor(
    readonly graph: Graph,
    readonly centre: string | undefined,
    readonly faultsOnly: boolean,
  ) {
    const link = centre === undefined ? undefined : graph.nodes.get(centre);
    const row = link && { link, connector: "", repeated: false };
    if (row) {
      this.rows = [...this.branches(row, "upstream", new Set([link.id]))].reverse();
      this.home = this.rows.push(row) - 1;
    }
    this.pending = this.rest(row);
  }

  at(index: number): GraphRow | undefined {
    while (this.rows.length <= index) {
      const next = this.pending.next();
      if (next.done) break;
      this.rows.push(next.value);
    }
    return this.rows[index];
  }

  /** The last index, looking no further than `wanted`. */
  lastUpTo(wanted: number): number {
    this.at(wanted);
    return this.rows.length - 1;
  }

  indexOf(row: GraphRow): number {
    return this.rows.indexOf(row);
  }

  /** The row of a node that lies nearest to an index; the centre's when the node is not drawn. */
  find(id: string | undefined, near: number): number {
    if (id === undefined || !this.graph.nodes.has(id)) return this.home;
    for (let distance = 0; distance <= near || this.at(near + distance); distance++) {
      const index = [near + distance, near - distance].find((place) => this.at(place)?.link.id === id);
      if (index !== undefined) return index;
    }
    return this.home;
  }

  /** Faults first, so that following an edge leads to them. */
  neighbours(id: string, direction: Direction): Link[] {
    const links = neighboursOf(this.graph, id, direction).filter((link) => this.shows(link));
    return links.sort((a, b) => RANKS[a.status] - RANKS[b.status]);
  }

  /** Among faults only, a faulty key keeps the object that gives it a name. */
  private shows(link: Link): boolean {
    if (!this.faultsOnly || isFaulty(link)) return true;
    return (
      link.kind === "object" &&
      neighboursOf(this.graph, link.id, "downstream").some((next) => next.kind === "key" && isFaulty(next))
    );
  }

  private *rest(centre: GraphRow | undefined): Generator<GraphRow> {
    if (centre) yield* this.branches(centre, "downstream", new Set([centre.link.id]));
    const drawn = new Set<string>();
    let heading = centre && (this.faultsOnly ? "Every fault" : "The whole graph");
    const isSource = ({ id }: Link): boolean =>
      !neighboursOf(this.graph, id, "upstream").some((link) => this.shows(link));
    const isJoined = ({ id }: Link): boolean => neighboursOf(this.graph, id, "downstream").length > 0;
    // Loose nodes come last, with cycles, which have no source.
    for (const starts of [(link: Link) => isSource(link) && isJoined(link), () => true]) {
      for (const link of this.graph.nodes.values()) {
        if (drawn.has(link.id) || !this.shows(link) || !starts(link)) continue;
        const row = { link, connector: "", repeated: false, heading };
        heading = undefined;
        drawn.add(link.id);
        yield row;
        yield* this.branches(row, "downstream", drawn);
      }
    }
  }

  private *branches(root: GraphRow, direction: Direction, drawn: Set<string>): Generator<GraphRow> {
    const levelOf = (row: GraphRow, rail: string): { row: GraphRow; rail: string; left: Link[] } => ({
      row,
      rail,
      left: this.neighbours(row.link.id, direction).reverse(),
    });
    const levels = [levelOf(root, "")];
    for (let level = levels.at(-1); level; level = levels.at(-1)) {
      const link = level.left.pop();
      if (!link) {
        levels.pop();
        continue;
      }
      const last = level.left.length === 0;
      const connector = level.rail + (last ? (direction === "upstream" ? "┌─" : "└─") : "├─");
      const row = { link, connector, parent: { row: level.row, direction }, repeated: drawn.has(link.id) };
      yield row;
      if (!row.repeated) levels.push(levelOf(row, level.rail + (last ? "  " : "│ ")));
      drawn.add(link.id);
    }
  }
}
