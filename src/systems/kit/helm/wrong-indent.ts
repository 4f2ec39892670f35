import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import { withChanges } from "../../../languages/helm/chart.ts";
import { renderChart, sourceFileOf } from "../../../languages/helm/render.ts";
import { trailOf } from "../../../languages/yaml/navigate.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { TextEdit } from "../../../model/fix.ts";
import type { JsonObject } from "../../../model/json.ts";
import { writtenIn } from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Fault } from "../../world.ts";
import { builtInSchema } from "../schemas/built-in.ts";
import { rootLevel, unknownFieldsIn } from "../schemas/unknown-fields.ts";
import { levelsIn } from "../schemas/walk-schema.ts";
import { chartSourceOf } from "./chart-source.ts";
import { type FieldOrigin, originOf, twinIn } from "./field-origin.ts";
import { actionsOf, columnOf, INDENT } from "./invalid-yaml.ts";
import { lineLabelOf, lineLink } from "./provenance.ts";
import { fileChangeOf, proposeEdit } from "./value-edit.ts";

/** Each try renders one template. */
const MOST_TRIES = 4;

/**
 * A wrong `nindent` often leaves valid YAML, in which the block has slipped out of its key:
 *
 *     annotations:
 *     team: shop     ← now a field of `metadata`
 */
export function slippedBlock(object: Resource): Fault[] {
  const [source, schema] = [chartSourceOf(object), builtInSchema(object.apiVersion, object.kind)];
  if (!source || !schema) return [];
  const strays = (body: JsonObject): FieldPath[] =>
    unknownFieldsIn(levelsIn(rootLevel(body, schema))).map(({ path }) => path);
  const before = strays(source.rendered.body);
  for (const field of before.slice(0, MOST_TRIES)) {
    const origin = originOf(source, field);
    const cure = origin && indentFixFor(origin, field);
    if (!origin || !cure) continue;
    const { request } = origin.rendering;
    const chart = withChanges(request.chart, [fileChangeOf(cure.edit)]);
    const trial = renderChart({ ...request, chart, skipSchema: true }, { only: source.rendered.document.name });
    const twin = twinIn(trial, source.rendered);
    const after = twin && strays(twin.body);
    if (after && after.length < before.length) return [faultOf(object, field, cure, after.length === 0)];
  }
  return [];
}

interface Cure {
  readonly action: Execution;
  readonly edit: TextEdit;
}

/** Puts the block that holds a field under the line before it if that ends in a colon, and else beside that line. */
function indentFixFor({ rendering, object: { document, path } }: FieldOrigin, field: FieldPath): Cure | undefined {
  const key = document.root && trailOf(document.root, [...path, ...field]).at(-1)?.pair?.key;
  const sourceOf = ({ file, statement }: Execution): string =>
    file.template.source.slice(statement.start, statement.end);
  const action = (key ? document.text.slice(key) : []).flatMap(actionsOf).find((each) => INDENT.test(sourceOf(each)));
  const [file, call] = [action && sourceFileOf(rendering, action.file), action && INDENT.exec(sourceOf(action))];
  if (!action || !file || !call) return undefined;
  const [first] = document.text.spansWhere(({ trail }) => trail?.includes(action) === true);
  const above = document.text.text.slice(0, first?.start).trimEnd();
  const line = above.slice(above.lastIndexOf("\n") + 1);
  const opensBlock = line.endsWith(":");
  const width = line.search(/[^ -]|$/) + (opensBlock ? 2 : 0);
  // A field that is newer than the schema could also be made to vanish into the map above it.
  const mayBeField = /^[a-z][a-zA-Z\d]*$/.test(String(field.at(-1)));
  if (!opensBlock && mayBeField && columnOf(file, action.statement.start) !== width) return undefined;
  const start = action.statement.start + call.index;
  return { action, edit: { file, span: { start, end: start + call[0].length }, text: `${call[1]} ${width}` } };
}

function faultOf(object: Resource, field: FieldPath, { action, edit }: Cure, curesAll: boolean): Fault {
  const written = writtenIn(edit.file, action.statement);
  const old = edit.file.text.slice(edit.span.start, edit.span.end);
  return {
    code: "template-output",
    resource: object,
    field,
    written,
    blocks: false,
    subject: "wrong indent",
    title: "a block is wrongly indented",
    message: `${lineLabelOf(written)} has ${old} where its place needs ${edit.text}. Its text lands at ${formatPath(field)}, which is no field of a ${object.kind}, so it is refused or dropped`,
    chain: [lineLink(written, { status: "broken", detail: old })],
    fixes: [proposeEdit(`Use ${edit.text}`, edit, true)],
    explains: curesAll ? [{ on: object, codes: ["field-invalid"], subject: "unknown field" }] : [],
  };
}
