import type { Graph, Link } from "../../../model/graph.ts";
import type { Value } from "../../../model/value.ts";
import { valueAt } from "../../lookups.ts";

const MOST_VISITED = 5000;

export function isFaulty({ status }: Link): boolean {
  return status === "broken" || status === "effect";
}

/** The object that a key, a volume or a file is part of. */
export function wholeOf(graph: Graph, { id }: Link): Link | undefined {
  const end = id.indexOf("#");
  return end < 0 ? undefined : graph.nodes.get(id.slice(0, end));
}

/** Marked text that tells a node from all others: "key password · Secret ci/web". */
export function fullLabel(graph: Graph, link: Link): string {
  const whole = wholeOf(graph, link);
  return whole ? `${link.label} · ${whole.label}` : link.label;
}

export function valueOfNode({ kind, resource, field }: Link): Value | undefined {
  return kind === "key" && resource && field ? valueAt(resource, field) : undefined;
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
    for (const link of graph.downstream(id)) reached.set(link.id, link);
  }
  // A script's line affects the container that runs it, and not the ConfigMap that holds it.
  const affected = [...reached.values()].filter(({ kind }) => kind !== "script");
  const wholes = new Set(affected.map((link) => wholeOf(graph, link) ?? link));
  wholes.delete(wholeOf(graph, start) ?? start);
  return {
    objects: [...wholes].filter(({ kind }) => kind === "object"),
    pods: [...wholes].filter(({ kind }) => kind === "pod").length,
    partial: reached.size >= MOST_VISITED,
  };
}
