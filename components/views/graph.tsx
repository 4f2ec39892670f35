import { Box } from "ink";
import { type ReactNode, useRef } from "react";
import type { Point } from "../../src/model/diagram/layout.ts";
import { fullLabel, isSoundKey, type Link, objectIdOf } from "../../src/model/graph.ts";
import { listed } from "../../src/model/wording.ts";
import { LINK_STATUSES } from "../../src/tui/status.ts";
import type { Context, Size, ViewProps } from "../../src/tui/view.ts";
import { problemAt, valueOfNode } from "../../src/tui/views/graph/graph.ts";
import type { Picture, PlacedBox, PlacedRow } from "../../src/tui/views/graph/picture.ts";
import { aboutNode, plain, type Remark } from "../../src/tui/views/graph/remarks.ts";
import { centreOf, type GraphState, pictureAt, selectedRow, selecting } from "../../src/tui/views/graph/state.ts";
import { fullValue } from "../../src/tui/views/value.ts";
import { inside, Pane } from "../shared/pane.tsx";
import { Mark } from "../shared/status.tsx";
import { Line, Text, wrapped } from "../shared/text.tsx";
import { ObjectBox } from "./graph/object-box.tsx";
import { Wires } from "./graph/wires.tsx";

const NEARLY = 4;
const MARGIN = 2;

/**
 * The window starts where a layer does, since a name is read from its start. Where the layers on both sides of a box do
 * not fit, it shows the sources, or with `looksAhead` the readers.
 */
function leftEdge(box: PlacedBox, { boxes }: Picture, room: number, looksAhead: boolean): number {
  const starts = [...new Set(boxes.map(({ x }) => x))].sort((a, b) => a - b);
  const next = boxes.find(({ x }) => x === starts.find((start) => start > box.x)) ?? box;
  const showing = (last: PlacedBox): number =>
    Math.min(box.x, starts.find((x) => last.x + last.width <= x + room) ?? box.x);
  const before = starts.findLast((x) => x < box.x) ?? 0;
  return looksAhead ? showing(next) : Math.max(showing(box), Math.min(before, showing(next)));
}

/** Holds still while a stretch and some margin around it are in sight. Otherwise the stretch goes to the middle. */
function topEdge(from: number | undefined, start: number, length: number, room: number, whole: number): number {
  const spare = Math.max(0, Math.min(MARGIN, Math.floor((room - length) / 2)));
  const within = (offset: number): number => Math.max(0, Math.min(offset, whole - room));
  const [latest, earliest] = [within(start - spare), within(start + length + spare - room)];
  const offset = Math.min(latest, Math.max(earliest, from ?? Math.round((latest + earliest) / 2)));
  // A few cells of margin are not worth a box with its border cut off.
  return offset <= NEARLY && start + length <= room ? 0 : offset;
}

/** The cell of the picture at the window's top left corner. It follows the selected row. */
function useOrigin(picture: Picture, row: PlacedRow | undefined, room: Size, scene: string): Point {
  const last = useRef<Point & { scene: string; layer: string }>(undefined);
  const box = picture.boxes.find(({ id }) => id === row?.box);
  const from = last.current?.scene === scene ? last.current : undefined;
  const lines = box && box.height <= room.height ? box : { y: row?.y ?? 0, height: 1 + (row?.below.length ?? 0) };
  const layer = `${box?.x} ${picture.width} ${room.width}`;
  const x = from?.layer === layer ? from.x : box ? leftEdge(box, picture, room.width, isSoundKey(row?.links[0])) : 0;
  const y = topEdge(from?.y, lines.y, lines.height, room.height, picture.height);
  last.current = { x, y, scene, layer };
  return { x, y };
}

function remarksOn(row: PlacedRow, link: Link | undefined, context: Context): Remark[] {
  if (!link) return [plain("Space shows more of them. / finds any one by name.")];
  const problem = problemAt(link, context);
  const pods =
    link.kind === "pod" ? listed(row.links.map(({ resource, label }) => resource?.name ?? label)) : undefined;
  const about = pods ? [plain(pods)] : aboutNode(context.diagnosis.graph(), link);
  const said = link.detail && !(problem && row.remark && !row.below.at(-1)?.endsWith("…")) ? link.detail : undefined;
  const isReachOnly = link.kind !== "pod" && !context.diagnosis.graph().readership(objectIdOf(link));
  return [
    ...(said ? [{ text: said, tone: LINK_STATUSES[link.status].tone }] : []),
    ...(pods ? about : []),
    ...(problem ? [plain(problem.message)] : []),
    ...(pods || (problem && isReachOnly) ? [] : about),
  ];
}

