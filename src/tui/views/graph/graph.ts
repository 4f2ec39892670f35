import type { Finding } from "../../../model/finding.ts";
import { type Direction, fullLabel, isFaulty, type Link, objectIdOf } from "../../../model/graph.ts";
import { outerEdges } from "../../../model/graph-neighbourhood.ts";
import type { Value } from "../../../model/value.ts";
import { graphReport } from "../../../reports/graph-json.ts";
import { graphAsText } from "../../../reports/graph-text.ts";
import { cycled, movementKeys } from "../../keys/movement.ts";
import { valueAt } from "../../lookups.ts";
import type { Context, KeyResult, Subject, View, ViewType } from "../../view.ts";
import { openText } from "../text.ts";
import { hidesSomething } from "../value.ts";
import type { Picture, PlacedRow } from "./picture.ts";
import { type GraphState, pictureAt, selectedRow, selecting } from "./state.ts";

const LONGEST_TRAIL = 50;

export function valueOfNode({ kind, resource, field, parent }: Link): Value | undefined {
  return kind === "key" && resource && resource.key === parent && field ? valueAt(resource, field) : undefined;
}

/** The open problem that a node is part of. */
export function problemAt(link: Link, { problems, diagnosis }: Context): Finding | undefined {
  const graph = diagnosis.graph();
  if (link.status === "ok" && !graph.hasFault(link.id)) return undefined;
  const open = problems.problems.filter(({ resolved }) => !resolved).map(({ finding }) => finding);
  const sources = graph.edges(link.id, "upstream").flatMap((edge) => (isFaulty(edge) ? edge.from.id : []));
  const incident = new Set(graph.incident(objectIdOf(link)));
  return (
    open.find(({ chain }) =>
      chain.some(({ id, parent, status }) => [id, parent].includes(link.id) && status !== "ok"),
    ) ??
    open.find(({ chain }) => chain.some(({ id, status }) => sources.includes(id) && status === "broken")) ??
    open.find(({ object }) => object && incident.has(object.key))
  );
}

/** The rows of the selected row's layer, from the top. */
function column(state: GraphState, context: Context): PlacedRow[] {
  const layer = selectedRow(state, context)?.layer;
  return [...pictureAt(state, context).rows.values()].filter((row) => row.layer === layer).sort((a, b) => a.y - b.y);
}

function placeAmong(rows: readonly PlacedRow[], state: GraphState, context: Context): number {
  const selected = selectedRow(state, context);
  return rows.findIndex(({ id }) => id === selected?.id);
}

/** The rows that a row's edges lead to, the faulty ones first. A row with no edge goes by those of its box. */
function across({ wires, rows }: Picture, row: PlacedRow, direction: Direction): PlacedRow[] {
  const [near, far] = direction === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const own = wires.filter((wire) => wire[near] === row.id);
  const chosen = own.length > 0 ? own : wires.filter((wire) => rows.get(wire[near])?.box === row.box);
  const top = (wire: (typeof wires)[number]): number => rows.get(wire[far])?.y ?? 0;
  const sorted = chosen.toSorted((a, b) => Number(isFaulty(b)) - Number(isFaulty(a)) || top(a) - top(b));
  return [...new Set(sorted.flatMap((wire) => rows.get(wire[far]) ?? []))];
}

function centredOn(centre: string | undefined, state: GraphState): GraphState {
  const { trail, cameFrom: _, ...here } = state;
  return centre === state.centre
    ? state
    : { ...here, centre, unfolded: new Map(), trail: [...trail.slice(-LONGEST_TRAIL), here] };
}

function centred(state: GraphState, row: PlacedRow): GraphState {
  return centredOn(row.links[0]?.kind === "key" ? row.id : row.box, selecting(state, row));
}

/** Moves along an edge. Where the graph has one that is not in the picture, the picture is first centred on this row. */
function follow(start: GraphState, direction: Direction, context: Context): KeyResult<GraphState> {
  const row = selectedRow(start, context);
  const [link] = row?.links ?? [];
  if (!row) return {};
  const graph = context.diagnosis.graph();
  const picture = pictureAt(start, context);
  const isOwnDrawn = picture.wires.some((wire) => wire[direction === "upstream" ? "to" : "from"] === row.id);
  const isKeyRead = link?.kind === "key" && direction === "downstream";
  const isDrawn = isKeyRead ? isOwnDrawn : across(picture, row, direction).length > 0;
  const isThere =
    link && (isKeyRead ? graph.edges(link.id, direction) : outerEdges(graph, row.box, direction)).length > 0;
  const state = !isDrawn && isThere ? centred(start, row) : start;
  const here = selectedRow(state, context) ?? row;
  const choices = isDrawn || isThere ? across(pictureAt(state, context), here, direction) : [];
  const next = choices.find(({ id }) => id === start.cameFrom) ?? choices[0];
  if (next) return { state: { ...selecting(state, next), cameFrom: here.id } };
  return {
    notice: `No edge leads ${direction === "upstream" ? "into" : "out of"} this${start.faultsOnly ? " among the faults" : ""}.`,
  };
}

/** The rows that the last edge could also have led to, the selected one among them. */
function alternatives(state: GraphState, context: Context): PlacedRow[] {
  const picture = pictureAt(state, context);
  const [from, row] = [picture.rows.get(state.cameFrom ?? ""), selectedRow(state, context)];
  const sides = from ? [across(picture, from, "upstream"), across(picture, from, "downstream")] : [];
  return sides.find((side) => row && side.includes(row)) ?? [];
}

