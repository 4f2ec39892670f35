import type { Binding, Context, KeyHint, KeyResult, Subject, View, ViewType } from "../view.ts";
import { filesView } from "../views/files.ts";
import { fixesView } from "../views/fixes.ts";
import { graphView } from "../views/graph/graph.ts";
import { type KeyGroup, openHelp } from "../views/help.ts";
import { logsView } from "../views/logs.ts";
import { pickerView } from "../views/picker.ts";
import { problemsView } from "../views/problems/problems.ts";
import { editorView } from "../views/stepper/editor.ts";
import { stepperView } from "../views/stepper/stepper.ts";
import { yamlView } from "../views/yaml.ts";
import { COMMON_KEYS } from "./common.ts";
import { isCharacter } from "./decode.ts";

const FRAME_KEYS: readonly Binding<View, never>[] = [
  {
    keys: ["esc"],
    help: "Back to the view before",
    hint: ({ type }) => (type === problemsView ? undefined : ["esc", "back"]),
    run: () => ({ close: true }),
  },
  {
    keys: ["?"],
    help: "The keys, with those of the open view first",
    hint: () => ["?", "help"],
    run: ({ type }) => ({ open: openHelp(keyGroups(type)) }),
  },
  { keys: ["q"], help: "Quit", hint: () => ["q", "quit"], run: () => ({ effect: { type: "quit" } }) },
  { keys: ["ctrl-c"], help: "Quit, also while typing", run: () => ({ effect: { type: "quit" } }) },
  { keys: ["ctrl-z"], help: "Suspend", run: () => ({ effect: { type: "suspend" } }) },
  { keys: ["ctrl-l"], help: "Draw the screen again", run: () => ({ effect: { type: "repaint" } }) },
];

const VIEW_TYPES: readonly ViewType<unknown>[] = [
  problemsView,
  fixesView,
  stepperView,
  editorView,
  graphView,
  yamlView,
  logsView,
  filesView,
  pickerView,
];

/** Every key, for the help and for docs/keys.md. */
export function keyGroups(first: ViewType<unknown> = problemsView): KeyGroup[] {
  const everywhere = { name: "Everywhere", bindings: [...COMMON_KEYS, ...FRAME_KEYS] };
  return [first, everywhere, ...VIEW_TYPES.filter((type) => type !== first)];
}

/** A binding with what it acts on. */
interface LiveKey {
  readonly keys: readonly string[];
  /** Stays on the hint line however narrow it is. */
  readonly essential: boolean;
  hint(): KeyHint;
  run(key: string): KeyResult<unknown>;
}

function bind<State>(
  bindings: readonly Binding<State, unknown>[],
  state: State,
  context: Context,
  essential = false,
): LiveKey[] {
  return bindings
    .filter((binding) => binding.when?.(state, context) ?? true)
    .map((binding) => ({
      keys: binding.keys,
      essential,
      hint: () => binding.hint?.(state, context),
      run: (key) => binding.run(state, context, key),
    }));
}

/** The keys that work now. The first that names a key gets it. */
function liveKeys(view: View, context: Context): LiveKey[] {
  const { type, state } = view;
  const subject: Subject = type.subject?.(state, context) ?? {};
  const all = [
    ...bind(type.bindings, state, context),
    ...bind(COMMON_KEYS, subject, context),
    ...bind(FRAME_KEYS, view, context, true),
  ];
  return type.write ? all.filter(({ keys }) => !keys.some(isCharacter)) : all;
}

export function outcomeOf(view: View, key: string, context: Context): KeyResult<unknown> {
  if (view.type.write && isCharacter(key)) return view.type.write(view.state, key, context);
  return (
    liveKeys(view, context)
      .find(({ keys }) => keys.includes(key))
      ?.run(key) ?? {}
  );
}

export interface Hint {
  readonly keys: string;
  readonly words: string;
  readonly essential: boolean;
}

export function hintsOf(view: View, context: Context): Hint[] {
  const taken = new Set<string>();
  const said = new Set([view.type.name.toLowerCase()]);
  return liveKeys(view, context).flatMap(({ keys, essential, hint }) => {
    const [label, words] = hint() ?? [];
    const free = essential ? label : taken.has(label ?? "") ? keys.find((key) => !taken.has(key)) : label;
    for (const key of keys) taken.add(key);
    if (!free || !words || said.has(words)) return [];
    said.add(words);
    return [{ keys: free, words, essential }];
  });
}
