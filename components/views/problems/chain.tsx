import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import type { Gate } from "../../../src/model/gate.ts";
import type { Link } from "../../../src/model/graph.ts";
import { detailOf, LINK_STATUSES } from "../../../src/tui/status.ts";
import type { Size } from "../../../src/tui/view.ts";
import { firstFault } from "../../../src/tui/views/problems/stops.ts";
import { Clickable } from "../../shared/mouse.tsx";
import { LinkText, Mark, Pointer } from "../../shared/status.tsx";
import { Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";

/** The chain is a staircase, which gets steeper to leave room for its words. */
function connectorOf(index: number, count: number, width: number): string {
  const deepest = Math.floor(width / 5);
  const tread = 2 * count <= deepest ? "└─" : "└";
  return index === 0 ? "" : " ".repeat(Math.min(deepest, tread.length * (index - 1))) + tread;
}

/** The width at which every link fits on one row. */
export function chainWidthOf(links: readonly Link[], gate: Gate): number {
  const widths = links.map((link, index) => 2 * index + stringWidth(gate.text(link.label) + detailOf(link, gate)));
  return Math.max(0, ...widths) + 5;
}

/** For each link, its detail as rows under its label; none where both fit on one row. */
export function detailRows(links: readonly Link[], gate: Gate, width: number): string[][] {
  return links.map((link, index) => {
    const room = width - connectorOf(index, links.length, width).length - 3;
    const detail = detailOf(link, gate);
    return detail && stringWidth(`${gate.text(link.label)}  ${detail}`) > room ? wrapped(detail, room, 4) : [];
  });
}

/** Which links get one of too few rows: those around the focus, and the symptom. -1 stands for those left out. */
function linksInSight(count: number, focus: number, height: number): number[] {
  const run = (from: number, length: number): number[] => Array.from({ length }, (_, index) => from + index);
  if (count <= height) return run(0, count);
  if (height < 3) return run(Math.min(focus, count - height), height);
  const from = focus < height - 2 ? 0 : focus - (height > 3 ? 1 : 0);
  return from + height - 1 >= count
    ? [-1, ...run(count - height + 1, height - 1)]
    : [...run(from, height - 2), -1, count - 1];
}

interface Props {
  readonly links: readonly Link[];
  readonly gate: Gate;
  readonly size: Size;
  readonly cursor: number | undefined;
}

export function Chain({ links, gate, size: { width, height }, cursor }: Props): ReactNode {
  const focus = cursor === undefined ? firstFault(links) : Math.min(cursor, links.length - 1);
  const details = detailRows(links, gate, width);
  // Rows to spare go to the details that were cut, that of the link in focus first.
  let spare = Math.max(height - links.length, cursor === focus ? Math.min(details[focus]?.length ?? 0, height - 3) : 0);
  const under = new Map<number, string[]>();
  for (const index of new Set([focus, links.length - 1, ...links.keys()])) {
    const rows = details[index] ?? [];
    if (rows.length <= spare) under.set(index, rows);
    spare -= under.get(index)?.length ?? 0;
  }
  const inSight = linksInSight(links.length, focus, height - [...under.values()].flat().length);
  return inSight.map((index) => {
    const link = links[index];
    if (!link) return <Line key="more" tone="dim">{` ⋮ ${links.length - inSight.length + 1} more links`}</Line>;
    const connector = connectorOf(index, links.length, width);
    const rows = under.get(index) ?? [];
    const selected = index === cursor;
    return (
      <Clickable
        key={link.id}
        flexDirection="column"
        onClick={() => (selected ? { key: "enter" } : { state: { cursor: index } })}
      >
        {/* A pod's state matters more than the hash in its name. */}
        <Line wrap={link.kind === "pod" ? "truncate-middle" : "truncate"}>
          <Pointer selected={selected} />
          <Text tone="dim">{connector}</Text>
          <Mark status={LINK_STATUSES[link.status]} />
          <LinkText link={link} gate={gate} selected={selected} withDetail={rows.length === 0} />
        </Line>
        {rows.length > 0 && (
          <Box paddingLeft={connector.length + 3} flexDirection="column">
            <Paragraph rows={rows} tone={link.status === "broken" ? "error" : "dim"} />
          </Box>
        )}
      </Clickable>
    );
  });
}