/** A fold gives up a page of its objects. A box goes from some of its rows to all, to none, and back. */
function folded(state: GraphState, context: Context): KeyResult<GraphState> {
  const row = selectedRow(state, context);
  const before = pictureAt(state, context);
  const box = before.boxes.find(({ id }) => id === row?.box);
  if (!row || !box) return {};
  const now = state.unfolded.get(box.id) ?? 0;
  const opens = box.foldedRows > 0 || box.rows.some(({ links }) => links.length > 1);
  const next = box.isFold ? now + 1 : now < 0 ? 0 : now === 0 && opens ? 1 : -1;
  // Folding a box also takes back the pages that its folds gave up.
  const kept = [...state.unfolded].filter(([id]) => next >= 0 || !id.endsWith(` ${box.id}`));
  const after = { ...selecting(state, row), unfolded: new Map([...kept, [box.id, next]]) };
  const fresh = box.isFold
    ? pictureAt(after, context).boxes.find(({ id }) => !before.rows.has(id))?.rows[0]
    : undefined;
  return { state: fresh ? selecting(after, fresh) : after };
}

/** The key or the Secret whose readers the selection is about. */
function readThing(state: GraphState, context: Context): Link | undefined {
  const [link] = selectedRow(state, context)?.links ?? [];
  const graph = context.diagnosis.graph();
  if (!link || graph.readership(objectIdOf(link))) return link;
  return graph.edges(link.id, "upstream").find(({ from }) => from.kind === "key")?.from;
}

function listReaders(state: GraphState, context: Context): KeyResult<GraphState> {
  const link = readThing(state, context);
  if (!link) return { notice: "Select a key, a Secret or a ConfigMap to list its readers." };
  const { diagnosis, gate } = context;
  const report = graphReport(diagnosis.graph(), [link], gate);
  const text = graphAsText(report, false, gate.text(objectIdOf(link)));
  return { open: openText(gate.text(`Readers of ${fullLabel(diagnosis.graph(), link)}`), () => text) };
}

export const graphView: ViewType<GraphState> = {
  name: "Graph",
  showsReaders: true,
  bindings: [
    {
      keys: ["left", "right"],
      help: "Follow an edge: left to where a value comes from, right to what reads it",
      hint: () => ["←→", "follow"],
      rank: 1,
      run: (state, context, key) => follow(state, key === "left" ? "upstream" : "downstream", context),
    },
    ...movementKeys<GraphState>({
      verb: "move",
      help: "Select a row of this layer",
      at: (state, context) => placeAmong(column(state, context), state, context),
      last: (state, context) => column(state, context).length - 1,
      moveTo(state, index, context): KeyResult<GraphState> {
        const row = column(state, context)[index];
        return row ? { state: selecting(state, row) } : {};
      },
    }),
    {
      keys: ["tab", "shift-tab"],
      help: "Take another of the edges that the last arrow could have followed",
      hint: (state, context) => (alternatives(state, context).length > 1 ? ["tab", "next edge"] : undefined),
      run(state, context, key): KeyResult<GraphState> {
        const rows = alternatives(state, context);
        const next = rows[cycled(placeAmong(rows, state, context), rows.length, key)];
        return next ? { state: selecting(state, next) } : { notice: "Follow an edge with ← or → first." };
      },
    },
    {
      keys: [" "],
      label: "space",
      help: "Unfold or fold a box's rows, or show more of the objects that a fold stands for",
      hint: () => ["space", "fold"],
      run: folded,
    },
    {
      keys: ["enter", "g"],
      help: "Centre the graph on this object or key: all that it needs, and all that a change to it reaches",
      hint: () => ["enter", "centre"],
      run(state, context): KeyResult<GraphState> {
        const row = selectedRow(state, context);
        return row && row.links.length > 0 ? { state: centred(state, row) } : folded(state, context);
      },
    },
    {
      keys: ["f"],
      help: "Show only the faults and what leads to them, or everything again",
      hint: ({ faultsOnly }) => ["f", faultsOnly ? "show all" : "faults"],
      run: (state) => ({ state: { ...state, faultsOnly: !state.faultsOnly } }),
    },
    {
      keys: ["A"],
      help: "Show all objects, with no centre",
      run(state, context): KeyResult<GraphState> {
        const row = selectedRow(state, context);
        return { state: centredOn(undefined, row ? selecting(state, row) : state) };
      },
    },
    {
      keys: ["r"],
      help: "List a key's readers: who needs a restart to see a change, and who runs with an older value",
      hint: (state, context) => (readThing(state, context) ? ["r", "readers"] : undefined),
      rank: 1,
      run: listReaders,
    },
    {
      keys: ["esc"],
      help: "Back to the centre before",
      hint: () => ["esc", "back"],
      rank: 1,
      when: ({ trail }) => trail.length > 0,
      run: (state) => ({ state: { ...state, ...state.trail.at(-1), trail: state.trail.slice(0, -1) } }),
    },
  ],
  subject(state, context): Subject {
    const [link] = selectedRow(state, context)?.links ?? [];
    if (!link) return {};
    const secret = hidesSomething(valueOfNode(link), context.gate);
    return { finding: problemAt(link, context), resource: link.resource, field: link.field, node: link.id, secret };
  },
};

export function openGraph(node: string | undefined, { diagnosis }: Context): View {
  const link = node === undefined ? undefined : diagnosis.graph().nodes.get(node);
  // An object that is sound but for one key or field opens on that.
  const fault = link?.status === "ok" ? diagnosis.graph().parts(link.id).find(isFaulty) : undefined;
  const cursor = link && { node: (fault ?? link).id, box: objectIdOf(link) };
  const state: GraphState = { centre: link?.id, cursor, faultsOnly: false, unfolded: new Map(), trail: [] };
  return { type: graphView, state };
}
