import { samePath } from "../../../model/field-path.ts";
import type { Finding } from "../../../model/finding.ts";
import type { Resource } from "../../../model/resource.ts";
import type { InputSet, TemplateField } from "../../../model/template-field.ts";
import { clamp, cycled, movementKeys } from "../../keys/movement.ts";
import { latest } from "../../lookups.ts";
import { outlineText } from "../../outline.ts";
import { LINK_STATUSES } from "../../status.ts";
import type { Context, KeyResult, View, ViewType } from "../../view.ts";
import type { Choice } from "../finder.ts";
import { openPicker } from "../picker.ts";
import { openText } from "../text.ts";
import { hidesSomething, openValue } from "../value.ts";
import { depthOf, hasCalls, nextAtDepth, scopeAt, scopeText } from "./calls.ts";
import { editAt } from "./editor.ts";
import { inputRows } from "./inputs.ts";
import { failingInputSet, outputAfter, type Run, runOf, stepAt, valueOfStep, verdictOf } from "./run.ts";
import { editSetting } from "./setting-editor.ts";

export interface StepperState {
  readonly run: Run;
  readonly step: number;
  readonly finding: Finding | undefined;
  readonly runner: Resource | undefined;
  /** The last input set has values that the user typed, which a new diagnosis must not take away. */
  readonly isEdited?: boolean;
}

interface Origin {
  readonly finding?: Finding | undefined;
  /** The object that runs the template, where another holds it. */
  readonly runner?: Resource | undefined;
  readonly inputSet?: number;
}

/** Opens where the fault is: on the step that fails, else on the one that the finding points at. */
function start(template: TemplateField, { finding, runner, inputSet }: Origin): StepperState {
  const run = runOf(template, inputSet ?? failingInputSet(template, 0) ?? 0);
  const isOwnField = finding?.object?.id === template.resource.id && samePath(finding.field ?? [], template.field);
  const pointedAt = isOwnField ? ((finding.span && stepAt(run, finding.span)) ?? run.steps.length - 1) : 0;
  return { run, step: Math.max(0, run.failure ?? pointedAt), finding, runner: runner ?? finding?.object };
}

function withInputSet(state: StepperState, inputSet: number, template = state.run.template): StepperState {
  const run = runOf(template, inputSet);
  return { ...state, run, step: run.failure ?? clamp(state.step, run.steps.length - 1) };
}

/** The edited inputs come after the real ones, so that tab compares the two. */
function withEdited(state: StepperState, edited: InputSet): View {
  const { template } = state.run;
  const inputSets = [...template.inputSets.slice(0, state.isEdited ? -1 : undefined), edited];
  const stepped = withInputSet(state, inputSets.length - 1, { ...template, inputSets });
  return { type: stepperView, state: { ...stepped, finding: undefined, isEdited: true } };
}

function atStep(state: StepperState, step: number): KeyResult<StepperState> {
  return { state: { ...state, step } };
}

/** Passes over the calls that a step makes, and out of `leaves` of those that it is in. */
function pastCalls(state: StepperState, direction: 1 | -1, leaves: number): KeyResult<StepperState> {
  const { run, step } = state;
  return atStep(state, nextAtDepth(run, step, direction, depthOf(run.steps[step]) - leaves));
}

function toFailure(state: StepperState): KeyResult<StepperState> {
  const { run, step } = state;
  if (run.failure !== undefined && run.failure !== step) return atStep(state, run.failure);
  const failing = failingInputSet(run.template, run.inputSet + 1);
  if (failing === undefined) return { notice: "No step fails, with any input set." };
  return failing === run.inputSet ? { notice: "This is the only failure." } : { state: withInputSet(state, failing) };
}

function pickInputSet(state: StepperState, { gate }: Context): KeyResult {
  const { template, inputSet } = state.run;
  const choices = template.inputSets.map(
    (input, index): Choice => ({
      label: gate.text(input.label),
      mark: () => LINK_STATUSES[verdictOf(template, input)],
      choose: () => ({ replace: { type: stepperView, state: withInputSet(state, index) } }),
    }),
  );
  return { open: openPicker("Input sets", choices, { cursor: inputSet }) };
}

function isSameField(a: TemplateField, b: TemplateField): boolean {
  return a.resource.id === b.resource.id && samePath(a.field, b.field);
}

function toNextField(
  { run, runner }: StepperState,
  { diagnosis, problems }: Context,
  key: string,
): KeyResult<StepperState> {
  const fields = diagnosis.templates(runner ?? run.template.resource);
  const current = fields.findIndex((other) => isSameField(other, run.template));
  const template = fields[cycled(Math.max(0, current), fields.length, key)];
  if (!template || fields.length < 2) return { notice: "This object has no other templated field." };
  const problem = problems.problems.find(
    ({ finding, resolved }) => !resolved && finding.stepper && isSameField(finding.stepper.template, template),
  );
  return { state: start(template, { runner, finding: problem?.finding }) };
}

