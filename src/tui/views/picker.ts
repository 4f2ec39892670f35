import { erased } from "../keys/filter.ts";
import { movementKeys } from "../keys/movement.ts";
import { isSettled } from "../problem-list.ts";
import type { Context, KeyResult, View, ViewType } from "../view.ts";
import { type Choice, Finder } from "./finder.ts";

export interface PickerState {
  readonly title: string;
  readonly finder: Finder;
  readonly query: string;
  readonly cursor: number;
  /** Makes a last choice of a query that is no label. */
  readonly fallback?: ((query: string) => Choice) | undefined;
  /** Gives the choices again once reading is over, for a list that was opened before. */
  readonly reload?: ((context: Context) => Iterable<Choice>) | undefined;
}

const LONGEST_QUERY = 200;

export function choicesOf({ finder, query, fallback }: PickerState): readonly Choice[] {
  const { choices } = finder.find(query);
  const typed = query.trim();
  return fallback && typed !== "" && !choices.some(({ label }) => label === typed)
    ? [...choices, fallback(typed)]
    : choices;
}

function asking(state: PickerState, query: string): KeyResult<PickerState> {
  return { state: { ...state, query: query.slice(0, LONGEST_QUERY), cursor: 0 } };
}

export const pickerView: ViewType<PickerState> = {
  name: "Search and pickers",
  bindings: [
    ...movementKeys<PickerState>({
      verb: "move",
      help: "Select a match; any other text narrows the list",
      typing: true,
      at: ({ cursor }) => cursor,
      last: (state) => choicesOf(state).length - 1,
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["enter"],
      help: "Open the selected match",
      hint: () => ["enter", "open"],
      run(state, context): KeyResult<PickerState> {
        // Keys typed ahead of the index mean the best match of all.
        if (state.cursor === 0) state.finder.findAll(state.query);
        const choice = choicesOf(state)[state.cursor];
        return choice ? { close: true, ...choice.choose(context) } : {};
      },
    },
    {
      keys: ["backspace", "ctrl-w", "ctrl-u"],
      help: "Delete a character, a word, or the whole query",
      run: (state, _, key) => asking(state, erased(state.query, key)),
    },
  ],
  write: (state, text) => asking(state, state.query + text.replaceAll("\n", " ")),
  refresh: (state, context) =>
    state.reload && isSettled(context.session)
      ? { ...state, finder: new Finder(state.reload(context), state.finder.distinct), cursor: 0, reload: undefined }
      : state,
  work: ({ finder, cursor }) => finder.takeMore(cursor > 0),
};

type PickerOptions = Partial<Pick<PickerState, "cursor" | "fallback" | "reload"> & Pick<Finder, "distinct">>;

export function openPicker(title: string, choices: Iterable<Choice>, options: PickerOptions = {}): View {
  const { cursor = 0, fallback, reload, distinct } = options;
  const finder = new Finder(choices, distinct);
  if (cursor > 0) finder.findAll("");
  return { type: pickerView, state: { title, finder, query: "", cursor: Math.max(0, cursor), fallback, reload } };
}
