import { type GoTrace, renderGoTemplate } from "../../languages/gotemplate/index.ts";
import { parseYaml } from "../../languages/yaml/parse.ts";
import type { Contents } from "../../model/contents.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { isObject, stringAt } from "../../model/json.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { TraceError } from "../../model/trace.ts";
import { isKnown } from "../../model/unknowns.ts";
import { hidden, isSecret, known, maskedText, textOf, unknown, type Value } from "../../model/value.ts";
import { registryJsonFault } from "../kit/templating/json-output.ts";
import type { Fault, TemplateDeclaration } from "../world.ts";
import { localNameOf } from "./fetched-keys.ts";
import { checkIndexed } from "./indexed-keys.ts";
import type { PredictionNotes } from "./prediction-notes.ts";
import { type Dialect, dotOf, FUNCTIONS } from "./template-dialect.ts";
import { TEMPLATE, type TemplateSource } from "./template-sources.ts";

export interface Rendering {
  readonly secret: Resource;
  readonly input: Contents;
  readonly dialect: Dialect;
  readonly notes: PredictionNotes;
}

const NOT_RENDERED = "its template cannot be rendered here";
/** Whatever could write more lines of YAML than the template shows. */
const MAKES_LINES = /\b(?:if|range|with|template|toYaml|n?indent)\b|^\s*\{\{[^}]*\}\}\s*$/m;

/** The keys that one template writes. */
export function renderSource(source: TemplateSource, rendering: Rendering): Contents {
  const output = outputOf(source, rendering) ?? unknown(NOT_RENDERED, true);
  if (source.key === undefined) return keysAndValues(source, output, rendering.notes);
  return { keys: new Map([[source.key, output]]) };
}

function outputOf(source: TemplateSource, rendering: Rendering): Value | undefined {
  const { secret, input, dialect, notes } = rendering;
  const text = textOf(source.text);
  // The first engine had other functions, and bytes for values.
  const engine =
    stringAt(secret.body, ...TEMPLATE, "engineVersion") ?? (secret.apiVersion.endsWith("/v1alpha1") ? "v1" : "v2");
  if (text === undefined || engine === "v1") return undefined;
  const isRaw = !isKnown(source.resource, text);
  const data = dotOf(input);
  const options = { ...dialect, name: source.key ?? "literal", functions: FUNCTIONS, secret: isSecret(source.text) };
  const run = (edited: string, record: boolean): GoTrace => renderGoTemplate(edited, data, { ...options, record });
  const trace = run(text, false);
  // A variable inside an action is gone by the time that the controller sees it.
  if (isRaw && trace.error && /\{\{[^}]*\$\{/.test(text)) return undefined;
  const template: TemplateDeclaration = {
    resource: source.resource,
    field: source.field,
    language: "gotemplate",
    text,
    secret: options.secret,
    readOnly: source.readOnly,
    inputSets: [{ label: labelOf(secret), data, run }],
    functions: () => FUNCTIONS.names(),
    onError: (error) => remoteNameMistake(error, source, secret),
  };
  notes.templates.push(template);
  notes.runs.push({ template, key: source.key, trace });
  checkOutput(template, source, trace, notes);
  checkIndexed(template, trace, rendering);
  const type = source.target === "data" && !isRaw ? stringAt(secret.body, ...TEMPLATE, "type") : undefined;
  const notJson = registryJsonFault({ ...template, resource: source.resource }, type, source.key);
  if (notJson) notes.faults.push(notJson);
  return isRaw ? undefined : trace.output;
}

/** Templates see `secretKey`, and the remote key or property is often written in its place. */
function remoteNameMistake(
  { missing, span }: TraceError,
  source: TemplateSource,
  secret: Resource,
): Partial<Fault> | undefined {
  if (!missing || missing.path.length > 0 || source.readOnly || isSecret(source.text)) return undefined;
  const local = localNameOf(secret, missing.name);
  const offset = textOf(source.text)?.indexOf(`.${missing.name}`, span.start) ?? -1;
  if (!local || offset < 0) return undefined;
  const text = /^[A-Za-z_]\w*$/.test(local) ? `.${local}` : `(index . ${JSON.stringify(local)})`;
  const read = { start: offset, end: offset + missing.name.length + 1 };
  const edit: Edit = { op: "splice", resource: source.resource, path: source.field, span: read, text };
  return {
    message: `${formatPath(source.field)} reads ${missing.name}, which is the name in the remote store; templates see it under its secretKey, ${local}. The engine says: map has no entry for key "${missing.name}"`,
    fixes: [{ title: `Read the key ${local}`, edits: [edit], uncovers: true }],
  };
}

/** Reports misprinted values, which end up in the Secret while the ExternalSecret stays Ready. */
function checkOutput(
  template: TemplateDeclaration,
  { resource, field }: TemplateSource,
  trace: GoTrace,
  notes: PredictionNotes,
): void {
  const [blank] = trace.noValues;
  const isGarbled = /illegal base64 data at input byte \d/.test(textOf(trace.output) ?? "");
  if (!blank && !isGarbled) return;
  const written = blank ? "<no value>" : "an error from b64dec";
  notes.faults.push({
    code: "template-output",
    severity: "warning",
    resource,
    field,
    span: blank?.span,
    subject: written,
    title: `a template writes ${written}`,
    message: `${formatPath(field)} writes ${written} into the Secret: ${blank?.explanation ?? "its input is not base64, and fetched values are already decoded"}`,
    stepper: { template: { ...template, resource }, inputSet: 0 },
  });
}

function keysAndValues(source: TemplateSource, output: Value, notes: PredictionNotes): Contents {
  const isWhole = output.state !== "unknown";
  const parsed = parseYaml(textOf(output) ?? maskedText(output));
  const map = "value" in parsed ? (parsed.value ?? {}) : undefined;
  if (isObject(map)) {
    const wrap = isSecret(output) ? hidden : known;
    const entries = Object.entries(map).filter(([key]) => !key.includes("‹"));
    const mayHoldMore =
      !isWhole && (entries.length < Object.keys(map).length || MAKES_LINES.test(textOf(source.text) ?? ""));
    const read = (value: unknown): Value =>
      isWhole && typeof value === "string" ? wrap(value) : unknown(NOT_RENDERED, true);
    return {
      keys: new Map(entries.map(([key, value]) => [key, read(value)])),
      open: mayHoldMore ? NOT_RENDERED : undefined,
    };
  }
  if (isWhole && ["data", "labels", "annotations"].includes(source.target)) {
    notes.faults.push({
      code: "template-output",
      resource: source.resource,
      field: source.field,
      subject: "keys and values",
      title: "a template gives no YAML map",
      message: `${formatPath(source.field)} must render a YAML map of keys and values, and does not${"error" in parsed ? `: ${parsed.error.message}` : ""}`,
    });
  }
  return { keys: new Map(), open: NOT_RENDERED };
}
