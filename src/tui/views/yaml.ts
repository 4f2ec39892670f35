import { type FieldPath, formatPath, samePath, startsWithPath } from "../../model/field-path.ts";
import type { Gate } from "../../model/gate.ts";
import { at } from "../../model/json.ts";
import { documentOf } from "../../model/origin.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { HIDDEN_TEXT, hidden, type Value } from "../../model/value.ts";
import { aroundItem, inside, pane, type Row } from "../frame.ts";
import { clamp, movementKeys } from "../keys/movement.ts";
import { latest, templateAt, valueAt } from "../lookups.ts";
import { pointer } from "../status.ts";
import { type Line, spaces, styled, wrap } from "../text/line.ts";
import { type OutlineRow, outline, rowOfField } from "../text/outline.ts";
import type { Context, KeyHint, KeyResult, View, ViewType } from "../view.ts";
import { openStepper } from "./stepper/stepper.ts";
import { openValue, REVEALED_TITLE, valueLines } from "./value.ts";

interface YamlState {
  readonly resource: Resource;
  /** The field that the view was opened for. */
  readonly field: FieldPath | undefined;
  readonly rows: readonly OutlineRow[];
  readonly cursor: number;
  readonly deleted?: boolean;
}

const MOST_ROWS_OF_A_LINE = 8;

function selectedField({ rows, cursor }: YamlState): FieldPath {
  return rows[cursor]?.path ?? [];
}

/** Whatever the YAML hides in a field stays hidden when the field is shown alone. */
function selectedValue(state: YamlState, gate: Gate): Value | undefined {
  const field = selectedField(state);
  const value = valueAt(state.resource, field);
  const masked = state.rows[state.cursor]?.line.at(-1)?.text === HIDDEN_TEXT;
  return masked && !gate.showsSecrets && value?.state === "known" ? hidden(value.text) : value;
}

function cornerOf({ resource, field, deleted }: YamlState, gate: Gate): Line {
  if (deleted) return [styled("✗ deleted", "error")];
  if (field && at(resource.body, ...field) === undefined)
    return [styled(gate.text(`no ${formatPath(field.slice(-2))}`), "warning")];
  return [styled(gate.text(documentOf(resource.origin)?.file.path ?? ""), "dim")];
}

function revealedPane(state: YamlState, { gate, size, revealed }: Context): Row[] {
  const value = revealed ? selectedValue(state, gate) : undefined;
  if (!value) return [];
  const lines = valueLines(value, gate.revealing(), inside(size).width, size.height - 8);
  return pane({ ...size, height: lines.length + 2 }, { title: REVEALED_TITLE, lines });
}

export const yamlView: ViewType<YamlState> = {
  name: "YAML",
  bindings: [
    ...movementKeys<YamlState>({
      verb: "move",
      help: "Select a line",
      at: ({ cursor }) => cursor,
      last: ({ rows }) => rows.length - 1,
      moveTo: (state, cursor) => ({ state: { ...state, cursor } }),
    }),
    {
      keys: ["enter"],
      help: "Step through this field, or show its value in full",
      hint(state, { diagnosis, gate }): KeyHint {
        if (templateAt(diagnosis, { resource: state.resource, field: selectedField(state) })) return ["enter", "step"];
        return selectedValue(state, gate) && ["enter", "value"];
      },
      run(state, { diagnosis, gate }): KeyResult<YamlState> {
        const field = selectedField(state);
        const template = templateAt(diagnosis, { resource: state.resource, field });
        if (template) return { open: openStepper(template, { runner: state.resource }) };
        const value = selectedValue(state, gate);
        return value
          ? { open: openValue(gate.text(formatPath(field)), value, gate) }
          : { notice: "Select a line that holds a value." };
      },
    },
  ],
  subject: (state) => ({
    resource: state.resource,
    field: selectedField(state),
    secret: state.rows[state.cursor]?.line.some(({ text }) => text.includes(HIDDEN_TEXT)) ?? false,
  }),
  refresh(state, { diagnosis, gate }): YamlState {
    const resource = latest(diagnosis, state.resource);
    if (!resource || resource === state.resource) return { ...state, deleted: !resource };
    const rows = outline(gate.body(resource));
    const field = selectedField(state);
    const lineOfField = state.cursor - rowOfField(state.rows, field);
    const cursor = clamp(rowOfField(rows, field) + lineOfField, rows.length - 1);
    return { resource, field: state.field, rows, cursor };
  },
  draw(state, context): Row[] {
    const { gate } = context;
    const revealed = revealedPane(state, context);
    const size = { ...context.size, height: context.size.height - revealed.length };
    const { width, height } = inside(size);
    const excerpt = aroundItem(state.rows, state.cursor, height, ({ path, indent, line }, selected) => {
      const rail = styled(state.field?.length && startsWithPath(path, state.field) ? "┃" : " ", "warning");
      const margin = Math.min(indent, Math.floor(width / 2));
      return wrap(selected ? line.map(({ text }) => styled(text, "selected")) : line, width, {
        first: [pointer(selected), rail, spaces(margin)],
        rest: [spaces(1), rail, spaces(margin + 2)],
        most: MOST_ROWS_OF_A_LINE,
      });
    });
    const field = selectedField(state);
    const place = samePath(field, []) ? "" : ` · ${formatPath(field)}`;
    const title = [styled(gate.text(labelOf(state.resource)), "bold"), styled(gate.text(place))];
    return [...pane(size, { title, corner: cornerOf(state, gate), ...excerpt }), ...revealed];
  },
};

export function openYaml(resource: Resource, field: FieldPath | undefined, gate: Gate): View {
  const rows = outline(gate.body(resource));
  return { type: yamlView, state: { resource, field, rows, cursor: rowOfField(rows, field ?? []) } };
}
