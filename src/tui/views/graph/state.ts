import { type Graph, holderIdOf, type Link, objectIdOf } from "../../../model/graph.ts";
import type { Context } from "../../view.ts";
import { type Picture, type PlacedRow, pictureOf } from "./picture.ts";

/** What the picture is of, and what is selected in it. */
export interface Place {
  readonly centre: string | undefined;
  readonly faultsOnly: boolean;
  readonly unfolded: ReadonlyMap<string, number>;
  /** The id of a node or a fold, and of the box to fall back on when that has no row. */
  readonly cursor: { readonly node: string; readonly box: string } | undefined;
}

export interface GraphState extends Place {
  /** The earlier centres. */
  readonly trail: readonly Place[];
  /** The row from which an edge was last followed. */
  readonly cameFrom?: string | undefined;
}

/** The pane's border and padding. */
const MARGIN = 4;

/** A graph's last picture, kept while only the cursor moves. */
const pictures = new WeakMap<Graph, { readonly of: readonly unknown[]; readonly picture: Picture }>();

/** A key that has gone leaves its Secret in the centre. */
export function centreOf({ centre }: Place, { diagnosis }: Context): Link | undefined {
  const { nodes } = diagnosis.graph();
  return centre === undefined ? undefined : (nodes.get(centre) ?? nodes.get(holderIdOf(centre)));
}

export function pictureAt(place: Place, context: Context): Picture {
  const { faultsOnly, unfolded } = place;
  const { diagnosis, gate, size } = context;
  const graph = diagnosis.graph();
  const of = [place.centre, faultsOnly, unfolded, size.width];
  const last = pictures.get(graph);
  if (last?.of.every((part, index) => part === of[index])) return last.picture;
  const picture = pictureOf(
    graph,
    { centre: centreOf(place, context), faultsOnly, unfolded },
    gate,
    size.width - MARGIN,
  );
  pictures.set(graph, { of, picture });
  return picture;
}

export function selectedRow(place: Place, context: Context): PlacedRow | undefined {
  const { rows, boxes } = pictureAt(place, context);
  const centre = centreOf(place, context);
  const { node = centre?.id ?? "", box = "" } = place.cursor ?? {};
  return (
    rows.get(node) ??
    [...rows.values()].find(({ links }) => links.some(({ id }) => id === node)) ??
    rows.get(box) ??
    rows.get(centre ? objectIdOf(centre) : "") ??
    boxes[0]?.rows[0]
  );
}

export function selecting(state: GraphState, { id, box }: PlacedRow): GraphState {
  return { ...state, cursor: { node: id, box } };
}
