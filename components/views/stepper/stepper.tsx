import type { ReactNode } from "react";
import type { Gate } from "../../../src/model/gate.ts";
import { endOf } from "../../../src/tui/problem-list.ts";
import { LINK_STATUSES, SEVERITIES } from "../../../src/tui/status.ts";
import type { Size, ViewProps } from "../../../src/tui/view.ts";
import { type Run, verdictOf } from "../../../src/tui/views/stepper/run.ts";
import { longestExpressionNear, stepRow } from "../../../src/tui/views/stepper/step-rows.ts";
import type { StepperState } from "../../../src/tui/views/stepper/stepper.ts";
import { gateFor } from "../../../src/tui/views/value.ts";
import { Diff, diffRows } from "../../shared/diff.tsx";
import { List, useWindow } from "../../shared/list.tsx";
import { inside, Pane } from "../../shared/pane.tsx";
import { shareRows } from "../../shared/share-rows.ts";
import { Ended, Mark } from "../../shared/status.tsx";
import { Gap, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";
import { FixHeading } from "../fixes.tsx";
import { failureRows, heightOf, resultRows, Step } from "./steps.tsx";
import { sourceOfStep, Workbench } from "./workbench.tsx";

const MARKS_AROUND = 8;

/** Which input set this is. */
function InputSetTitle({ run: { template, inputSet }, gate }: { run: Run; gate: Gate }): ReactNode {
  const { length } = template.inputSets;
  const label = gate.text(template.inputSets[inputSet]?.label ?? "");
  return (
    <Text>
      {length < 2 ? "Steps" : `Input ${inputSet + 1} of ${length}: `}
      <Text tone={length < 2 ? "dim" : "bold"}>{length < 2 && label ? ` · ${label}` : label}</Text>
    </Text>
  );
}

/** How the neighbouring input sets end. */
function InputSetMarks({ run: { template, inputSet } }: { readonly run: Run }): ReactNode {
  const from = Math.max(0, Math.min(inputSet - MARKS_AROUND, template.inputSets.length - 2 * MARKS_AROUND));
  return template.inputSets.slice(from, from + 2 * MARKS_AROUND).map((input, index) => {
    const { symbol, tone } = LINK_STATUSES[verdictOf(template, input)];
    return (
      <Text key={index} tone={tone}>
        {from + index === inputSet ? `[${symbol}]` : symbol}
      </Text>
    );
  });
}

/** The steps, and under them the fault where no step shows it, and the fix. */
function StepsPane({ state, context, size }: ViewProps<StepperState> & { readonly size: Size }): ReactNode {
  const { run, step, finding } = state;
  const { gate, revealed, problems } = context;
  const { width, height } = inside(size);
  const digits = String(run.steps.length).length;
  const column = Math.min(Math.floor(width * 0.4), Math.max(8, longestExpressionNear(run, step)));
  const ownGate = gateFor(gate, revealed);
  const own = run.steps[step] && stepRow(run, run.steps[step], ownGate);
  const room = width - digits - 4;
  const explanation =
    step === run.failure
      ? failureRows(run, ownGate, room)
      : own && resultRows(own, column, room, Math.max(1, Math.floor(height / 2)));

  const end = finding && endOf(problems, finding);
  const open = end ? undefined : finding;
  const fix = open?.fixes[0];
  const fault = open && run.failure === undefined ? gate.text(open.message) : "";
  const wanted = {
    steps: Math.max(1, run.steps.length) + heightOf(explanation),
    fault: fault ? wrapped(fault, width - 2).length : 0,
    fix: end ? 1 : fix ? 1 + diffRows(fix.change ?? [], width, height).length : 0,
  };
  const rows = shareRows(height, [
    ["steps", Math.min(wanted.steps, Math.ceil(height * 0.6))],
    ["fault", Math.min(wanted.fault, 2)],
    ["fix", Math.min(wanted.fix, 3)],
    ["steps", wanted.steps],
    ["gap", 1],
    ["fault", wanted.fault],
    ["fix", wanted.fix],
  ]);
  const window = useWindow({
    count: run.steps.length,
    cursor: step,
    height: rows.steps,
    rowsOf: (index) => (index === step ? 1 + heightOf(explanation) : 1),
  });
  return (
    <Pane
      size={size}
      title={<InputSetTitle run={run} gate={gate} />}
      corner={run.template.inputSets.length > 1 && <InputSetMarks run={run} />}
      more={window}
    >
      {run.steps.length === 0 && <Line tone="dim">Plain text: there is nothing to evaluate.</Line>}
      <List items={run.steps} cursor={step} window={window} onPick={(index) => ({ state: { ...state, step: index } })}>
        {(item, selected, index) => (
          <Step
            row={selected && own ? own : stepRow(run, item, gate)}
            number={String(index + 1).padStart(digits)}
            column={column}
            selected={selected}
            explanation={selected ? explanation : undefined}
          />
        )}
      </List>
      {rows.gap > 0 && <Gap />}
      {end && <Ended end={end} />}
      {open && rows.fault > 0 && (
        <Paragraph rows={wrapped(fault, width - 2, rows.fault)} lead={<Mark status={SEVERITIES[open.severity]} />} />
      )}
      {fix && rows.fix > 0 && (
        <>
          <Line>
            <FixHeading fix={fix} index={0} gate={gate} />
          </Line>
          <Diff rows={diffRows(fix.change ?? [], width, rows.fix - 1)} />
        </>
      )}
    </Pane>
  );
}

export function Stepper({ state, context }: ViewProps<StepperState>): ReactNode {
  const { run, step } = state;
  return (
    <Workbench
      run={run}
      step={step}
      context={context}
      {...sourceOfStep(run, step, context)}
      corner={{ text: `step ${Math.min(step + 1, run.steps.length)} of ${run.steps.length}`, tone: "bold" }}
    >
      {(size) => <StepsPane state={state} context={context} size={size} />}
    </Workbench>
  );
}
