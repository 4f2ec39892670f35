import {
  type Direction,
  type Edge,
  type Graph,
  isFaulty,
  isSoundKey,
  isWorse,
  type Link,
  type LinkStatus,
  objectIdOf,
} from "../graph.ts";
import { DIRECTIONS, type Fold, farEnd, neighbourhoodOf, outerEdges } from "../graph-neighbourhood.ts";
import { groupBy } from "../multimap.ts";
import { splitKey } from "../resource.ts";
import { counted } from "../wording.ts";
import { type Row, rowsOf } from "./rows.ts";

/** One object, or the many that a fold stands for. */
export interface Box {
  readonly id: string;
  /** Its kind, with its namespace where that is not the centre's. Marked text. */
  readonly title: string;
  /** The first is the object itself. */
  readonly rows: readonly [Row, ...Row[]];
  /** How many more rows it has when unfolded. */
  readonly foldedRows: number;
  readonly isFold: boolean;
}

/** Joins two rows, by their ids. */
export interface Wire {
  readonly from: string;
  readonly to: string;
  readonly status: LinkStatus;
}

export interface Diagram {
  readonly boxes: readonly Box[];
  readonly wires: readonly Wire[];
}

export interface Framing {
  /** Without one, the diagram starts from every object, the faulty ones first. */
  readonly centre?: Link | undefined;
  readonly faultsOnly?: boolean;
  /** By a box's id. An object shows all its rows at 1 and none at -1. A fold has given up this many pages of objects. */
  readonly unfolded?: ReadonlyMap<string, number>;
}

const NEIGHBOURS = 5;
const FEW_SOURCES = 3;
const OBJECTS = 40;
const PAGE = 20;
const THE_REST = "more";

const foldId = ({ beside, direction }: Pick<Fold, "beside" | "direction">): string =>
  `${THE_REST} ${direction} ${beside}`;

/** The part of the graph that fits a screen or a few: each object once, and many like things as one. */
export function diagramOf(graph: Graph, framing: Framing): Diagram {
  const { centre, faultsOnly = false, unfolded = new Map<string, number>() } = framing;
  const { objects, folds, rest } = objectsFor(graph, framing);
  const home = centre && objectIdOf(centre);
  const inFold = new Map([...folds].map(([id, fold]) => [id, new Set(fold.objects)]));
  const foldOf = (edge: Edge, beside: string, direction: Direction): string | undefined => {
    const id = foldId({ beside, direction });
    return inFold.get(id)?.has(objectIdOf(farEnd(edge, direction))) ? id : undefined;
  };
  const readers = new Set(
    isSoundKey(centre) ? graph.edges(centre.id, "downstream").map(({ to }) => objectIdOf(to)) : [],
  );
  const isDrawn = (edge: Edge, near: string, direction: Direction): boolean => {
    const far = objectIdOf(farEnd(edge, direction));
    if (!objects.has(far)) return foldOf(edge, near, direction) !== undefined;
    // Around a sound key, the question is who reads it, and its readers' other needs are beside the point.
    if (readers.has(objectIdOf(edge.to)) && objectIdOf(edge.from) !== home) return false;
    const isWanted = !faultsOnly && (near === home || far === home);
    return isWanted || isFaulty(edge) || edge.from.kind !== "key" || !hasFaultyTwin(graph, edge);
  };

  const rowOf = new Map<string, string>();
  const boxes: Box[] = [];
  const drawn: [edge: Edge, near: string, direction: Direction][] = [];
  for (const id of objects) {
    const link = graph.nodes.get(id);
    if (!link) continue;
    const edges = DIRECTIONS.flatMap((direction) =>
      outerEdges(graph, id, direction)
        .filter((edge) => isDrawn(edge, id, direction))
        .map((edge): (typeof drawn)[number] => [edge, id, direction]),
    );
    drawn.push(
      ...edges.filter(([edge, near, direction]) => direction === "downstream" || foldOf(edge, near, direction)),
    );
    const { rows, foldedRows } = rowsOf(
      link,
      graph.parts(id),
      edges.flatMap(([edge, near, direction]) =>
        direction === "upstream" && !isFaulty(edge) && foldOf(edge, near, direction) ? [] : edge,
      ),
      { centre, faultsOnly, unfolded: unfolded.get(id) ?? 0 },
    );
    const [kind, namespace, name] = splitLabel(link.label);
    const isHome = namespace === undefined || (home !== undefined && namespace === splitKey(home).namespace);
    const head: Row = { id, links: [link], label: name, detail: link.detail, status: link.status };
    for (const row of rows) for (const part of row.links) rowOf.set(part.id, row.id);
    boxes.push({
      id,
      title: isHome ? kind : `${kind} · ${namespace}`,
      rows: [head, ...rows],
      foldedRows,
      isFold: false,
    });
  }

  const wires = new Map<string, Wire>();
  const sound = drawn.filter(([{ status, from }]) => status === "ok" && from.kind === "key" && from.parent !== home);
  // Keys that all go to one row are taken together, and one edge from their Secret says so.
  const bundles = groupBy(
    sound.map(([edge]) => edge),
    ({ from, to }) => `${from.parent}\n${rowOf.get(to.id) ?? objectIdOf(to)}`,
  );
  const bundled = new Set(
    [...bundles.values()].filter((edges) => new Set(edges.map(({ from }) => from.id)).size > 1).flat(),
  );
  for (const [edge, near, direction] of drawn) {
    const endOf = (link: Link): string =>
      (bundled.has(edge) && link === edge.from ? undefined : rowOf.get(link.id)) ?? objectIdOf(link);
    const [from = "", to = ""] = [edge.from, edge.to].map((end) =>
      objects.has(objectIdOf(end)) ? endOf(end) : foldOf(edge, near, direction),
    );
    const known = wires.get(`${from}\n${to}`);
    if (!known || isWorse(edge.status, known.status)) wires.set(`${from}\n${to}`, { from, to, status: edge.status });
  }
  for (const [id, { beside, direction, objects: members }] of folds) {
    const noun = direction === "upstream" ? "source" : graph.readership(beside) ? "reader" : "object";
    boxes.push(foldBox(graph, id, members, `more ${noun}`));
  }
  if (rest.length > 0) boxes.push(foldBox(graph, THE_REST, rest, "more object"));
  return { boxes, wires: [...wires.values()] };
}

