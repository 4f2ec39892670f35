import type { Graph, Link, LinkStatus } from "./graph.ts";

const SEVERITY_OF_STATUS = { ok: 0, unknown: 1, effect: 2, broken: 3 } as const;

export function isWorse(status: LinkStatus, other: LinkStatus): boolean {
  return SEVERITY_OF_STATUS[status] > SEVERITY_OF_STATUS[other];
}

/** The id of the object that a node is, or is part of. */
export function objectIdOf({ id, parent }: Link): string {
  return parent ?? id;
}

export function isFaulty({ status }: Pick<Link, "status">): boolean {
  return status === "broken" || status === "effect";
}

export function isSoundKey(link: Link | undefined): link is Link & { kind: "key" } {
  return link?.kind === "key" && link.status === "ok";
}

/** The object that a key, a volume or a file is part of. */
function parentOf(graph: Graph, { parent }: Link): Link | undefined {
  return parent === undefined ? undefined : graph.nodes.get(parent);
}

/** Marked text that tells a node from all others: "key password · Secret ci/web". */
export function fullLabel(graph: Graph, link: Link): string {
  const whole = link.kind === "pod" || link.kind === "object" ? undefined : parentOf(graph, link);
  return whole ? `${link.label} · ${whole.label}` : link.label;
}
