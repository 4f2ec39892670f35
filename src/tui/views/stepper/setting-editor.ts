import { type Span, spliceText } from "../../../model/field-path.ts";
import type { Gate } from "../../../model/gate.ts";
import type { InputSet } from "../../../model/template-field.ts";
import type { Step, Trace } from "../../../model/trace.ts";
import { cycled } from "../../keys/movement.ts";
import { memoLast } from "../../memo.ts";
import type { KeyResult, View, ViewType } from "../../view.ts";
import { hidesSomething } from "../value.ts";
import { cursorAfter, type Draft, deletedBy } from "./draft.ts";
import type { Run } from "./run.ts";

/** The draft is an assignment, such as `image.tag=1.2`. */
export interface SettingEditorState extends Draft {
  readonly run: Run;
  /** The step that reads the setting. */
  readonly step: number;
  /** The stepper that goes on with the edited inputs. */
  readonly resume: (edited: InputSet) => View;
}

/** The field with the draft laid over its inputs. A string says why the draft cannot be read. */
export const trialOf = memoLast((run: Run, text: string): { edited: InputSet; trace: Trace } | string => {
  const { inputSets, text: source } = run.template;
  const edited = inputSets[run.inputSet]?.withSetting?.(text) ?? "";
  return typeof edited === "string" ? edited : { edited, trace: edited.run(source, false) };
});

/** A hidden or long value is left out, to be typed anew. */
function draftAt({ steps }: Run, step: number, gate: Gate): Draft & { readonly step: number } {
  const { setting, value }: Partial<Step> = steps[step] ?? {};
  const isShown = setting?.layer && value?.state === "known" && !hidesSomething(value, gate);
  const old = isShown && !/[\n[]/.test(value.text) ? gate.foreign(value.text).replace(/[\\,]|^\{/g, "\\$&") : "";
  const text = setting ? `${gate.text(setting.name)}=${old}` : "";
  return { step, text, cursor: text.length };
}

/** The first step that reads each setting. */
function readersOfSettings({ steps }: Run): number[] {
  const firsts = new Map<string, number>();
  for (const [index, { setting }] of steps.entries())
    if (setting && !firsts.has(setting.name)) firsts.set(setting.name, index);
  return [...firsts.values()];
}

function toNextSetting(state: SettingEditorState, key: string, gate: Gate): KeyResult<SettingEditorState> {
  const { run, step } = state;
  const readers = readersOfSettings(run);
  const current = readers.findIndex((index) => run.steps[index]?.setting?.name === run.steps[step]?.setting?.name);
  const next = readers[cycled(current, readers.length, key)];
  return next === undefined
    ? { notice: "This field reads no value." }
    : { state: { ...state, ...draftAt(run, next, gate) } };
}

function replaced(state: SettingEditorState, span: Span, text: string): KeyResult<SettingEditorState> {
  return { state: { ...state, text: spliceText(state.text, span, text), cursor: span.start + text.length } };
}

export const settingEditorView: ViewType<SettingEditorState> = {
  name: "Trying a value",
  bindings: [
    {
      keys: ["enter"],
      help: "Step through the field with this value; tab then goes back to the real ones",
      hint: () => ["enter", "step with it"],
      run({ run, text, resume }): KeyResult<SettingEditorState> {
        const trial = trialOf(run, text);
        return typeof trial === "string"
          ? { notice: `First ${trial}.` }
          : { close: true, replace: resume(trial.edited) };
      },
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous value that the field reads",
      hint: () => ["tab", "next value"],
      run: (state, { gate }, key) => toNextSetting(state, key, gate),
    },
    {
      keys: ["left", "right", "home", "end", "ctrl-a", "ctrl-e"],
      label: "← → home end",
      help: "Move the cursor; any text is typed in place, as after Helm's --set",
      run: (state, _, key) => ({ state: { ...state, cursor: cursorAfter(state, key) } }),
    },
    {
      keys: ["backspace", "delete", "ctrl-w"],
      help: "Delete a character or a word",
      hint: () => ["ctrl-w", "delete word"],
      run: (state, _, key) => replaced(state, deletedBy(state, key), ""),
    },
  ],
  write: (state, text) => replaced(state, { start: state.cursor, end: state.cursor }, text),
};

/** Starts with the setting that a step reads, else the last one before it, else the first. */
export function editSetting(run: Run, step: number, resume: SettingEditorState["resume"], gate: Gate): View {
  const before = run.steps.findLastIndex(({ setting }, index) => setting && index <= step);
  const reader = before >= 0 ? before : (readersOfSettings(run)[0] ?? step);
  return { type: settingEditorView, state: { run, resume, ...draftAt(run, reader, gate) } };
}
