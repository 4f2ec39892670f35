import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import type { FileRow } from "../../src/model/finding.ts";
import type { Tone } from "../../src/tui/status.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import type { FilesState } from "../../src/tui/views/files.ts";
import { fullValue, gateFor } from "../../src/tui/views/value.ts";
import { ListPane } from "../shared/list.tsx";
import { inside, Pane } from "../shared/pane.tsx";
import { Pointer } from "../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

const TYPES: Record<FileRow["type"], { readonly mark: string; readonly tone: Tone }> = {
  file: { mark: "", tone: "plain" },
  folder: { mark: "/", tone: "accent" },
  link: { mark: " →", tone: "plain" },
  unknown: { mark: " ? unknown", tone: "warning" },
  missing: { mark: " ✗ missing", tone: "error" },
};

export function Files({ state, context: { gate, size, revealed } }: ViewProps<FilesState>): ReactNode {
  const { trees, chosen, rows, cursor } = state;
  const below = { ...size, height: Math.max(5, Math.floor(size.height / 4)) };
  const { width, height } = inside(below);
  const widest = rows.reduce((most, row) => Math.max(most, row.connector.length + stringWidth(row.name)), 0);
  const file = rows[cursor]?.file;
  const origin = file ? wrapped(gate.text(file.origin), width, 2) : [];
  const content = file?.content && fullValue(file.content, gateFor(gate, revealed));
  return (
    <>
      <ListPane
        size={{ ...size, height: size.height - below.height }}
        title={<Text tone="bold">{gate.text(trees[chosen]?.title ?? "")}</Text>}
        corner={`container ${chosen + 1} of ${trees.length}`}
        empty={<Line tone="dim">Nothing is mounted in this container.</Line>}
        items={rows}
        cursor={cursor}
        onPick={(index) => ({ state: { ...state, cursor: index } })}
      >
        {({ file, connector, name }, selected) => (
          <Box gap={1}>
            <Cell width={Math.min(widest + 13, Math.floor(width * 0.55))}>
              <Pointer selected={selected} />
              <Text tone="dim">{connector}</Text>
              <Text tone={selected ? "selected" : TYPES[file.type].tone}>{gate.text(name)}</Text>
              <Text tone={TYPES[file.type].tone}>{TYPES[file.type].mark}</Text>
            </Cell>
            <Line tone="dim">{gate.text(file.origin)}</Line>
          </Box>
        )}
      </ListPane>
      <Pane
        size={below}
        title={gate.text(file?.path ?? "")}
        corner={file?.mode !== undefined && <Text tone="dim">mode {file.mode.toString(8).padStart(4, "0")}</Text>}
      >
        <Paragraph rows={origin} />
        <Paragraph
          rows={content ? wrapped(content, width, height - origin.length) : []}
          tone={revealed ? "warning" : "dim"}
        />
      </Pane>
    </>
  );
}
