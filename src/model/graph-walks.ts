import type { Direction, Graph, Link, LinkStatus } from "./graph.ts";

const MOST_VISITED = 5000;

const SEVERITY_OF_STATUS = { ok: 0, unknown: 1, effect: 2, broken: 3 } as const;

export function isWorse(status: LinkStatus, other: LinkStatus): boolean {
  return SEVERITY_OF_STATUS[status] > SEVERITY_OF_STATUS[other];
}

export function worstOf(statuses: readonly LinkStatus[]): LinkStatus {
  return statuses.reduce((worst, status) => (isWorse(status, worst) ? status : worst), "ok");
}

/** The id of the object that a node is, or is part of. */
export function objectIdOf({ id, parent }: Link): string {
  return parent ?? id;
}

export function isFaulty({ status }: Pick<Link, "status">): boolean {
  return status === "broken" || status === "effect";
}

/** The nodes at the far ends of a node's edges. */
export function neighboursOf(graph: Graph, id: string, direction: Direction): Link[] {
  return graph.edges(id, direction).map(({ from, to }) => (direction === "upstream" ? from : to));
}

/** The object that a key, a volume or a file is part of. */
export function parentOf(graph: Graph, { parent }: Link): Link | undefined {
  return parent === undefined ? undefined : graph.nodes.get(parent);
}

/** Marked text that tells a node from all others: "key password · Secret ci/web". */
export function fullLabel(graph: Graph, link: Link): string {
  const whole = parentOf(graph, link);
  return whole ? `${link.label} · ${whole.label}` : link.label;
}

interface Dependants {
  readonly objects: readonly Link[];
  readonly pods: number;
  /** The walk stopped at its limit, so there may be more. */
  readonly partial: boolean;
}

/** Who breaks if this node changes, nearest first. */
export function dependantsOf(graph: Graph, start: Link): Dependants {
  const reached = new Map([[start.id, start]]);
  for (const id of reached.keys()) {
    if (reached.size >= MOST_VISITED) break;
    for (const link of neighboursOf(graph, id, "downstream")) reached.set(link.id, link);
  }
  const wholes = new Set([...reached.values()].map((link) => parentOf(graph, link) ?? link));
  wholes.delete(parentOf(graph, start) ?? start);
  return {
    objects: [...wholes].filter(({ kind }) => kind === "object"),
    pods: [...wholes].filter(({ kind }) => kind === "pod").length,
    partial: reached.size >= MOST_VISITED,
  };
}
