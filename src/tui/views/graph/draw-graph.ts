import type { Link } from "../../../model/graph.ts";
import { dependantsOf, fullLabel, neighboursOf, parentOf } from "../../../model/graph-walks.ts";
import { counted, listed } from "../../../model/wording.ts";
import { around, inside, pane, type Row } from "../../frame.ts";
import { LINK_STATUSES, linkText, pointer, symbolOf } from "../../status.ts";
import { type Line, paragraph, styled, wrap } from "../../text/line.ts";
import type { Context } from "../../view.ts";
import { gateFor, valueLines } from "../value.ts";
import type { Drawing, GraphRow } from "./drawing.ts";
import { valueOfNode } from "./nodes.ts";

function rowLines(drawing: Drawing, row: GraphRow, selected: boolean, { gate, size }: Context): Line[] {
  const { link, connector, parent, repeated, heading } = row;
  const deepest = 2 * Math.floor(size.width / 5);
  const rail = connector.length > deepest ? `…${connector.slice(1 - deepest)}` : connector;
  const whole = parentOf(drawing.graph, link);
  const neighbour = parent && (parentOf(drawing.graph, parent.row.link) ?? parent.row.link);
  const line = [
    pointer(selected),
    styled(rail, "dim"),
    symbolOf(LINK_STATUSES[link.status]),
    ...linkText(repeated ? { ...link, detail: undefined } : link, gate, selected),
    styled(repeated ? "  ↺ shared" : "", "accent"),
    styled(whole && whole !== neighbour ? gate.text(`  in ${whole.label}`) : "", "dim"),
  ];
  return heading ? [[], [styled(` ${heading}`, "bold")], line] : [line];
}

function whoBreaks(drawing: Drawing, link: Link): string {
  const { objects, pods, partial } = dependantsOf(drawing.graph, link);
  const counts = [
    ...(objects.length > 0 ? [counted(objects.length, "object")] : []),
    ...(pods > 0 ? [counted(pods, "pod")] : []),
  ];
  if (counts.length === 0) return "No other object that was read depends on this.";
  const names = objects.length > 0 ? `: ${listed(objects.map(({ label }) => label))}` : "";
  return `A change here reaches ${partial ? "at least " : ""}${counts.join(" and ")}${names}`;
}

function aboutNode(drawing: Drawing, link: Link, { gate, size, revealed }: Context): Row[] {
  const { width } = inside(size);
  const status = LINK_STATUSES[link.status];
  const value = revealed ? valueOfNode(link) : undefined;
  const height = size.height < 30 ? 3 : 4;
  const state = [styled(status.word, status.style), styled(link.detail ? `: ${gate.text(link.detail)}` : "")];
  const said = wrap(state, width, { first: [symbolOf(status)], most: height - 1 });
  const lines = value
    ? valueLines(value, gateFor(gate, revealed), width, size.height - 8)
    : [...said, ...paragraph(gate.text(whoBreaks(drawing, link)), "plain", width, { most: height - said.length })];
  const [needs, users] = [
    neighboursOf(drawing.graph, link.id, "upstream").length,
    neighboursOf(drawing.graph, link.id, "downstream").length,
  ];
  return pane(
    { ...size, height: Math.max(height, lines.length) + 2 },
    {
      title: [styled(gate.text(fullLabel(drawing.graph, link)), "bold")],
      corner: [value ? styled("revealed", "warning") : styled(`← needs ${needs} · used by ${users} →`, "dim")],
      lines,
    },
  );
}

export function drawGraph(drawing: Drawing, cursor: number, context: Context): Row[] {
  const link = drawing.at(cursor)?.link;
  const about = link ? aboutNode(drawing, link, context) : [];
  const size = { ...context.size, height: context.size.height - about.length };
  const excerpt = around(cursor, inside(size).height, (index) => {
    const row = drawing.at(index);
    return row && rowLines(drawing, row, index === cursor, context);
  });
  const centre = drawing.centre === undefined ? undefined : drawing.graph.nodes.get(drawing.centre);
  const empty = drawing.faultsOnly
    ? "Nothing is marked as a fault. Press f to show everything."
    : "Nothing that was read has links.";
  const tree = pane(size, {
    title: [styled("Graph", "bold"), styled(centre ? context.gate.text(` around ${centre.label}`) : "")],
    corner: [drawing.faultsOnly ? styled("faults only", "warning") : styled("data flows down", "dim")],
    ...(link ? excerpt : { lines: [[styled(empty, "dim")]] }),
  });
  return [...tree, ...about];
}
