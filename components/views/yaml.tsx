import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import { formatPath, startsWithPath } from "../../src/model/field-path.ts";
import type { Gate } from "../../src/model/gate.ts";
import { at } from "../../src/model/json.ts";
import { documentOf } from "../../src/model/origin.ts";
import { labelOf } from "../../src/model/resource.ts";
import { type OutlineRow, rowsPassing } from "../../src/tui/outline.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import { fullValue } from "../../src/tui/views/value.ts";
import { selectedField, selectedValue, type YamlState } from "../../src/tui/views/yaml.ts";
import { ListPane } from "../shared/list.tsx";
import { inside, Pane } from "../shared/pane.tsx";
import { Pointer } from "../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

const MOST_ROWS_OF_A_LINE = 8;

function Corner({ state: { resource, field, deleted }, gate }: { state: YamlState; gate: Gate }): ReactNode {
  if (deleted) return <Text tone="error">✗ deleted</Text>;
  if (field && at(resource.body, ...field) === undefined)
    return <Text tone="warning">{gate.text(`no ${formatPath(field.slice(-2))}`).slice(-36)}</Text>;
  return <Text tone="dim">{gate.text(documentOf(resource.origin)?.file.path ?? resource.apiVersion).slice(-36)}</Text>;
}

export function Yaml({ state, context: { gate, size, revealed, filter } }: ViewProps<YamlState>): ReactNode {
  const { width } = inside(size);
  const value = revealed ? selectedValue(state) : undefined;
  const secret = value ? wrapped(fullValue(value, gate.revealing()), width, size.height - 8) : [];
  const below = value ? secret.length + 2 : 0;
  const field = selectedField(state);
  const { shown } = rowsPassing(state.rows, filter);
  const marginOf = ({ indent }: OutlineRow): number => Math.min(indent, Math.floor(width / 3));
  const labelWidth = (row: OutlineRow): number => Math.min(stringWidth(row.label), width - 12 - marginOf(row));
  const rowsOf = (row: OutlineRow): string[] =>
    wrapped(row.text, width - 2 - marginOf(row) - labelWidth(row), MOST_ROWS_OF_A_LINE);
  return (
    <>
      <ListPane
        size={{ ...size, height: size.height - below }}
        title={
          <>
            <Text tone="bold">{gate.text(labelOf(state.resource))}</Text>
            <Text>{field.length > 0 ? gate.text(` · ${formatPath(field)}`) : ""}</Text>
          </>
        }
        corner={<Corner state={state} gate={gate} />}
        empty={<Line tone="dim">No line holds these words.</Line>}
        items={shown.flatMap((place) => state.rows[place] ?? [])}
        cursor={shown.indexOf(state.cursor)}
        rowsOf={(row) => rowsOf(row).length}
        onPick={(index) => ({ state: { ...state, cursor: shown[index] ?? state.cursor } })}
      >
        {(row, selected) => (
          <Box>
            <Cell width={2 + marginOf(row)}>
              <Pointer selected={selected} />
              {state.field?.length && startsWithPath(row.path, state.field) ? <Text tone="warning">┃</Text> : ""}
            </Cell>
            <Cell width={labelWidth(row)} tone={selected ? "selected" : "accent"}>
              {row.label}
            </Cell>
            <Paragraph rows={rowsOf(row)} tone={selected ? "selected" : "plain"} found={filter} />
          </Box>
        )}
      </ListPane>
      {value && (
        <Pane size={{ ...size, height: below }} title={<Text tone="warning">Revealed until the next key</Text>}>
          <Paragraph rows={secret} />
        </Pane>
      )}
    </>
  );
}
