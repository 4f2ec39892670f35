import type { ReactNode } from "react";
import type { Gate } from "../../../src/model/gate.ts";
import type { Trace } from "../../../src/model/trace.ts";
import type { Size, ViewProps } from "../../../src/tui/view.ts";
import { cursorAfter } from "../../../src/tui/views/stepper/draft.ts";
import { type SettingEditorState, trialOf } from "../../../src/tui/views/stepper/setting-editor.ts";
import { fullValue } from "../../../src/tui/views/value.ts";
import { inside, Pane } from "../../shared/pane.tsx";
import { excerptOf, Source } from "../../shared/source.tsx";
import { Gap, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";
import { sourceOfStep, Workbench } from "./workbench.tsx";

function Ending({ label, trace, gate, size }: { label: string; trace: Trace; gate: Gate; size: Size }): ReactNode {
  const { error, output } = trace;
  const text = error ? `✗ ${gate.text(error.explanation ?? error.message)}` : output ? fullValue(output, gate) : "";
  return (
    <Paragraph
      rows={wrapped(text, size.width - label.length, size.height)}
      tone={error ? "error" : "accent"}
      lead={<Text tone="dim">{label}</Text>}
    />
  );
}

function TrialPane({ state, gate, size }: { state: SettingEditorState; gate: Gate; size: Size }): ReactNode {
  const { run, step, text, cursor } = state;
  const { width, height } = inside(size);
  const span = { start: cursor, end: cursorAfter(state, "right") };
  const draft = excerptOf({ text: gate.source(text), span, tone: "selected" }, { width, height: 2 });
  const room = { width, height: Math.max(1, Math.floor((height - draft.rows.length - 1) / 2)) };
  const trial = trialOf(run, text);
  const layer = run.steps[step]?.setting?.layer;
  return (
    <Pane size={size} title="Try a value" corner={layer && <Text tone="dim">over {gate.text(layer)}</Text>}>
      <Source excerpt={draft} />
      <Gap />
      <Ending label="was  " trace={run.trace} gate={gate} size={room} />
      {typeof trial === "string" ? (
        <Line tone="warning">{trial}</Line>
      ) : (
        <Ending label="now  " trace={trial.trace} gate={gate} size={room} />
      )}
    </Pane>
  );
}

/** One value that can be typed in, with the field rendered again on every key. */
export function SettingEditor({ state, context }: ViewProps<SettingEditorState>): ReactNode {
  const { run, step } = state;
  return (
    <Workbench
      run={run}
      step={step}
      context={context}
      {...sourceOfStep(run, step, context)}
      corner={{ text: "editing a copy", tone: "warning" }}
      isAlone
    >
      {(size) => <TrialPane state={state} gate={context.gate} size={size} />}
    </Workbench>
  );
}
