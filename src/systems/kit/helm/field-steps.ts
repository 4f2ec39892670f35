import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import { valueOfPieces } from "../../../languages/gotemplate/run/preview.ts";
import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import { chartFunctions } from "../../../languages/helm/functions.ts";
import type { RenderedObject } from "../../../languages/helm/output.ts";
import type { ChartFailure, Rendering } from "../../../languages/helm/render.ts";
import { parseAssignments } from "../../../languages/helm/set-flag.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { type FieldPath, spliceText } from "../../../model/field-path.ts";
import { at, childrenOf, type Json } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { SourceFile } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import type { InputSet, TemplateField } from "../../../model/template-field.ts";
import type { Step, StepSource, Trace, TraceError } from "../../../model/trace.ts";
import {
  HIDDEN_TEXT,
  hidden,
  known,
  textOf,
  UNKNOWN_TEXT,
  unknown,
  type Value,
  whollySecret,
} from "../../../model/value.ts";
import type { ChartRelease } from "./chart-release.ts";
import type { ChartSource } from "./chart-source.ts";
import { originIn, twinIn } from "./field-origin.ts";
import { stepsBehind, withoutPrefixes } from "./pick-steps.ts";
import { writtenOfPiece } from "./provenance.ts";
import { recordingOf, stepSourceOf } from "./recording.ts";
import { secretFieldsOf } from "./secret-values.ts";

/** What the stepper follows: one field of an object, or with no object, a whole template. */
interface Subject {
  readonly name: string;
  readonly file: SourceFile;
  readonly object?: RenderedObject;
  readonly field: FieldPath;
}

function leafPaths(value: Json | undefined, path: FieldPath): FieldPath[] {
  const entries = childrenOf(value);
  return entries.length === 0 ? [path] : entries.flatMap(([step, item]) => leafPaths(item, [...path, step]));
}

export function fieldTemplates(source: ChartSource, object: Resource): TemplateField[] {
  return leafPaths(source.rendered.body, []).map((field) => fieldTemplate(source, object, field));
}

export function fieldTemplate({ release, rendered }: ChartSource, resource: Resource, field: FieldPath): TemplateField {
  const { name, file } = rendered.document;
  return templateOf(release, resource, { name, file, object: rendered, field });
}

/** For a template that fails, and so gives no object. */
export function fileTemplate(release: ChartRelease, resource: Resource, name: string, file: SourceFile): TemplateField {
  return templateOf(release, resource, { name, file, field: name.split("/").slice(1) });
}

function templateOf(release: ChartRelease, resource: Resource, subject: Subject): TemplateField {
  const { file, field } = subject;
  const functions = (): readonly string[] =>
    chartFunctions({ lookup: undefined, onLookup() {}, onSwallowed() {} }).names();
  const inputSets = [inputSetOf(release, subject, `release ${release.request.release.name}`)];
  return { resource, field, language: "gotemplate", text: file.text, file, inputSets, functions };
}

function inputSetOf(release: ChartRelease, subject: Subject, label: string): InputSet {
  return {
    label,
    run(text, record): Trace {
      const { file, name } = subject;
      const edited = text === file.text ? release : release.with({ changes: [{ file, text }] });
      if (!record && edited.rendering.failures.length === 0)
        return { steps: [], output: plainOutput(edited.rendering, subject) };
      const trace = traceOf(recordingOf(edited, name), subject);
      return record ? trace : { ...trace, steps: [] };
    },
    withSetting(assignment): InputSet | string {
      const assignments = parseAssignments(assignment);
      if (typeof assignments === "string") return assignments;
      const layer = {
        label: `edit ${release.request.layers.filter((each) => each.label.startsWith("edit ")).length + 1}`,
        assignments,
      };
      return inputSetOf(release.with({ layer }), subject, label.replace(/(?:, edited)?$/, ", edited"));
    },
  };
}

function isInSecretData({ object, field }: Subject): boolean {
  return object?.body.kind === "Secret" && (field[0] === "data" || field[0] === "stringData");
}

/** With no steps there is no need for origins, so a list of all fields costs no further render. */
function plainOutput(rendering: Rendering, subject: Subject): Value {
  const object = subject.object && twinIn(rendering, subject.object);
  const value = at(object?.body, ...subject.field);
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const isSecret =
    isInSecretData(subject) ||
    (object && secretFieldsOf(object).some(({ field }) => field.join() === subject.field.join()));
  if (text.includes(UNKNOWN_TEXT)) return unknown("it is random, or comes from what is not known here", isSecret);
  return isSecret ? hidden(text) : known(text);
}

