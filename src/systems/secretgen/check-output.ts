import { decodeBase64 } from "../../model/contents.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import type { StepperStart } from "../../model/finding.ts";
import type { Proposal } from "../../model/fix.ts";
import { at } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { Trace } from "../../model/trace.ts";
import type { Value } from "../../model/value.ts";
import { textOf } from "../../model/value.ts";
import { proposeSplice } from "../kit/fixes/proposals.ts";
import { isValidLabelValue } from "../kit/secrets/secret-rules.ts";
import type { Fault } from "../world.ts";
import { type Inputs, secretKeyAt } from "./inputs.ts";
import { escapeBraces } from "./repairs.ts";
import type { Entry } from "./template-block.ts";

/** A value that rendered without an error, with its recorded trace. */
export interface Output {
  readonly template: Resource;
  readonly entry: Entry;
  readonly text: string;
  /** The block's place, and the value's. */
  readonly block: FieldPath;
  readonly field: FieldPath;
  readonly inputs: Inputs;
  readonly trace: Trace;
  readonly stepper: StepperStart;
}

type OutputFault = Omit<Fault, "field" | "stepper">;

/** Text that shows that its reader wants base64: a kubeconfig's `…-data`, a key named for it, a pipe to `base64 -d`. */
const WANTS_BASE64 = /(?:-data|(?:ca|cert|key)Data|caBundle|\bauth)["']?\s*[:=]\s*["']?$|\bBasic $|!!binary $/;
const NAMES_BASE64 = /b(?:ase)?64/i;
const NO_BASE64 = /[^A-Za-z0-9+/=\r\n]/;

/** What is wrong with a value that the controller renders without complaint. */
export function outputFaultOf(output: Output): Fault | undefined {
  const { entry, field, stepper } = output;
  const encoding = entry.section === "data" ? notBase64 : staysBase64;
  const fault =
    dumpsInputs(output) ??
    unclosed(output) ??
    dollarBraces(output) ??
    badLabel(output) ??
    encoding(output) ??
    matchesNothing(output);
  return fault && { ...fault, field, stepper };
}

function dumpsInputs({ template, entry, field, text, trace }: Output): OutputFault | undefined {
  const step = trace.steps.find(({ expression }) => /^(?:\{ *\}|\$\( *\))$/.test(expression));
  if (!step || /[{(] *range /.test(text)) return undefined;
  return {
    code: "template-output",
    subject: "empty expression",
    span: step.span,
    blocks: entry.section !== "stringData",
    title: `${step.expression} prints every input`,
    message: `${step.expression} in ${entry.key} is an empty JSONPath expression, so every input lands there as JSON, Secrets included`,
    fixes: escapeBraces(text).map(({ title, ...edit }) => ({
      title,
      edits: [{ resource: template, op: "splice", path: field, ...edit }],
    })),
  };
}

function unclosed({ template, entry, field, text, inputs, trace }: Output): OutputFault | undefined {
  for (const step of trace.steps) {
    const match =
      step.wrote && textOf(step.wrote) === step.expression && /\$\(\.([\w-]+)[\w.\\-]*/.exec(step.expression);
    if (!match || !inputs.list.some(({ name }) => name === match[1])) continue;
    const start = step.span.start + match.index;
    const end = start + match[0].length;
    // A brace in the parenthesis's place is replaced by it.
    const closer = { start: end, end: text[end] === "}" ? end + 1 : end };
    return {
      code: "template-syntax",
      subject: "unclosed",
      span: { start, end },
      blocks: entry.section === "data",
      title: "a $( is never closed",
      message: `${match[0]} in ${entry.key} has no closing ), so it is taken as plain text and nothing is filled in`,
      fixes: [proposeSplice("Add the )", template, field, closer, ")")],
    };
  }
  return undefined;
}

/** `${.a}` is a literal $ and then the expression `{.a}`. */
function dollarBraces({ template, entry, field, text }: Output): OutputFault | undefined {
  const parts = [...text.matchAll(/\$\{( *\.[^{}]*)\}/g)].map(({ 0: whole, 1: path, index }) => ({
    span: { start: index, end: index + whole.length },
    text: `$(${path})`,
  }));
  const [first] = parts;
  if (!first) return undefined;
  const fails = entry.section === "data";
  return {
    code: "template-output",
    severity: fails ? "error" : "warning",
    subject: "dollar",
    span: first.span,
    title: "an expression has braces for parentheses",
    message: `${foreign(text.slice(first.span.start, first.span.end))} in ${entry.key} leaves its $ before the value${fails ? ', so the controller fails with "illegal base64 data"' : ""}: an expression is written $( )`,
    fixes: [
      {
        title: "Write $( )",
        edits: parts.map((part) => ({ resource: template, op: "splice", path: field, ...part })),
        uncovers: true,
      },
    ],
  };
}

function badLabel({ entry, trace }: Output): OutputFault | undefined {
  const value = textOf(trace.output);
  if (entry.section !== "labels" || value === undefined || isValidLabelValue(value)) return undefined;
  return {
    code: "template-output",
    subject: "label",
    title: `label ${entry.key} is not valid`,
    message: `The API server refuses the value of label ${entry.key}: it takes at most 63 letters, digits, -, _ and ., with a letter or digit at each end`,
  };
}

function secretReads({ inputs, trace }: Output): { source: string; span: Span }[] {
  return (trace.reads ?? []).flatMap(({ path, span }) => {
    const read = secretKeyAt(inputs, path);
    const source = read?.input.target ? labelOf(read.input.target) : `input ${read?.input.name}`;
    return read ? [{ source: `key ${read.key} of ${source}`, span }] : [];
  });
}

function moveTo({ template, entry, block, field }: Output, section: "data" | "stringData"): Proposal[] {
  const to = [...block, section, entry.key];
  if (at(template.body, ...to) !== undefined) return [];
  return [{ title: `Move ${entry.key} to ${section}`, edits: [{ resource: template, op: "move", path: field, to }] }];
}

const SEPARATE_KEY: Proposal = {
  title: "Write the value as a key of its own under data, and join the parts where they are read",
  status: "advice",
  caveat: "A SecretTemplate cannot decode a value into the middle of other text.",
};

function notBase64(output: Output): OutputFault | undefined {
  const { entry, trace } = output;
  const pieces = trace.steps.flatMap(({ wrote }) =>
    wrote && textOf(wrote)?.replace(/[\r\n]/g, "") !== "" ? [wrote] : [],
  );
  const fromSecret = secretReads(output).length > 0;
  const fixes = fromSecret ? [SEPARATE_KEY] : moveTo(output, "stringData");
  const fault = { code: "template-output", subject: "base64", fixes } as const;
  const rendered = textOf(trace.output);
  const decoded = rendered === undefined ? undefined : decodeBase64(rendered);
  const address = trace.reads?.some(({ path }) => path.at(-1) === "clusterIP");
  const isPlainPiece = (piece: Value): boolean => NO_BASE64.test(textOf(piece) ?? "");
  if (rendered === undefined ? address || pieces.some(isPlainPiece) : decoded === undefined) {
    const why = fromSecret ? "a Secret's value is joined with other text" : "this is plain text";
    return {
      ...fault,
      title: `${entry.key} is not base64`,
      message: `A value under data is decoded from base64 as a whole, but in ${entry.key} ${why}: the controller fails with "illegal base64 data"`,
    };
  }
  if (rendered === undefined && fromSecret && pieces.slice(0, -1).some((piece) => piece.state === "unknown")) {
    return {
      ...fault,
      severity: "warning",
      title: `${entry.key} joins base64 values`,
      message: `${entry.key} joins a Secret's base64 text with more text, which decodes only if the first part happens to need no padding`,
    };
  }
  // Random bytes in base64 mix their cases; a word or a number that merely fits the alphabet does not.
  const word = !fromSecret && /^[A-Z]?[a-z\d/]+$/.test(rendered ?? "");
  if (!word || !/[\p{Cc}\ufffd]/u.test(decoded?.replace(/\s/g, "") ?? "")) return undefined;
  return {
    ...fault,
    severity: "warning",
    title: `${entry.key} decodes to garbage`,
    message: `${entry.key} is plain text that happens to be valid base64, so under data it is decoded into unreadable bytes, with no error`,
  };
}

function staysBase64(output: Output): OutputFault | undefined {
  const { entry, text, trace } = output;
  if (NAMES_BASE64.test(entry.key) || /base64 +(?:-d|--decode)/.test(text)) return undefined;
  const before = ({ start }: Span): string => {
    const opening = Math.max(text.lastIndexOf("$(", start), text.lastIndexOf("{", start));
    return text.slice(Math.max(0, opening - 40), opening);
  };
  const read = secretReads(output).find(({ span }) => !WANTS_BASE64.test(before(span)));
  if (!read) return undefined;
  const whole = trace.steps.filter(({ wrote }) => wrote).length === 1;
  const fixes = entry.section !== "stringData" ? [] : whole ? moveTo(output, "data") : [SEPARATE_KEY];
  return {
    code: "template-output",
    severity: "warning",
    subject: "base64",
    span: read.span,
    title: `${entry.key} holds base64, not the value`,
    message: `${entry.key} gets the base64 text of ${read.source}: inputs are never decoded under ${entry.section}, and the controller reports success`,
    fixes,
  };
}

function matchesNothing({ entry, text, trace }: Output): OutputFault | undefined {
  const step = trace.steps.find(({ expression, value }) => expression.startsWith("[?(") && textOf(value) === "");
  if (!step || /[{(] *range /.test(text)) return undefined;
  return {
    code: "template-eval",
    severity: "warning",
    subject: "filter",
    span: step.span,
    title: "a filter matches nothing",
    message: `The filter ${foreign(step.expression)} in ${entry.key} matches nothing, so an empty string is written there, with no error`,
  };
}
