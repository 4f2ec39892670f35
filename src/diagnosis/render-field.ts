import { getOrAdd } from "../model/collections.ts";
import { decodeBase64, encodeBase64 } from "../model/contents.ts";
import { formatPath, type Span, spliceText } from "../model/field-path.ts";
import type { Edit, Proposal } from "../model/fix.ts";
import { objectLink, partLink } from "../model/graph.ts";
import { stringAt } from "../model/json.ts";
import { conceal, foreign } from "../model/marks.ts";
import type { Resource } from "../model/resource.ts";
import { cappedRunner, type TemplateField } from "../model/template-field.ts";
import type { TraceError } from "../model/trace.ts";
import { listed } from "../model/wording.ts";
import type { Fault, Rendered, TemplateDeclaration } from "../systems/world.ts";

const LONGEST_QUOTE = 80;

interface TemplateFailure {
  readonly error: TraceError;
  readonly inputSets: number[];
}

/** Runs a field with each input set, and makes one fault of each distinct failure. */
export function renderField({ onError, ...declared }: TemplateDeclaration, describer: Resource): Rendered {
  const template: TemplateField = { ...declared, resource: declared.resource ?? describer };
  const traces = template.inputSets.map(cappedRunner(template.text));
  const failures = new Map<string, TemplateFailure>();
  for (const [index, { error }] of traces.entries()) {
    if (!error) continue;
    const key = `${error.stage} ${error.span.start} ${error.span.end}`;
    getOrAdd(failures, key, () => ({ error, inputSets: [] })).inputSets.push(index);
  }
  const faults = [...failures.values()].flatMap((failure) => {
    const stepper = { template, inputSet: failure.inputSets[0] ?? 0 };
    const inputSet = template.inputSets[stepper.inputSet];
    const amendment = inputSet && onError?.(failure.error, inputSet, stepper);
    return amendment === false ? [] : [{ ...faultOf(template, failure), stepper, ...amendment }];
  });
  return { template, traces, faults };
}

function faultOf(template: TemplateField, { error, inputSets }: TemplateFailure): Fault {
  const { resource, field } = template;
  const expression = template.text.slice(error.span.start, error.span.end).split("\n", 1)[0] ?? "";
  const quoted = template.secret ? conceal(expression) : foreign(expression);
  const parses = error.stage === "exec";
  const labels = inputSets.map((index) => template.inputSets[index]?.label ?? "");
  const which =
    parses && template.inputSets.length > 1
      ? ` for ${labels.length} of ${template.inputSets.length} input sets (${listed(labels, 3)})`
      : "";
  const why = error.explanation
    ? `${error.explanation.replace(/(?<![.?])$/, ".")} The engine says: ${error.message}`
    : error.message;
  const shown = expression !== "" && expression.length <= LONGEST_QUOTE && !template.secret;
  return {
    code: parses ? "template-eval" : "template-syntax",
    resource,
    field,
    span: error.span,
    subject: template.secret ? error.stage : (error.missing?.name ?? expression.trim()),
    title: titleOf(error, template),
    message: `${formatPath(field)} ${parses ? "fails" : "does not parse"}${which}: ${why}`,
    chain: [
      objectLink(resource),
      partLink(resource, "field", formatPath(field), {
        field,
        status: "broken",
        detail: shown ? quoted : titleOf(error, template),
      }),
    ],
    fixes: repairProposals(template, error),
  };
}

function titleOf(error: TraceError, template: TemplateField): string {
  if (error.limit) return "a template runs away";
  if (error.stage === "parse") return "a template does not parse";
  return error.missing && !template.secret ? `a template finds no ${foreign(error.missing.name)}` : "a template fails";
}

/** The first error hides the later ones, so a repair may uncover more. */
function repairProposals(template: TemplateField, error: TraceError): Proposal[] {
  return (error.repairs ?? []).map(({ title, span, text }) => {
    const edit = templateEdit(template, span, text);
    return { title, edits: edit ? [edit] : [], uncovers: true };
  });
}

/** Undefined when the template's text cannot be traced back to its field. */
export function templateEdit(
  { resource, field: path, text, readOnly }: TemplateField,
  span: Span,
  replacement: string,
): Edit | undefined {
  const written = stringAt(resource.body, ...path);
  if (readOnly || written === undefined) return undefined;
  if (written === text) return { resource, op: "splice", path, span, text: replacement };
  if (decodeBase64(written) !== text) return undefined;
  return { resource, op: "set", path, value: encodeBase64(spliceText(text, span, replacement)) };
}
