import type { Direction } from "../../../model/graph.ts";
import { movementKeys } from "../../keys/movement.ts";
import type { Context, KeyResult, Subject, View, ViewType } from "../../view.ts";
import { hidesSomething } from "../value.ts";
import { Drawing } from "./drawing.ts";
import { valueOfNode } from "./nodes.ts";

interface Place {
  readonly centre: string | undefined;
  readonly node: string | undefined;
  readonly cursor: number;
}

export interface GraphState {
  readonly drawing: Drawing;
  readonly cursor: number;
  /** Where each edge that was followed began. */
  readonly trail: readonly Place[];
  /** The findings that the graph was built with. */
  readonly faults: string;
}

const LARGE_GRAPH = 3000;

function placeOf({ drawing, cursor }: GraphState): Place {
  return { centre: drawing.centre, node: drawing.at(cursor)?.link.id, cursor };
}

function redrawn(
  state: GraphState,
  place: Place,
  { graph, faultsOnly }: Pick<Drawing, "graph" | "faultsOnly">,
): GraphState {
  const drawing = new Drawing(graph, place.centre, faultsOnly);
  return { ...state, drawing, cursor: drawing.find(place.node, place.cursor) };
}

function faultsOf({ diagnosis, session }: Context): string {
  return [session.phase, ...diagnosis.findings.map(({ id }) => id)].join();
}

/** Building a large graph holds up the keys, and a large cluster never rests. So that waits for a change of findings. */
function refresh(state: GraphState, context: Context): GraphState {
  const faults = faultsOf(context);
  if (faults === state.faults && state.drawing.graph.nodes.size > LARGE_GRAPH) return state;
  const graph = context.diagnosis.graph();
  return redrawn({ ...state, faults }, placeOf(state), { graph, faultsOnly: state.drawing.faultsOnly });
}

function centred(state: GraphState): GraphState {
  const here = placeOf(state);
  const drawing = new Drawing(state.drawing.graph, here.node, state.drawing.faultsOnly);
  return { ...state, drawing, cursor: drawing.home, trail: [...state.trail, here] };
}

/** Moves along an edge that is drawn. Where it is not, the drawing is first centred on this node. */
function follow(state: GraphState, direction: Direction): KeyResult<GraphState> {
  const { drawing, cursor } = state;
  const row = drawing.at(cursor);
  if (!row) return {};
  if (drawing.neighbours(row.link.id, direction).length === 0) {
    const where = drawing.faultsOnly ? " among the faults" : "";
    return { notice: direction === "upstream" ? `This needs nothing${where}.` : `Nothing needs this${where}.` };
  }
  const step = direction === "upstream" ? -1 : 1;
  const trail = [...state.trail, placeOf(state)];
  if (row.parent && row.parent.direction !== direction)
    return { state: { ...state, trail, cursor: drawing.indexOf(row.parent.row) } };
  if (drawing.at(cursor + step)?.parent?.row === row) return { state: { ...state, trail, cursor: cursor + step } };
  const moved = centred(state);
  return { state: { ...moved, cursor: moved.cursor + step } };
}

export const graphView: ViewType<GraphState> = {
  name: "Graph",
  bindings: [
    ...movementKeys<GraphState>({
      verb: "move",
      help: "Select a node",
      at: ({ cursor }) => cursor,
      last: ({ drawing }, _, wanted) => drawing.lastUpTo(wanted),
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["left"],
      help: "Follow an edge to what this needs",
      hint: () => ["←", "needs"],
      run: (state) => follow(state, "upstream"),
    },
    {
      keys: ["right"],
      help: "Follow an edge to what needs this",
      hint: () => ["→", "used by"],
      run: (state) => follow(state, "downstream"),
    },
    {
      keys: ["enter", "g"],
      help: "Draw the graph around this node: all that it needs, and all that a change to it reaches",
      hint: () => ["enter", "centre"],
      run: (state) => ({ state: centred(state) }),
    },
    {
      keys: ["f"],
      help: "Show faults only, or everything again",
      hint: ({ drawing }) => ["f", drawing.faultsOnly ? "show all" : "faults"],
      run: (state) => ({
        state: redrawn(state, placeOf(state), { graph: state.drawing.graph, faultsOnly: !state.drawing.faultsOnly }),
      }),
    },
    {
      keys: ["esc"],
      help: "Retrace the path, one edge at a time",
      when: ({ trail }) => trail.length > 0,
      run(state): KeyResult<GraphState> {
        const place = state.trail.at(-1) ?? placeOf(state);
        return { state: { ...redrawn(state, place, state.drawing), trail: state.trail.slice(0, -1) } };
      },
    },
  ],
  subject({ drawing, cursor }, { gate, problems }): Subject {
    const link = drawing.at(cursor)?.link;
    if (!link) return {};
    const problem = problems.problems.find(
      ({ finding, resolved }) =>
        !resolved && link.status !== "ok" && finding.chain.some(({ id, status }) => id === link.id && status !== "ok"),
    );
    const secret = hidesSomething(valueOfNode(link), gate);
    return { finding: problem?.finding, resource: link.resource, field: link.field, node: link.id, secret };
  },
  refresh,
};

export function openGraph(centre: string | undefined, context: Context): View {
  const drawing = new Drawing(context.diagnosis.graph(), centre, false);
  return { type: graphView, state: { drawing, cursor: drawing.home, trail: [], faults: faultsOf(context) } };
}
