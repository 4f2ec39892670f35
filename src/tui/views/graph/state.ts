import type { Diagnosis } from "../../../model/diagnosis.ts";
import { holderIdOf, type Link, objectIdOf } from "../../../model/graph.ts";
import { memoLast } from "../../memo.ts";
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

/** A key that has gone leaves its Secret in the centre. */
export function centreOf(
  { centre }: Pick<Place, "centre">,
  { diagnosis }: Pick<Context, "diagnosis">,
): Link | undefined {
  const { nodes } = diagnosis.graph();
  return centre === undefined ? undefined : (nodes.get(centre) ?? nodes.get(holderIdOf(centre)));
}

/** Kept while only the cursor moves. */
const lastPicture = memoLast(
  (diagnosis: Diagnosis, centre: Place["centre"], faultsOnly: boolean, unfolded: Place["unfolded"], width: number) =>
    pictureOf(
      diagnosis.graph(),
      { centre: centreOf({ centre }, { diagnosis }), faultsOnly, unfolded },
      diagnosis.gate,
      width,
    ),
);

export function pictureAt({ centre, faultsOnly, unfolded }: Place, { diagnosis, size }: Context): Picture {
  return lastPicture(diagnosis, centre, faultsOnly, unfolded, size.width - MARGIN);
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
