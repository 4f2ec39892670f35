import type { Finding } from "../../../model/finding.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Pane, Row, Size } from "../../frame.ts";
import { endOf } from "../../problem-list.ts";
import { endLine, SEVERITIES, symbolOf } from "../../status.ts";
import { type Line, paragraph, styled, wrap } from "../../text/line.ts";
import type { Context } from "../../view.ts";
import { fixHeading, fixPreview } from "../fix-lines.ts";
import { gateFor } from "../value.ts";
import { drawWorkbench } from "./panes.ts";
import type { Run } from "./run.ts";
import { inputSetHeading, stepsExcerpt } from "./step-lines.ts";

export interface StepperState {
  readonly run: Run;
  readonly step: number;
  readonly finding: Finding | undefined;
  readonly runner: Resource | undefined;
}

/** Under the steps: the fault where no step shows it, and the fix. */
function conclusion({ run, finding }: StepperState, { gate, problems }: Context, width: number, room: number): Line[] {
  if (!finding) return [];
  const end = endOf(problems, finding);
  if (end) return [endLine(end)];
  const first = [symbolOf(SEVERITIES[finding.severity])];
  const most = Math.max(2, Math.floor(room / 2));
  const fault = run.failure === undefined ? paragraph(gate.text(finding.message), "plain", width, { first, most }) : [];
  const [fix] = finding.fixes;
  if (!fix) return fault;
  const lines = [...fault, ...wrap(fixHeading(fix, 0, gate), width, { most: room > 3 ? 2 : 1 })];
  return [...lines, ...fixPreview(fix, width, room - lines.length)];
}

function stepsPane(state: StepperState, context: Context, room: Size): Pane {
  const { run, step } = state;
  const { gate, revealed } = context;
  const excerptIn = (height: number): Pane => ({
    ...inputSetHeading(run, gate),
    ...(run.steps.length === 0
      ? { lines: [[styled("Plain text: there is nothing to evaluate.", "dim")]] }
      : stepsExcerpt(run, step, gate, gateFor(gate, revealed), { ...room, height })),
  });
  const wanted = excerptIn(room.height).lines.length;
  const below = conclusion(state, context, room.width, Math.max(room.height - wanted - 1, Math.floor(room.height / 4)));
  const gap: Line[] = below.length > 0 && wanted + below.length < room.height ? [[]] : [];
  const steps = excerptIn(Math.max(1, room.height - below.length));
  return { ...steps, lines: [...steps.lines, ...gap, ...below] };
}

export function drawStepper(state: StepperState, context: Context): Row[] {
  const { run, step } = state;
  const { span = { start: 0, end: 0 }, source, error } = run.steps[step] ?? {};
  const secret = run.template.secret === true || source?.secret === true;
  const text = gateFor(context.gate, context.revealed && secret).source(source?.text ?? run.template.text, secret);
  const bench = {
    run,
    step,
    source: {
      text,
      span,
      style: error === undefined ? "marked" : "markedError",
      label: source && context.gate.text(source.label),
    },
    corner: [styled(`step ${Math.min(step + 1, run.steps.length)} of ${run.steps.length}`, "bold")],
    middle: (room: Size) => stepsPane(state, context, room),
  } as const;
  return drawWorkbench(bench, context.gate, context.size);
}
