import type { FileRow, FilesPanel } from "../../model/finding.ts";
import { append } from "../../model/multimap.ts";
import { cycled, movementKeys } from "../keys/movement.ts";
import type { KeyResult, View, ViewType } from "../view.ts";
import { hidesSomething, openValue } from "./value.ts";

interface TreeRow {
  readonly file: FileRow;
  readonly connector: string;
  /** The path below the nearest folder that has a row. */
  readonly name: string;
}

export interface FilesState {
  readonly trees: readonly FilesPanel[];
  readonly chosen: number;
  readonly rows: readonly TreeRow[];
  readonly cursor: number;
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

function choose(trees: readonly FilesPanel[], chosen: number): FilesState {
  const rows = treeOf(trees[chosen]?.rows() ?? []);
  const missing = rows.findIndex(({ file }) => file.type === "missing");
  return { trees, chosen, rows, cursor: Math.max(0, missing) };
}

export const filesView: ViewType<FilesState> = {
  name: "Files",
  bindings: [
    ...movementKeys<FilesState>({
      verb: "move",
      help: "Select a file",
      at: ({ cursor }) => cursor,
      last: ({ rows }) => rows.length - 1,
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["enter"],
      help: "Show what the file holds",
      hint: ({ rows, cursor }) => rows[cursor]?.file.content && ["enter", "contents"],
      run({ rows, cursor }, { gate }): KeyResult<FilesState> {
        const file = rows[cursor]?.file;
        return file?.content
          ? { open: openValue(gate.text(file.path), file.content, gate) }
          : { notice: "Select a file whose contents are known." };
      },
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous container",
      when: ({ trees }) => trees.length > 1,
      hint: () => ["tab", "next container"],
      run: ({ trees, chosen }, _, key) => ({ state: choose(trees, cycled(chosen, trees.length, key)) }),
    },
  ],
  subject: ({ rows, cursor }, { gate }) => ({ secret: hidesSomething(rows[cursor]?.file.content, gate) }),
};

/** Opens on the first container that lacks a file. */
export function openFiles(trees: readonly FilesPanel[]): View {
  const lacking = trees.findIndex((tree) => tree.rows().some(({ type }) => type === "missing"));
  return { type: filesView, state: choose(trees, Math.max(0, lacking)) };
}