const hasInputSets = ({ run }: StepperState): boolean => run.template.inputSets.length > 1;

export const stepperView: ViewType<StepperState> = {
  name: "Stepper",
  bindings: [
    {
      keys: ["left", "right"],
      help: "A step back or forward",
      hint: () => ["←→", "step"],
      run: (state, _, key) => atStep(state, clamp(state.step + (key === "left" ? -1 : 1), state.run.steps.length - 1)),
    },
    ...movementKeys<StepperState>({
      help: "A step back or forward",
      at: ({ step }) => step,
      last: ({ run }) => run.steps.length - 1,
      moveTo: atStep,
    }),
    {
      keys: [">", "<"],
      help: "A step forward or back, over a call such as include or tpl; the arrows step into it",
      when: ({ run }) => hasCalls(run),
      hint: () => ["<>", "over"],
      run: (state, _, key) => pastCalls(state, key === "<" ? -1 : 1, 0),
    },
    {
      keys: ["u"],
      help: "Out of this call, to its result",
      when: ({ run, step }) => depthOf(run.steps[step]) > 0,
      hint: () => ["u", "out"],
      run: (state) => pastCalls(state, 1, 1),
    },
    {
      keys: ["v"],
      help: "Try another value for a chart, rendered on every key",
      when: ({ run }) => run.template.inputSets[run.inputSet]?.withSetting !== undefined,
      hint: () => ["v", "try a value"],
      rank: 1,
      run: (state, { gate }) => ({
        open: editSetting(state.run, state.step, (edited) => withEdited(state, edited), gate),
      }),
    },
    {
      keys: ["f"],
      help: "To the failure, and then to the next input set that fails",
      hint: ({ run, step }) =>
        run.failure === undefined || run.failure === step ? undefined : ["f", "to the failure"],
      run: toFailure,
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous input set",
      when: hasInputSets,
      hint: () => ["tab", "next input"],
      run: (state, _, key) => ({
        state: withInputSet(state, cycled(state.run.inputSet, state.run.template.inputSets.length, key)),
      }),
    },
    {
      keys: ["I"],
      help: "Pick an input set from a list, with the failing ones marked",
      when: hasInputSets,
      run: pickInputSet,
    },
    {
      keys: ["e"],
      help: "Try an edit, rendered on every key against the real inputs",
      hint: ({ run }) => (run.template.readOnly ? undefined : ["e", "try an edit"]),
      run: ({ run, step, finding }, { gate }) => editAt(run, step, finding, gate),
    },
    { keys: ["[", "]"], help: "The previous or the next templated field of this object", run: toNextField },
    {
      keys: ["enter"],
      help: "This step's value in full",
      run({ run, step }, { gate }): KeyResult<StepperState> {
        const value = valueOfStep(run, step);
        return value
          ? { open: openValue(`Value of step ${step + 1}`, value, gate) }
          : { notice: "This step has no value." };
      },
    },
    {
      keys: ["i"],
      help: "The input in full; in a chart, the calls and the dot",
      run({ run, step }, { gate }): KeyResult<StepperState> {
        if (run.template.file) return { open: openText("Calls and dot", () => scopeText(scopeAt(run, step, gate))) };
        const data = run.template.inputSets[run.inputSet]?.data;
        if (!data) return { notice: "This field has no input data." };
        return { open: openText("Input", () => outlineText(inputRows(data, gate))) };
      },
    },
    {
      keys: ["o"],
      help: "The output so far in full",
      run({ run, step }, { gate }): KeyResult<StepperState> {
        const output = outputAfter(run, step);
        return output ? { open: openValue("Output", output, gate) } : { notice: "Nothing has been written yet." };
      },
    },
  ],
  subject: ({ run, step, finding }, { gate }) => ({
    finding,
    resource: run.template.resource,
    field: run.template.field,
    secret: hidesSomething(valueOfStep(run, step), gate) || (run.template.secret === true && !gate.showsSecrets),
  }),
  refresh(state, { diagnosis }): StepperState {
    if (state.isEdited) return state;
    const { template: old, inputSet } = state.run;
    const runner = latest(diagnosis, state.runner ?? old.resource);
    const finding = diagnosis.findings.find(({ id }) => id === state.finding?.id);
    const candidates = [finding?.stepper?.template ?? [], runner ? diagnosis.templates(runner) : []].flat();
    const template = candidates.find((other) => isSameField(other, old));
    if (!template || template === old) return state;
    const label = old.inputSets[inputSet]?.label;
    const labels = template.inputSets.map((input) => input.label);
    const run = runOf(template, labels[inputSet] === label ? inputSet : Math.max(0, labels.indexOf(label ?? "")));
    return { run, step: clamp(state.step, run.steps.length - 1), runner, finding: finding ?? state.finding };
  },
};

export function openStepper(template: TemplateField, origin: Origin): View {
  return { type: stepperView, state: start(template, origin) };
}
