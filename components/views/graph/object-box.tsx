import { Box } from "ink";
import type { ReactNode } from "react";
import type { Point } from "../../../src/model/diagram/layout.ts";
import { LINK_STATUSES } from "../../../src/tui/status.ts";
import type { PlacedBox, PlacedRow } from "../../../src/tui/views/graph/picture.ts";
import { Clickable, type OnClick } from "../../shared/mouse.tsx";
import { Mark, Pointer } from "../../shared/status.tsx";
import { Line, Text } from "../../shared/text.tsx";

const FOLD = { symbol: "+", tone: "accent" } as const;

function RowLines({ row, selected }: { readonly row: PlacedRow; readonly selected: boolean }): ReactNode {
  const { label, status, indent, remark, below, links } = row;
  const margin = " ".repeat(indent);
  return (
    <>
      <Line>
        {margin}
        <Pointer selected={selected} />
        <Mark status={links.length > 0 ? LINK_STATUSES[status] : FOLD} />
        <Text tone={selected ? "selected" : indent === 0 || status === "broken" ? "bold" : "plain"}>{label}</Text>
        {remark && below.length === 0 && <Text tone={remark.tone}>{`  ${remark.text}`}</Text>}
      </Line>
      {below.map((text, index) => (
        <Line key={index} tone={remark?.tone}>{`${margin}   ${text}`}</Line>
      ))}
    </>
  );
}

interface ObjectBoxProps {
  readonly box: PlacedBox;
  readonly origin: Point;
  readonly selected: string | undefined;
  readonly isCentre: boolean;
  onClick(row: PlacedRow): ReturnType<OnClick>;
}

/** An object with its keys, files and pods as rows. The centre's border is doubled. */
export function ObjectBox({ box, origin, selected, isCentre, onClick }: ObjectBoxProps): ReactNode {
  const { x, y, width, height, title, rows, foldedRows } = box;
  const caption = { position: "absolute", marginLeft: 1, width: width - 2 } as const;
  const rowAt = (line: number): PlacedRow | undefined => rows.findLast((row) => row.line <= line) ?? rows[0];
  const clicked: OnClick = (point) => {
    const row = rowAt(point.y);
    return row && onClick(row);
  };
  return (
    <Clickable
      position="absolute"
      marginLeft={x - origin.x}
      marginTop={y - origin.y}
      width={width}
      height={height}
      onClick={clicked}
    >
      <Box
        width={width}
        height={height}
        flexDirection="column"
        borderStyle={isCentre ? "double" : "round"}
        borderDimColor={!isCentre}
      >
        {rows.map((row) => (
          <RowLines key={row.id} row={row} selected={row.id === selected} />
        ))}
      </Box>
      {title !== "" && (
        <Box {...caption}>
          <Line>{` ${title} `}</Line>
        </Box>
      )}
      {foldedRows > 0 && (
        <Box {...caption} marginTop={height - 1}>
          <Line tone="dim">{` ${foldedRows} more `}</Line>
        </Box>
      )}
    </Clickable>
  );
}
