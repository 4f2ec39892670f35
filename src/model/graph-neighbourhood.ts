import { type Direction, type Edge, type Graph, isSoundKey, type Link, objectIdOf } from "./graph.ts";

export const DIRECTIONS: readonly Direction[] = ["upstream", "downstream"];

export function farEnd({ from, to }: Edge, direction: Direction): Link {
  return direction === "upstream" ? from : to;
}

/** The edges between an object, or any of its parts, and other objects. */
export function outerEdges(graph: Graph, id: string, direction: Direction): Edge[] {
  return [id, ...graph.parts(id).map((part) => part.id)]
    .flatMap((node) => graph.edges(node, direction))
    .filter((edge) => objectIdOf(farEnd(edge, direction)) !== id);
}

/** The objects that a walk passed over, on one side of one that it took. */
export interface Fold {
  readonly beside: string;
  readonly direction: Direction;
  readonly objects: readonly string[];
}

export interface Neighbourhood {
  /** In the order in which they were reached. */
  readonly objects: ReadonlySet<string>;
  readonly folds: readonly Fold[];
}

export interface Limits {
  /** How many of the objects on one side of another to take, when `taken` have been taken in all. */
  room(side: Fold, taken: number): number;
  /** The walk neither takes nor passes through any other object. */
  matters(id: string): boolean;
}

const NO_LIMITS: Limits = { room: () => Infinity, matters: () => true };

/**
 * All that the centres need, all that needs them, and the other objects of the problems that they are part of.
 * From a key, only that key's readers are followed. Faulty objects are the first to get room.
 * The centres may depend on what has been taken so far.
 */
export function neighbourhoodOf(
  graph: Graph,
  centresFor: (taken: ReadonlySet<string>) => Iterable<Link>,
  { room, matters }: Limits = NO_LIMITS,
): Neighbourhood {
  const objects = new Set<string>();
  const folds = new Map<string, Fold>();
  const walked = new Set<string>();
  for (const centre of centresFor(objects)) {
    const home = objectIdOf(centre);
    const incident = new Set(isSoundKey(centre) ? [] : graph.incident(home));
    const weight = (id: string): number => (graph.hasFault(id) ? 2 : Number(incident.has(id)));
    objects.add(home);
    const queue = DIRECTIONS.map((direction) => ({ id: home, direction, isOnFlow: true }));
    for (const { id, direction, isOnFlow } of queue) {
      const isFromKey = id === home && centre.kind === "key" && direction === "downstream";
      const step = `${isFromKey ? centre.id : id} ${direction} ${isOnFlow}`;
      if (walked.has(step)) continue;
      walked.add(step);
      const edges = isFromKey ? graph.edges(centre.id, direction) : outerEdges(graph, id, direction);
      const beyond = [...new Set(edges.map((edge) => objectIdOf(farEnd(edge, direction))))]
        .filter((other) => (isOnFlow || incident.has(other)) && matters(other))
        .sort((a, b) => weight(b) - weight(a));
      const fresh = beyond.filter((other) => !objects.has(other));
      const side = `${id} ${direction}`;
      const most = folds.has(side) ? 0 : room({ beside: id, direction, objects: fresh }, objects.size);
      // A fold that stands for one object would take as much room as the object.
      const left = fresh.length > most + 1 ? fresh.splice(most) : [];
      if (left.length > 0 && !folds.has(side)) folds.set(side, { beside: id, direction, objects: left });
      for (const other of fresh) objects.add(other);
      for (const other of beyond.filter((each) => objects.has(each))) {
        if (isOnFlow) queue.push({ id: other, direction, isOnFlow });
        if (incident.has(other))
          queue.push(...DIRECTIONS.map((way) => ({ id: other, direction: way, isOnFlow: false })));
      }
    }
  }
  const passedOver = [...folds.values()].map((fold) => ({
    ...fold,
    objects: fold.objects.filter((id) => !objects.has(id)),
  }));
  return { objects, folds: passedOver.filter((fold) => fold.objects.length > 0) };
}
