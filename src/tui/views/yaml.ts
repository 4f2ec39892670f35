import { type FieldPath, formatPath, samePath, startsWithPath } from "../../model/field-path.ts";
import type { Finding } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { type Json, stringAt } from "../../model/json.ts";
import { lineAt } from "../../model/lines.ts";
import type { Resource } from "../../model/resource.ts";
import { HIDDEN_TEXT, type Value } from "../../model/value.ts";
import { vouchedBody } from "../../model/vouched-body.ts";
import { clamp, movementKeys } from "../keys/movement.ts";
import { latest, templateAt, valueAt } from "../lookups.ts";
import { type OutlineRow, outline, rowOfField, rowsPassing } from "../outline.ts";
import type { Context, KeyHint, KeyResult, View, ViewType } from "../view.ts";
import { openStepper } from "./stepper/stepper.ts";
import { openValue } from "./value.ts";

export interface YamlState {
  readonly resource: Resource;
  /** The field that the view was opened for. */
  readonly field: FieldPath | undefined;
  /** The body with what must not be shown hidden, and the same as lines. */
  readonly shown: Json;
  readonly rows: readonly OutlineRow[];
  readonly cursor: number;
  readonly deleted?: boolean;
}

export function selectedField({ rows, cursor }: YamlState): FieldPath {
  return rows[cursor]?.path ?? [];
}

/** Whatever the YAML hides in a field stays hidden when the field is shown alone. */
export function selectedValue(state: YamlState): Value | undefined {
  const field = selectedField(state);
  const value = valueAt(state.resource, field);
  const masked = stringAt(state.shown, ...field);
  return value?.state === "known" && masked?.includes(HIDDEN_TEXT) ? { ...value, state: "hidden", masked } : value;
}

/** The cursor stays on its field when the object changes. */
function withLatest(state: YamlState, { diagnosis, gate }: Context): YamlState {
  const resource = latest(diagnosis, state.resource);
  if (!resource || resource === state.resource) return { ...state, deleted: !resource };
  const shown = vouchedBody(resource, gate);
  const rows = rowsOf(shown);
  const field = selectedField(state);
  const lineOfField = state.cursor - rowOfField(state.rows, field);
  const cursor = clamp(rowOfField(rows, field) + lineOfField, rows.length - 1);
  return { resource, field: state.field, shown, rows, cursor };
}

export const yamlView: ViewType<YamlState> = {
  name: "YAML",
  filters: true,
  bindings: [
    ...movementKeys<YamlState>({
      verb: "move",
      help: "Select a line",
      at: ({ rows, cursor }, { filter }) => rowsPassing(rows, filter).matches.indexOf(cursor),
      last: ({ rows }, { filter }) => rowsPassing(rows, filter).matches.length - 1,
      moveTo: (state, place, { filter }) => ({
        state: { ...state, cursor: rowsPassing(state.rows, filter).matches[place] ?? state.cursor },
      }),
    }),
    {
      keys: ["enter"],
      help: "Step through this field, or show its value in full",
      hint(state, { diagnosis }): KeyHint {
        if (templateAt(diagnosis, { resource: state.resource, field: selectedField(state) })) return ["enter", "step"];
        return selectedValue(state) && ["enter", "value"];
      },
      run(state, { diagnosis, gate }): KeyResult<YamlState> {
        const field = selectedField(state);
        const template = templateAt(diagnosis, { resource: state.resource, field });
        if (template) return { open: openStepper(template, { runner: state.resource }) };
        const value = selectedValue(state);
        return value
          ? { open: openValue(gate.text(formatPath(field)), value, gate) }
          : { notice: "Select a line that holds a value." };
      },
    },
  ],
  subject: (state) => ({
    resource: state.resource,
    field: selectedField(state),
    secret: state.rows[state.cursor]?.text.includes(HIDDEN_TEXT) ?? false,
  }),
  refresh(old, context): YamlState {
    const state = withLatest(old, context);
    const { matches } = rowsPassing(state.rows, context.filter);
    return { ...state, cursor: matches.find((place) => place >= state.cursor) ?? matches.at(-1) ?? state.cursor };
  },
};

/** Opens on the field. Where that holds several lines and is the finding's own, on the line that is wrong. */
export function openYaml(resource: Resource, field: FieldPath | undefined, gate: Gate, finding?: Finding): View {
  const shown = vouchedBody(resource, gate);
  const rows = rowsOf(shown);
  const path = field ?? [];
  const first = rowOfField(rows, path);
  const span = finding?.object?.id === resource.id && samePath(finding.field ?? [], path) ? finding.span : undefined;
  const wrong = span ? first + lineAt(stringAt(resource.body, ...path) ?? "", span.start) : first;
  const cursor = samePath(rows[wrong]?.path ?? [], path) ? wrong : first;
  return { type: yamlView, state: { resource, field, shown, rows, cursor } };
}

/** Like kubectl, it leaves out the server's record of who wrote which field. */
function rowsOf(body: Json): OutlineRow[] {
  return outline(body).filter(({ path }) => !startsWithPath(path, ["metadata", "managedFields"]));
}