function traceOf(rendering: Rendering, subject: Subject): Trace {
  const { name, object, field } = subject;
  const run = rendering.runs.find((each) => each.name === name);
  const origin = object && originIn(rendering, object, field);
  const isSecret = origin ? isInSecretData(subject) : /^kind: *["']?Secret\b/m.test(subject.file.text);
  if (!run || !origin || run.trace.failure) {
    const steps = withoutPrefixes(run?.trace.steps ?? []).map((step) => (isSecret ? concealed(step, undefined) : step));
    const failure = rendering.failures.find((each) => !run || nameOf(each) === name);
    if (failure) return { steps, error: errorOf(rendering, failure, name) };
    const output = valueOfPieces(run?.trace.pieces ?? []);
    return { steps, output: object ? unknown("the object is not rendered") : isSecret ? whollySecret(output) : output };
  }
  const { node, statement, depth } = origin;
  const { text } = origin.object.document;
  const pieces = depth < field.length ? [] : node.type === "scalar" ? text.ofScalar(node) : text.slice(node);
  const shown = pieces.length > 0 ? pieces : origin.pieces;
  const writers = [statement ?? [], ...shown.map(({ trail }) => trail?.[0] ?? [])].flat();
  const isOwnLine = (writer: Execution): boolean =>
    writer !== statement || shown.some(({ trail }) => trail?.includes(writer));
  const statements = [...writers.filter(isOwnLine), ...emptyActionsAfter(run.trace.owners, pieces, shown)];
  const trails = shown.flatMap(({ trail = [] }) => trail);
  const owned = stepsBehind(run.trace, statements, trails);
  const printer = new Map(owned.map(({ owner }, index) => [owner, index]));
  const steps = owned.map(({ step: { wrote: _, ...step }, owner }, index): Step => {
    const own = printer.get(owner) === index ? pieces.filter(({ trail }) => trail?.at(-1) === owner) : [];
    return { ...narrowToField(step, owner, shown), ...(own.length > 0 && { wrote: valueOfPieces(own) }) };
  });
  const output = depth < field.length ? unknown("the field is not rendered") : valueOfPieces(pieces);
  if (!isSecret) return { steps: withoutPrefixes(steps), output };
  const raw = pieces.map((piece) => piece.text).join("");
  return {
    steps: withHiddenLiterals(withoutPrefixes(steps).map((step) => concealed(step, raw + (decodeBase64(raw) ?? "")))),
    output: whollySecret(output),
  };
}

/** An action that printed nothing leaves no piece, so an empty field is explained by what ran right after its key. */
function emptyActionsAfter(
  owners: readonly (Execution | undefined)[],
  pieces: readonly Piece[],
  key: readonly Piece[],
): Execution[] {
  const writer = pieces.length === 0 ? key[0]?.trail?.[0] : undefined;
  const next = writer && owners[owners.lastIndexOf(writer) + 1];
  const rest = writer?.file.template.source.slice(key[0]?.offset, writer.statement.end);
  return next && !rest?.includes("\n") ? [next] : [];
}

/** A stretch of plain text may hold many fields. Its step shows only this one. */
function narrowToField(step: Step, owner: Execution | undefined, pieces: readonly Piece[]): Step {
  const copies =
    owner?.statement.type === "text"
      ? pieces.filter(({ trail, offset }) => trail?.[0] === owner && offset !== undefined)
      : [];
  const [start, last] = [copies[0]?.offset, copies.at(-1)];
  if (start === undefined || last?.offset === undefined) return step;
  const span = { start, end: last.offset + last.text.length };
  return { ...step, span, expression: owner?.file.template.source.slice(span.start, span.end) ?? "" };
}

/** On the way into a Secret, any text may be the secret itself: a literal in the template too. */
function concealed(step: Step, output: string | undefined): Step {
  const hide = (value: Value): Value =>
    /^(?:true|false|<no value>|the top of \S+|)$/.test(textOf(value) ?? "?") ? value : whollySecret(value);
  const isCopied = step.note === "copied as it is";
  const literal = (quoted: string, text: string, at: number): string => {
    const isName = /(?:include|template) +$/.test(step.expression.slice(0, at));
    return isName || text === "" || (output !== undefined && !output.includes(text)) ? quoted : HIDDEN_TEXT;
  };
  return {
    ...step,
    expression: isCopied ? HIDDEN_TEXT : step.expression.replace(/["`]((?:[^"`\\]|\\.)*)["`]/g, literal),
    ...(step.value && { value: hide(step.value) }),
    ...(step.dot && { dot: hide(step.dot) }),
    ...(step.wrote && { wrote: whollySecret(step.wrote) }),
  };
}

/** A helper's source is shown openly, so a literal that its steps hide is blotted out of that source too. */
function withHiddenLiterals(steps: readonly Step[]): Step[] {
  const blotted = new Map<StepSource, StepSource>();
  for (const { source, span, expression } of steps) {
    if (!source || expression !== HIDDEN_TEXT) continue;
    const { text } = blotted.get(source) ?? source;
    blotted.set(source, {
      ...source,
      text: spliceText(text, span, text.slice(span.start, span.end).replace(/\S/g, "•")),
    });
  }
  return steps.map((step) => (step.source ? { ...step, source: blotted.get(step.source) ?? step.source } : step));
}

function nameOf(failure: ChartFailure): string | undefined {
  return failure.type === "template" ? failure.name : failure.type === "output" ? failure.document.name : undefined;
}

function errorOf(rendering: Rendering, failure: ChartFailure, name: string): TraceError {
  if (failure.type === "template") {
    const source = stepSourceOf(rendering, failure.file, name);
    return source ? { ...failure.error, source, repairs: [] } : failure.error;
  }
  if (failure.type !== "output")
    return { stage: "parse", message: foreign(failure.problem), span: { start: 0, end: 0 } };
  const { document, error } = failure;
  const [piece] = document.text.slice(error.span);
  const written = piece && writtenOfPiece(rendering, piece);
  const file = written?.at && written.document.file;
  const source = file && file.path !== document.file.path ? { label: file.path, text: file.text, file } : undefined;
  const message = `YAML parse error on ${foreign(document.name)}: ${error.message}`;
  return { stage: "exec", message, span: written?.at ?? { start: 0, end: 0 }, ...(source && { source }) };
}
