import type { FileRow, FilesPanel, VariableRow } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { unmarked } from "../../model/marks.ts";
import { append } from "../../model/multimap.ts";
import type { Value } from "../../model/value.ts";
import { vouchedValue } from "../../model/vouched-body.ts";
import { passes } from "../keys/filter.ts";
import { clamp, cycled, movementKeys, placeOrTop } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import type { Context, KeyResult, Subject, View, ViewType } from "../view.ts";
import { hidesSomething, openValue } from "./value.ts";

interface TreeRow {
  readonly file: FileRow;
  readonly connector: string;
  /** The path below the nearest folder that has a row. */
  readonly name: string;
}

export interface ContainerState {
  readonly subject: Subject;
  readonly containers: readonly FilesPanel[];
  readonly chosen: number;
  /** Counts the files, and then the variables. */
  readonly cursor: number;
}

export interface Inputs {
  readonly files: readonly TreeRow[];
  readonly variables: readonly VariableRow[];
}

function treeOf(files: readonly FileRow[]): TreeRow[] {
  const paths = new Set(files.map(({ path }) => path));
  const children = new Map<string, FileRow[]>();
  for (const file of files) {
    let parent = file.path;
    do parent = parent.slice(0, Math.max(0, parent.lastIndexOf("/")));
    while (parent !== "" && !paths.has(parent));
    append(children, parent, file);
  }
  const below = (parent: string, rail: string): TreeRow[] =>
    (children.get(parent) ?? []).flatMap((file, index, siblings) => {
      const [branch, next] = index === siblings.length - 1 ? ["└─", "  "] : ["├─", "│ "];
      const row =
        parent === ""
          ? { file, connector: "", name: file.path }
          : { file, connector: rail + branch, name: file.path.slice(parent.length + 1) };
      return file.path === "" ? [row] : [row, ...below(file.path, parent === "" ? "" : rail + next)];
    });
  return below("", "");
}

const inputsPassing = memoLast(
  (container: FilesPanel | undefined, filter: string): Inputs => ({
    files: treeOf((container?.rows() ?? []).filter(({ path }) => passes(filter, path))),
    variables: (container?.variables() ?? []).filter(({ name }) => passes(filter, name)),
  }),
);

const vouchedInputs = memoLast(
  ({ files, variables }: Inputs, gate: Gate): Inputs => ({
    files: files.map((row) => ({
      ...row,
      file: { ...row.file, content: row.file.content && vouchedValue(row.file.content, gate) },
    })),
    variables: variables.map((row) => ({ ...row, value: vouchedValue(row.value, gate) })),
  }),
);

export function inputsOf(
  { containers, chosen }: ContainerState,
  { filter, gate }: Pick<Context, "filter" | "gate">,
): Inputs {
  return vouchedInputs(inputsPassing(containers[chosen], filter), gate);
}

function lastOf(state: ContainerState, context: Context): number {
  const { files, variables } = inputsOf(state, context);
  return files.length + variables.length - 1;
}

/** The selected file or variable. */
export function selectionOf(
  state: ContainerState,
  context: Context,
): { name: string; origin: string; value?: Value | undefined; mode?: number | undefined } | undefined {
  const { files, variables } = inputsOf(state, context);
  const file = files[state.cursor]?.file;
  return file ? { ...file, name: file.path, value: file.content } : variables[state.cursor - files.length];
}

/** Starts on the file that is missing, or else on the file or variable that the problem passes through. */
function choose(state: Omit<ContainerState, "chosen" | "cursor">, chosen: number, filter = ""): ContainerState {
  const { files, variables } = inputsPassing(state.containers[chosen], filter);
  const missing = files.findIndex(({ file }) => file.type === "missing");
  const inChain = new Set(state.subject.finding?.chain.map(({ label }) => unmarked(label)));
  const labels = [...files.map(({ file }) => `file ${file.path}`), ...variables.map(({ name }) => `variable ${name}`)];
  return { ...state, chosen, cursor: missing >= 0 ? missing : placeOrTop(labels, (label) => inChain.has(label)) };
}

export const containerView: ViewType<ContainerState> = {
  name: "Files and environment",
  filters: true,
  bindings: [
    ...movementKeys<ContainerState>({
      verb: "move",
      help: "Select a file or a variable",
      at: ({ cursor }) => cursor,
      last: lastOf,
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["enter"],
      help: "Show its value in full",
      hint: (state, context) => selectionOf(state, context)?.value && ["enter", "value"],
      run(state, context): KeyResult<ContainerState> {
        const { name = "", value } = selectionOf(state, context) ?? {};
        return value
          ? { open: openValue(context.gate.text(name), value, context.gate) }
          : { notice: "Select a variable, or a file whose contents are known." };
      },
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous container",
      when: ({ containers }) => containers.length > 1,
      hint: () => ["tab", "container"],
      run: (state, { filter }, key) => ({
        state: choose(state, cycled(state.chosen, state.containers.length, key), filter),
      }),
    },
    {
      keys: ["left", "right"],
      help: "To the files, or to the environment",
      hint: () => ["←→", "files, env"],
      run: (state, context, key) => ({
        state: {
          ...state,
          cursor: key === "left" ? 0 : clamp(inputsOf(state, context).files.length, lastOf(state, context)),
        },
      }),
    },
  ],
  subject: (state, context) => ({
    ...state.subject,
    secret: hidesSomething(selectionOf(state, context)?.value, context.gate),
  }),
  refresh: (state, context) => ({ ...state, cursor: clamp(state.cursor, lastOf(state, context)) }),
};

/** Opens on the first container that lacks a file. */
export function openContainer(containers: readonly FilesPanel[], subject: Subject): View {
  const lacking = containers.findIndex((each) => each.rows().some(({ type }) => type === "missing"));
  return { type: containerView, state: choose({ subject, containers }, Math.max(0, lacking)) };
}