interface AboutProps {
  readonly row: PlacedRow;
  readonly lines: readonly Remark[];
  readonly size: Size;
  readonly context: Context;
}

/** The selected row in full: the problem that it is part of, who reads it, or its value while that is revealed. */
function About({ row, lines, size, context }: AboutProps): ReactNode {
  const [link] = row.links;
  const hasFaultyPart = row.status === "ok" && link && context.diagnosis.graph().hasFault(link.id);
  const status = LINK_STATUSES[hasFaultyPart ? "effect" : row.status];
  const title =
    link && (row.links.length === 1 || link.kind !== "pod")
      ? context.gate.text(fullLabel(context.diagnosis.graph(), link))
      : row.label;
  const word = link && (
    <>
      <Mark status={status} />
      {status.word}
    </>
  );
  const corner = context.revealed ? <Text tone="warning">revealed</Text> : word;
  return (
    <Pane size={size} title={<Text tone="bold">{title}</Text>} corner={corner}>
      {lines.map(({ text, tone }, index) => (
        <Line key={index} tone={tone}>
          {text || " "}
        </Line>
      ))}
    </Pane>
  );
}

function aboutLines(row: PlacedRow, context: Context): Remark[] {
  const { gate, size, revealed } = context;
  const [link] = row.links;
  const { width } = inside(size);
  const most = size.height < 28 ? 2 : size.height < 40 ? 3 : 6;
  const value = link && revealed ? valueOfNode(link) : undefined;
  const lines = value ? wrapped(fullValue(value, gate.revealing()), width, size.height - 8).map(plain) : [];
  for (const { text, tone } of value ? [] : remarksOn(row, link, context).slice(0, most))
    if (lines.length < most)
      lines.push(...wrapped(gate.text(text), width, most - lines.length).map((line) => ({ text: line, tone })));
  return [...lines, ...Array.from({ length: most - lines.length }, () => plain(""))];
}

export function Graph({ state, context }: ViewProps<GraphState>): ReactNode {
  const { gate, size, diagnosis } = context;
  const picture = pictureAt(state, context);
  const row = selectedRow(state, context);
  const centre = centreOf(state, context);
  const lines = row ? aboutLines(row, context) : [];
  const below = row ? lines.length + 2 : 0;
  const outer = { ...size, height: size.height - below };
  const room = inside(outer);
  const origin = useOrigin(picture, row, room, `${state.centre} ${state.faultsOnly}`);
  const inSight = picture.boxes.filter(
    ({ x, y, width, height }) =>
      x < origin.x + room.width && x + width > origin.x && y < origin.y + room.height && y + height > origin.y,
  );
  const more = {
    left: origin.x > 0,
    right: origin.x + room.width < picture.width,
    above: origin.y > 0,
    below: origin.y + room.height < picture.height,
  };
  const name = centre ? gate.text(` · ${fullLabel(diagnosis.graph(), centre)}`) : "";
  return (
    <>
      <Pane
        size={outer}
        title={<Text tone="bold">Graph{name}</Text>}
        corner={state.faultsOnly ? <Text tone="warning">faults only</Text> : undefined}
        more={more}
      >
        <Box {...room} flexDirection="column" flexShrink={0} overflow="hidden">
          {row ? (
            <Wires wires={picture.wires} selected={row.id} origin={origin} size={room} />
          ) : (
            <Line tone="dim">
              {state.faultsOnly ? "Nothing has a fault. Press f to show everything." : "Nothing has been read."}
            </Line>
          )}
          {inSight.map((box) => (
            <ObjectBox
              key={box.id}
              box={box}
              origin={origin}
              selected={row?.id}
              isCentre={centre !== undefined && box.id === objectIdOf(centre)}
              onClick={(clicked) => (clicked === row ? { key: "enter" } : { state: selecting(state, clicked) })}
            />
          ))}
        </Box>
      </Pane>
      {row && <About row={row} lines={lines} size={{ ...size, height: below }} context={context} />}
    </>
  );
}
