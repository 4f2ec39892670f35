import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import type { Gate } from "../../../src/model/gate.ts";
import { LINK_STATUSES } from "../../../src/tui/status.ts";
import type { Run } from "../../../src/tui/views/stepper/run.ts";
import { failureOf, type StepRow } from "../../../src/tui/views/stepper/step-rows.ts";
import { Mark, Pointer } from "../../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";

const LONG_VALUE = 30;

/** What stands under a step, as rows. */
export interface Explanation {
  readonly value: readonly string[];
  readonly error: readonly string[];
  readonly note: readonly string[];
}

/** A failure in plain words, and then in the engine's own, which a controller's log has too. */
export function failureRows(run: Run, gate: Gate, width: number): Explanation {
  const { plain, original } = failureOf(run, gate);
  return {
    value: [],
    error: wrapped(plain, width),
    note: original ? wrapped(`The engine says: ${original}`, width) : [],
  };
}

/** The selected step's result in full. Undefined where it fits beside the expression. */
export function resultRows(row: StepRow, column: number, width: number, most: number): Explanation | undefined {
  const { expression, value, error, note } = row;
  const beside = [value, error ?? note].filter(Boolean).join("  ");
  if (stringWidth(expression) <= column && column + 2 + stringWidth(beside.slice(0, 4 * width)) <= width)
    return undefined;
  const rowsOf = (text: string | undefined): string[] => (text ? wrapped(text, width, most) : []);
  return { value: rowsOf(value), error: rowsOf(error), note: error === undefined ? rowsOf(note) : [] };
}

export function heightOf(explanation: Explanation | undefined): number {
  return explanation ? explanation.value.length + explanation.error.length + explanation.note.length : 0;
}

export function Explained({ explanation, indent = 0 }: { explanation: Explanation; indent?: number }): ReactNode {
  return (
    <Box flexDirection="column" paddingLeft={indent} flexShrink={0}>
      <Paragraph rows={explanation.error} tone="error" />
      <Paragraph rows={explanation.note} tone="dim" />
      <Paragraph rows={explanation.value} tone="accent" />
    </Box>
  );
}

function Result({ row: { value = "", error, note } }: { readonly row: StepRow }): ReactNode {
  const remark = error ?? note ?? "";
  const gap = value && remark ? "  " : "";
  const words = <Text tone={error === undefined ? "dim" : "error"}>{remark}</Text>;
  // A long value would push the note, which says what it is, out of sight.
  const isLong = value.length > LONG_VALUE;
  return (
    <Line>
      {isLong && words}
      <Text tone="accent">{isLong ? gap + value : value + gap}</Text>
      {!isLong && words}
    </Line>
  );
}

interface Props {
  readonly row: StepRow;
  /** The step's number, padded to the width of the last. */
  readonly number: string;
  /** The width of the expressions. */
  readonly column: number;
  readonly selected: boolean;
  readonly explanation: Explanation | undefined;
}

export function Step({ row, number, column, selected, explanation }: Props): ReactNode {
  const expression = <Text tone={selected ? "selected" : "plain"}>{row.expression}</Text>;
  return (
    <>
      <Box>
        <Cell>
          <Pointer selected={selected} />
          <Text tone="dim">{number} </Text>
          <Mark status={LINK_STATUSES[row.status]} />
        </Cell>
        {explanation ? (
          <Line>{expression}</Line>
        ) : (
          <Box gap={2}>
            <Cell width={column}>{expression}</Cell>
            <Result row={row} />
          </Box>
        )}
      </Box>
      {explanation && <Explained explanation={explanation} indent={number.length + 4} />}
    </>
  );
}