/** Whether a faulty edge joins the same two objects, and so says more than this sound one. */
function hasFaultyTwin(graph: Graph, { from, to }: Edge): boolean {
  return outerEdges(graph, objectIdOf(to), "upstream").some(
    (edge) => isFaulty(edge) && objectIdOf(edge.from) === objectIdOf(from),
  );
}

function splitLabel(label: string): [kind: string, namespace: string | undefined, name: string] {
  const [, kind = "", namespace, name = label] = /^(\S+) (?:([^/]*)\/)?(.*)$/s.exec(label) ?? [];
  return [kind, namespace, name];
}

function foldBox(graph: Graph, id: string, members: readonly string[], noun: string): Box {
  const { length: faulty } = members.filter((member) => graph.hasFault(member));
  const row: Row = {
    id,
    links: [],
    label: counted(members.length, noun),
    detail: faulty > 0 ? `${faulty} with a fault` : undefined,
    status: faulty > 0 ? "effect" : "ok",
  };
  return { id, title: "", rows: [row], foldedRows: 0, isFold: true };
}

interface Chosen {
  readonly objects: ReadonlySet<string>;
  readonly folds: ReadonlyMap<string, Fold>;
  /** With no centre, the objects for which there was no room. */
  readonly rest: readonly string[];
}

function objectsFor(graph: Graph, { centre, faultsOnly, unfolded = new Map() }: Framing): Chosen {
  const pages = [...unfolded].reduce((sum, [id, count]) => sum + (id.startsWith(THE_REST) ? count : 0), 0);
  const room = ({ beside, direction, objects }: Fold, taken: number): number => {
    const asked = PAGE * (unfolded.get(foldId({ beside, direction })) ?? 0);
    if (taken >= OBJECTS + PAGE * pages) return asked;
    if (direction === "upstream") {
      const usual = (beside === (centre && objectIdOf(centre)) ? 2 : 1) * NEIGHBOURS;
      // Where a problem names some of an object's many sources, the others would hide those.
      const incident = new Set(objects.length > FEW_SOURCES ? graph.incident(beside) : []);
      return asked + Math.min(usual, objects.filter((id) => incident.has(id)).length || usual);
    }
    // What a failing producer writes without fault would only draw the eye from the failure.
    const isFailingProducer = graph.hasFault(beside) && !graph.readership(beside);
    return (
      asked + Math.min(NEIGHBOURS, isFailingProducer ? objects.filter((id) => graph.hasFault(id)).length : NEIGHBOURS)
    );
  };
  const involved = new Set(faultsOnly ? graph.incident() : []);
  const matters = (id: string): boolean => !faultsOnly || involved.has(id) || id === (centre && objectIdOf(centre));
  const candidates = centre ? [] : graph.objects().filter(matters);
  const most = OBJECTS + PAGE * (unfolded.get(THE_REST) ?? 0);
  const starts = function* (taken: ReadonlySet<string>): Generator<Link> {
    if (centre) yield centre;
    const isJoined = (id: string): boolean =>
      graph.hasFault(id) || DIRECTIONS.some((way) => outerEdges(graph, id, way).length > 0);
    // Objects with no edge come last, and only where there is nothing else or the user asks for more.
    for (const isWanted of [isJoined, () => true]) {
      if (isWanted !== isJoined && taken.size > 0 && !unfolded.has(THE_REST)) return;
      for (const id of candidates) {
        if (taken.size >= most) return;
        const link = !taken.has(id) && isWanted(id) && graph.nodes.get(id);
        if (link) yield link;
      }
    }
  };
  const { objects, folds } = neighbourhoodOf(graph, starts, { room, matters });
  const folded = new Set(folds.flatMap((fold) => fold.objects));
  return {
    objects,
    folds: new Map(folds.map((fold) => [foldId(fold), fold])),
    rest: candidates.filter((id) => !objects.has(id) && !folded.has(id)),
  };
}
