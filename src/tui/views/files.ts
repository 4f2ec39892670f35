import type { FileRow, FilesPanel } from "../../model/finding.ts";
import { append } from "../../model/multimap.ts";
import { aroundItem, inside, pane, type Row } from "../frame.ts";
import { cycled, movementKeys } from "../keys/movement.ts";
import { pointer } from "../status.ts";
import { type Line, pad, paragraph, type Style, styled } from "../text/line.ts";
import { textWidth } from "../text/width.ts";
import type { Context, KeyResult, View, ViewType } from "../view.ts";
import { gateFor, hidesSomething, openValue, valueLines } from "./value.ts";

interface TreeRow {
  readonly file: FileRow;
  readonly connector: string;
  /** The path below the nearest folder that has a row. */
  readonly name: string;
}

interface FilesState {
  readonly trees: readonly FilesPanel[];
  readonly chosen: number;
  readonly rows: readonly TreeRow[];
  readonly cursor: number;
}

const TYPES: Record<FileRow["type"], { readonly mark: string; readonly style: Style }> = {
  file: { mark: "", style: "plain" },
  folder: { mark: "/", style: "accent" },
  link: { mark: " →", style: "plain" },
  unknown: { mark: " ? unknown", style: "warning" },
  missing: { mark: " ✗ missing", style: "error" },
};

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

function detailOf(file: FileRow | undefined, { gate, revealed }: Context, width: number, height: number): Line[] {
  if (!file) return [];
  const origin = paragraph(gate.text(file.origin), "plain", width, { most: 2 });
  const content = file.content ? valueLines(file.content, gateFor(gate, revealed), width, height - origin.length) : [];
  return [...origin, ...content.map((line) => line.map(({ text }) => styled(text, revealed ? "warning" : "dim")))];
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
  draw({ trees, chosen, rows, cursor }, context): Row[] {
    const { gate, size } = context;
    const below = { ...size, height: Math.max(5, Math.floor(size.height / 4)) };
    const above = { ...size, height: size.height - below.height };
    const { width, height } = inside(above);
    const widest = rows.reduce((most, row) => Math.max(most, row.connector.length + textWidth(row.name)), 0);
    const column = Math.min(widest + 12, Math.floor(width * 0.55));
    const tree = aroundItem(rows, cursor, height, ({ file, connector, name }, selected) => {
      const { mark, style } = TYPES[file.type];
      const label = [
        styled(connector, "dim"),
        styled(gate.text(name), selected ? "selected" : style),
        styled(mark, style),
      ];
      return [[pointer(selected), ...pad(label, column), styled(` ${gate.text(file.origin)}`, "dim")]];
    });
    const file = rows[cursor]?.file;
    return [
      ...pane(above, {
        title: [styled(gate.text(trees[chosen]?.title ?? ""), "bold")],
        corner: [styled(`container ${chosen + 1} of ${trees.length}`)],
        ...(file ? tree : { lines: [[styled("Nothing is mounted in this container.", "dim")]] }),
      }),
      ...pane(below, {
        title: [styled(gate.text(file?.path ?? ""))],
        corner: file?.mode === undefined ? [] : [styled(`mode ${file.mode.toString(8).padStart(4, "0")}`, "dim")],
        lines: detailOf(file, context, width, inside(below).height),
      }),
    ];
  },
};

/** Opens on the first container that lacks a file. */
export function openFiles(trees: readonly FilesPanel[]): View {
  const lacking = trees.findIndex((tree) => tree.rows().some(({ type }) => type === "missing"));
  return { type: filesView, state: choose(trees, Math.max(0, lacking)) };
}
