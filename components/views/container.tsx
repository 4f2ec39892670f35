import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import type { FileRow } from "../../src/model/finding.ts";
import type { Tone } from "../../src/tui/status.ts";
import type { Size, ViewProps } from "../../src/tui/view.ts";
import { type ContainerState, type Inputs, inputsOf, selectionOf } from "../../src/tui/views/container.ts";
import { fullValue, gateFor } from "../../src/tui/views/value.ts";
import { ListPane } from "../shared/list.tsx";
import { inside, isWide, Pane } from "../shared/pane.tsx";
import { shareRows } from "../shared/share-rows.ts";
import { Pointer } from "../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

const TYPES: Record<FileRow["type"], { readonly mark: string; readonly tone: Tone }> = {
  file: { mark: "", tone: "plain" },
  folder: { mark: "/", tone: "accent" },
  link: { mark: " →", tone: "plain" },
  unknown: { mark: " ? unknown", tone: "warning" },
  missing: { mark: " ✗ missing", tone: "error" },
};

/** A narrower pane puts each origin under its variable. */
const ORIGIN_BESIDE = 76;

interface Props extends ViewProps<ContainerState> {
  readonly inputs: Inputs;
  readonly size: Size;
}

function FilesPane({ state, context: { gate, filter }, inputs: { files }, size }: Props): ReactNode {
  const widest = files.reduce(
    (most, { connector, name, file }) => Math.max(most, stringWidth(connector + name + TYPES[file.type].mark)),
    0,
  );
  const active = state.cursor < files.length;
  return (
    <ListPane
      size={size}
      title={<Text tone="bold">Files of {gate.text(state.containers[state.chosen]?.title ?? "")}</Text>}
      corner={`${state.chosen + 1} of ${state.containers.length}`}
      empty={<Line tone="dim">{filter ? "No path holds these words." : "Nothing is mounted in this container."}</Line>}
      items={files}
      cursor={state.cursor}
      onPick={(cursor) => ({ state: { ...state, cursor } })}
    >
      {({ file, connector, name }, selected) => (
        <Box gap={1}>
          <Cell width={Math.min(widest + 2, Math.floor(inside(size).width * 0.7))}>
            <Pointer selected={selected && active} />
            <Text tone="dim">{connector}</Text>
            <Text tone={selected && active ? "selected" : TYPES[file.type].tone}>{gate.text(name)}</Text>
            <Text tone={TYPES[file.type].tone}>{TYPES[file.type].mark}</Text>
          </Cell>
          <Line tone="dim">{gate.text(file.origin)}</Line>
        </Box>
      )}
    </ListPane>
  );
}

function EnvironmentPane({ state, context: { gate, filter }, inputs: { files, variables }, size }: Props): ReactNode {
  const isRoomy = size.width >= ORIGIN_BESIDE;
  return (
    <ListPane
      size={size}
      title={<Text tone="bold">Environment</Text>}
      corner={<Text tone="dim">the image may set more</Text>}
      empty={<Line tone="dim">{filter ? "No variable holds these words." : "The pod spec sets no variable."}</Line>}
      items={variables}
      cursor={state.cursor - files.length}
      rowsOf={() => (isRoomy ? 1 : 2)}
      onPick={(index) => ({ state: { ...state, cursor: files.length + index } })}
    >
      {({ name, value, origin }, selected) => (
        <Box flexDirection={isRoomy ? "row" : "column"} columnGap={1}>
          <Cell width={isRoomy ? Math.floor(inside(size).width * 0.6) : undefined}>
            <Pointer selected={selected} />
            <Text tone={selected ? "selected" : "accent"}>{gate.text(name)}</Text>
            <Text>={fullValue(value, gate)}</Text>
          </Cell>
          <Line tone="dim">{(isRoomy ? "" : "   ") + gate.text(origin)}</Line>
        </Box>
      )}
    </ListPane>
  );
}

/** What a container is given: its files and its environment, and under them the selected one in full. */
export function Container({ state, context }: ViewProps<ContainerState>): ReactNode {
  const { gate, size, revealed } = context;
  const inputs = inputsOf(state, context);
  const wide = isWide(size);
  const filesWidth = wide ? Math.floor(size.width * 0.55) : size.width;
  const variablesWidth = wide ? size.width - filesWidth : size.width;
  const files = Math.max(1, inputs.files.length) + 2;
  const variables = Math.max(1, inputs.variables.length) * (variablesWidth < ORIGIN_BESIDE ? 2 : 1) + 2;
  const most = size.height - Math.max(5, Math.floor(size.height / 5));
  const above = { ...size, height: Math.min(most, wide ? Math.max(files, variables) : files + variables) };
  const below = { ...size, height: size.height - above.height };
  const rows = shareRows(above.height, [
    ["variables", Math.min(variables, Math.floor(above.height / 2))],
    ["files", files],
    ["variables", above.height],
  ]);
  const left = { width: filesWidth, height: wide ? above.height : rows.files };
  const right = { width: variablesWidth, height: wide ? above.height : rows.variables };

  const { width, height } = inside(below);
  const { name = "", origin = "", value, mode } = selectionOf(state, context) ?? {};
  const originRows = origin ? wrapped(gate.text(origin), width, 2) : [];
  const content = value ? wrapped(fullValue(value, gateFor(gate, revealed)), width, height - originRows.length) : [];
  return (
    <>
      <Box flexDirection={wide ? "row" : "column"} flexShrink={0}>
        <FilesPane state={state} context={context} inputs={inputs} size={left} />
        <EnvironmentPane state={state} context={context} inputs={inputs} size={right} />
      </Box>
      <Pane
        size={below}
        title={gate.text(name)}
        corner={mode !== undefined && <Text tone="dim">mode {mode.toString(8).padStart(4, "0")}</Text>}
      >
        <Paragraph rows={originRows} tone="dim" />
        <Paragraph rows={content} tone={revealed ? "warning" : "plain"} />
      </Pane>
    </>
  );
}
