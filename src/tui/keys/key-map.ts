import type { Binding, Context, KeyHint, KeyResult, Subject, View, ViewType } from "../view.ts";
import { checkedView } from "../views/checked.ts";
import { containerView } from "../views/container.ts";
import { eventsView } from "../views/events.ts";
import { fixesView } from "../views/fixes.ts";
import { graphView } from "../views/graph/graph.ts";
import { helpView, type KeyGroup, openHelp } from "../views/help.ts";
import { logsView } from "../views/logs.ts";
import { pickerView } from "../views/picker.ts";
import { problemsView } from "../views/problems/problems.ts";
import { editorView } from "../views/stepper/editor.ts";
import { settingEditorView } from "../views/stepper/setting-editor.ts";
import { stepperView } from "../views/stepper/stepper.ts";
import { yamlView } from "../views/yaml.ts";
import { COMMON_KEYS } from "./common.ts";
import { FILTER_KEYS, typeInFilter } from "./filter.ts";

const FRAME_KEYS: readonly Binding<View, never>[] = [
  {
    keys: ["esc"],
    help: "Back to the view before",
    hint: (_, { isHome }) => (isHome ? undefined : ["esc", "back"]),
    rank: 1,
    run: () => ({ close: true }),
  },
  {
    keys: ["?"],
    help: "The keys, with those of the open view first",
    hint: () => ["?", "help"],
    rank: 3,
    run: ({ type }) => (type === helpView ? { close: true } : { open: openHelp(keyGroups(type)) }),
  },
  {
    keys: ["m"],
    help: "Release the mouse, so that text can be selected; again to click and scroll with it",
    run: () => ({ effect: { type: "toggle-mouse" } }),
  },
  { keys: ["q"], help: "Quit", hint: () => ["q", "quit"], rank: 3, run: () => ({ effect: { type: "quit" } }) },
  { keys: ["ctrl-c"], help: "Quit, also while typing", run: () => ({ effect: { type: "quit" } }) },
  { keys: ["ctrl-z"], help: "Suspend", run: () => ({ effect: { type: "suspend" } }) },
  { keys: ["ctrl-l"], help: "Draw the screen again", run: () => ({ effect: { type: "repaint" } }) },
];

const VIEW_TYPES: readonly ViewType<unknown>[] = [
  problemsView,
  checkedView,
  fixesView,
  stepperView,
  editorView,
  settingEditorView,
  graphView,
  yamlView,
  logsView,
  eventsView,
  containerView,
  pickerView,
];

/** Every key, for the help and for docs/keys.md. */
export function keyGroups(first: ViewType<unknown> = problemsView): KeyGroup[] {
  const everywhere = { name: "Everywhere", bindings: [...COMMON_KEYS, ...FRAME_KEYS] };
  const filtering = { name: "Filtering", bindings: FILTER_KEYS };
  return [first, everywhere, filtering, ...VIEW_TYPES.filter((type) => type !== first)];
}

/** A binding with what it acts on. */
interface LiveKey {
  readonly keys: readonly string[];
  readonly rank: number;
  hint(): KeyHint;
  run(key: string): KeyResult<unknown>;
}

function bind<State>(bindings: readonly Binding<State, unknown>[], state: State, context: Context): LiveKey[] {
  return bindings
    .filter((binding) => binding.when?.(state, context) ?? true)
    .map((binding) => ({
      keys: binding.keys,
      rank: binding.rank ?? 0,
      hint: () => binding.hint?.(state, context),
      run: (key) => binding.run(state, context, key),
    }));
}

/** Whether a key stands for its own character. */
function isCharacter(key: string): boolean {
  return [...key].length === 1;
}

/** Where typed text goes. Undefined while letters are keys. */
export function writerOf(view: View, context: Context): ((text: string) => KeyResult<unknown>) | undefined {
  const { type, state, filter } = view;
  if (filter?.typing) return (text) => typeInFilter(view, text);
  return type.write && ((text) => type.write?.(state, text, context) ?? {});
}

/** The keys that work now. The first that names a key gets it. */
function liveKeys(view: View, context: Context): LiveKey[] {
  const { type, state } = view;
  const subject: Subject = type.subject?.(state, context) ?? {};
  const all = [
    ...bind(FILTER_KEYS, view, context),
    ...bind(type.bindings, state, context),
    ...bind(COMMON_KEYS, subject, context),
    ...bind(FRAME_KEYS, view, context),
  ];
  if (!writerOf(view, context)) return all;
  return all.map((live) => ({ ...live, keys: live.keys.filter((key) => !isCharacter(key)) }));
}

export function outcomeOf(view: View, key: string, context: Context): KeyResult<unknown> {
  const write = isCharacter(key) ? writerOf(view, context) : undefined;
  if (write) return write(key);
  return (
    liveKeys(view, context)
      .find(({ keys }) => keys.includes(key))
      ?.run(key) ?? {}
  );
}

export interface Hint {
  /** As the footer writes them. */
  readonly keys: string;
  readonly words: string;
  readonly rank: number;
  /** What a click on the hint presses. */
  readonly key: string;
}

/** The hints of the keys that work now. Those that every view has come last. */
export function hintsOf(view: View, context: Context): Hint[] {
  const taken = new Set<string>();
  // A view does not offer itself.
  const name = view.type.name.toLowerCase();
  const said = new Set<string>();
  const hints = liveKeys(view, context).flatMap(({ keys, rank, hint }) => {
    const [key] = keys;
    const [label, words] = (key !== undefined && !taken.has(key) && hint()) || [];
    for (const each of keys) taken.add(each);
    if (key === undefined || !label || !words || words === name || (rank < 2 && said.has(words))) return [];
    said.add(words);
    return [{ keys: label, words, rank, key }];
  });
  return hints.sort((a, b) => a.rank - b.rank);
}
