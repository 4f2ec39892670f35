import type { ReactNode } from "react";
import type { Gate } from "../../../src/model/gate.ts";
import type { Size, ViewProps } from "../../../src/tui/view.ts";
import { cursorAfter } from "../../../src/tui/views/stepper/draft.ts";
import { candidatesOf, currentRun, type EditorState, valueAtCursor } from "../../../src/tui/views/stepper/editor.ts";
import { fullValue } from "../../../src/tui/views/value.ts";
import { inside, Pane } from "../../shared/pane.tsx";
import { Gap, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";
import { Explained, failureRows } from "./steps.tsx";
import { Workbench } from "./workbench.tsx";

const MOST_CANDIDATES = 30;

function Candidates({ state }: { readonly state: EditorState }): ReactNode {
  const chosen = state.completing?.chosen;
  const from = Math.max(0, (chosen ?? 0) - 1);
  const names = candidatesOf(state).slice(from, from + MOST_CANDIDATES);
  if (names.length === 0) return <Gap />;
  return (
    <Line>
      <Text tone="dim">tab: </Text>
      {names.map((name, index) => (
        <Text key={name}>
          <Text tone={from + index === chosen ? "selected" : "accent"}>{name}</Text>
          {"  "}
        </Text>
      ))}
    </Line>
  );
}

function ResultPane({ state, gate, size }: { state: EditorState; gate: Gate; size: Size }): ReactNode {
  const run = currentRun(state);
  const { width, height } = inside(size);
  if (run.failure !== undefined) {
    return (
      <Pane size={size} title={<Text tone="error">✗ Fails</Text>}>
        <Candidates state={state} />
        <Explained explanation={failureRows(run, gate, width)} />
      </Pane>
    );
  }
  const value = valueAtCursor(state);
  const title = (
    <Text>
      <Text tone="ok">✓ Renders</Text>
      {state.text === state.original.text ? "" : " · enter makes it a fix"}
    </Text>
  );
  return (
    <Pane size={size} title={title}>
      <Candidates state={state} />
      <Paragraph rows={value ? wrapped(fullValue(value, gate), width, height - 1) : []} />
    </Pane>
  );
}

/** The stepper's source as a text that can be typed in, rendered again on every key. */
export function Editor({ state, context }: ViewProps<EditorState>): ReactNode {
  const run = currentRun(state);
  const span = { start: state.cursor, end: cursorAfter(state, "right") };
  return (
    <Workbench
      run={run}
      step={run.failure ?? run.steps.length - 1}
      context={context}
      source={{ text: context.gate.source(state.text), span, tone: "selected" }}
      label={run.template.file && context.gate.text(run.template.file.path)}
      corner={{ text: "editing a copy", tone: "warning" }}
    >
      {(size) => <ResultPane state={state} gate={context.gate} size={size} />}
    </Workbench>
  );
}
