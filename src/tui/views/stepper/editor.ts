import { type Span, spliceText } from "../../../model/field-path.ts";
import type { Finding } from "../../../model/finding.ts";
import type { Gate } from "../../../model/gate.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Value } from "../../../model/value.ts";
import { cycled } from "../../keys/movement.ts";
import { memoLast } from "../../memo.ts";
import type { Context, KeyResult, ViewType } from "../../view.ts";
import { openFixes } from "../fixes.ts";
import { type Completion, completionAt } from "./completion.ts";
import { cursorAfter, type Draft, deletedBy } from "./draft.ts";
import { type Run, runOf, verdictOf } from "./run.ts";

export interface EditorState extends Draft {
  readonly original: TemplateField;
  readonly inputSet: number;
  readonly finding: Finding | undefined;
  /** Set while tab goes through the candidates. */
  readonly completing?: (Completion & { readonly chosen: number }) | undefined;
}

const runWith = memoLast((original: TemplateField, text: string, inputSet: number) =>
  runOf({ ...original, text }, inputSet),
);

export function currentRun({ original, text, inputSet }: EditorState): Run {
  return runWith(original, text, inputSet);
}

function hiddenLength(text: string, gate: Gate): number {
  return gate.secretSpans(text).reduce((sum, { start, end }) => sum + end - start, 0);
}

/** A hidden value that lost a character, or the words around it, would no longer be known as secret, and would show. */
function replaced(state: EditorState, span: Span, text: string, gate: Gate): KeyResult<EditorState> {
  const draft = { text: spliceText(state.text, span, text), cursor: span.start + text.length };
  if (hiddenLength(draft.text, gate) < hiddenLength(state.original.text, gate))
    return { notice: "That would uncover a hidden value. Start kt with --show-secrets to edit it." };
  return { state: { ...state, ...draft, completing: undefined } };
}

function complete(state: EditorState, { gate }: Context, key: string): KeyResult<EditorState> {
  const { span, candidates } = state.completing ?? completionAt(currentRun(state), state.cursor);
  const chosen = state.completing ? cycled(state.completing.chosen, candidates.length, key) : 0;
  const name = candidates[chosen];
  if (name === undefined) return { notice: "No key or function fits here." };
  const outcome = replaced(state, span, name, gate);
  const completing = { span: { start: span.start, end: span.start + name.length }, candidates, chosen };
  return outcome.state ? { state: { ...outcome.state, completing } } : outcome;
}

function keep(state: EditorState, { diagnosis, gate }: Context): KeyResult {
  if (state.text === state.original.text) return { notice: "Nothing has been changed yet." };
  if (currentRun(state).trace.error) return { notice: "The edit does not render yet. Mend it, or leave with esc." };
  const spoilt = state.original.inputSets.find(
    (input) => input.run(state.text, false).error && verdictOf(state.original, input) !== "broken",
  );
  if (spoilt) return { notice: `The edit fails for ${gate.text(spoilt.label)}, which renders without it.` };
  const fix = diagnosis.fixFromEdit(state.original, state.text);
  if (!fix) return { notice: "This edit renders, but no command or diff can be written for this field." };
  return { open: openFixes(state.finding ? [state.finding] : [], [fix]) };
}

/** What tab would put in. */
export function candidatesOf(state: EditorState): readonly string[] {
  return (state.completing ?? completionAt(currentRun(state), state.cursor)).candidates;
}

/** What the edit gives: in a text of several lines, the value of the expression at the cursor. */
export function valueAtCursor(state: EditorState): Value | undefined {
  const { steps, trace } = currentRun(state);
  const last = steps.findLast(({ span, source }) => !source && span.start < state.cursor);
  return state.text.includes("\n") ? (last?.value ?? trace.output) : trace.output;
}

export const editorView: ViewType<EditorState> = {
  name: "Trying an edit",
  bindings: [
    {
      keys: ["tab", "shift-tab"],
      help: "Complete the key or function; again for the next one",
      hint: () => ["tab", "complete"],
      run: complete,
    },
    { keys: ["enter"], help: "Turn the edit into a fix to copy", hint: () => ["enter", "make it a fix"], run: keep },
    {
      keys: ["left", "right", "up", "down", "home", "end", "ctrl-a", "ctrl-e"],
      label: "arrows home end",
      help: "Move the cursor; any text is typed in place",
      hint: () => ["←→", "move"],
      run: (state, _, key) => ({ state: { ...state, cursor: cursorAfter(state, key), completing: undefined } }),
    },
    {
      keys: ["backspace", "delete", "ctrl-w"],
      help: "Delete a character or a word",
      hint: () => ["ctrl-w", "delete word"],
      run: (state, { gate }, key) => replaced(state, deletedBy(state, key), "", gate),
    },
    {
      keys: ["ctrl-o"],
      help: "Break the line",
      run: (state, { gate }) => replaced(state, { start: state.cursor, end: state.cursor }, "\n", gate),
    },
  ],
  write: (state, text, { gate }) => replaced(state, { start: state.cursor, end: state.cursor }, text, gate),
};

/** Starts at the end of a step's expression. Nothing that is typed leaves the screen unless it is copied. */
export function editAt(run: Run, step: number, finding: Finding | undefined, gate: Gate): KeyResult {
  const { template: original, inputSet } = run;
  if (original.secret && !gate.showsSecrets)
    return { notice: "This template is kept in a Secret. Start kt with --show-secrets to edit it." };
  if (gate.wholeSource(original) !== gate.source(original.text, original.secret))
    return { notice: "This template holds secret text. Start kt with --show-secrets to edit it." };
  const own = run.steps.slice(0, step + 1).findLast(({ source }) => !source);
  const cursor = Math.min(own?.span.end ?? finding?.span?.end ?? 0, original.text.length);
  return { open: { type: editorView, state: { original, inputSet, finding, text: original.text, cursor } } };
}
