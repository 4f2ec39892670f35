import { parseYaml, parseYamlStream, type YamlError } from "../../../languages/yaml/parse.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { formatPath, spliceText } from "../../../model/field-path.ts";
import { isObject, type Json, stringAt, stringMapAt } from "../../../model/json.ts";
import { lineAt } from "../../../model/lines.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";
import { UNKNOWN_TEXT } from "../../../model/value.ts";
import type { Fault, Rendered } from "../../world.ts";
import { actionsIn, proposeReplacing } from "./actions.ts";
import { outputText, spanThatWrote } from "./locate-output.ts";
import { forInputSets, isCertain } from "./rendered-text.ts";
import { type YamlRepair, yamlRepairs } from "./yaml-repairs.ts";

/** What a field's reader expects of its output. */
export interface YamlReader {
  /** "The Helm values block" */
  readonly subject: string;
  /** Several documents may follow each other. */
  readonly stream?: boolean;
  /** What is wrong with a document that parses, to follow the subject. */
  judge(document: Json): string | undefined;
}

export const HELM_VALUES: YamlReader = {
  subject: "The Helm values block",
  judge: (document) => (document === null || isObject(document) ? undefined : "is not a YAML map"),
};

export const KUBERNETES_OBJECTS: YamlReader = {
  subject: "The content",
  stream: true,
  judge(document): string | undefined {
    const kind = stringAt(document, "kind");
    if (!kind) return "holds a document that is no Kubernetes object";
    const values = kind === "Secret" && stringAt(document, "apiVersion") === "v1" ? stringMapAt(document, "data") : {};
    return Object.values(values).some((value) => decodeBase64(value) === undefined)
      ? "holds a Secret with a value under data that is not base64"
      : undefined;
  },
};

type OutputProblem = YamlError | string;

/** As long as ‹unknown›, so that offsets still fit. */
const STAND_IN = "x".repeat(UNKNOWN_TEXT.length);
const SHAPES_LINES = /^(?:if|range|with|template|block)\b|\b(?:n?indent|toYaml|toPrettyJson|copy|setField)\b/;

/** One fault for all the input sets whose output its reader cannot use. */
export function yamlOutputFault(
  { template, traces }: Pick<Rendered, "template" | "traces">,
  reader: YamlReader,
): Fault | undefined {
  // Outputs that differ only in their words parse alike, so a few parses serve thousands of input sets.
  const problemsByShape = new Map<string, OutputProblem | undefined>();
  const failing = traces.flatMap(({ output }, index) => {
    if (!output) return [];
    const text = outputText(output);
    const shape = traces.length > 1 ? text.replace(/(?<![\\\w])[a-zA-Z][\w./-]*(?![\w./:-])|\d{2,}/g, "a") : "";
    if (!problemsByShape.has(shape)) problemsByShape.set(shape, problemOf(text, reader));
    return problemsByShape.get(shape) === undefined ? [] : [index];
  });
  const inputSet = failing.find((index) => traces[index]?.output?.state !== "unknown") ?? failing[0];
  const output = inputSet === undefined ? undefined : traces[inputSet]?.output;
  const problem = output && problemOf(outputText(output), reader);
  if (inputSet === undefined || !output || problem === undefined) return undefined;

  const where = `${reader.subject} in ${formatPath(template.field)}`;
  const fault = {
    code: "template-output",
    resource: template.resource,
    field: template.field,
    subject: "yaml",
    stepper: { template, inputSet },
  } as const;
  if (typeof problem === "string") {
    if (output.state === "unknown") return undefined;
    return {
      ...fault,
      title: "the YAML has the wrong form",
      message: `${where} ${problem}${forInputSets(template, failing)}`,
    };
  }
  const complaint = spanThatWrote(template, inputSet, problem.span.start);
  const repair = yamlRepairs(template.text, complaint?.start ?? problem.span.start).find((candidate) =>
    isSound(runWith(candidate, template, inputSet), reader),
  );
  if (output.state === "unknown" && !repair?.closesQuote && gapsMayHoldLines(template.text, outputText(output)))
    return undefined;
  const span = repair?.span ?? complaint;
  const line = span ? `line ${lineAt(template.text, span.start)}` : `line ${problem.line} of the output`;
  const cause = repair ? `${line} ${repair.fault}` : `it breaks at ${line}`;
  return {
    ...fault,
    span,
    title: repair?.closesQuote ? "a quote is never closed" : "the output is not YAML",
    message: `${where} is not YAML${forInputSets(template, failing)}: ${cause}. Its reader says: ${problem.message}`,
    fixes: repair ? proposeReplacing(repair.title, template, repair.replacements) : [],
  };
}

function problemOf(output: string, reader: YamlReader): OutputProblem | undefined {
  const text = output.replaceAll(UNKNOWN_TEXT, STAND_IN);
  for (const document of reader.stream ? parseYamlStream(text) : [parseYaml(text)]) {
    if ("error" in document) return document.error.limit ? undefined : document.error;
    const problem = isCertain(output) ? reader.judge(document.value) : undefined;
    if (problem) return problem;
  }
  return undefined;
}

export function isSound({ output }: Trace, reader: YamlReader): boolean {
  return output !== undefined && problemOf(outputText(output), reader) === undefined;
}

function runWith({ replacements }: YamlRepair, template: TemplateField, inputSet: number): Trace {
  const text = replacements.reduceRight((edited, part) => spliceText(edited, part.span, part.text), template.text);
  return template.inputSets[inputSet]?.run(text, false) ?? { steps: [] };
}

/** A stand-in is fair only for a gap that is part of one value. */
function gapsMayHoldLines(template: string, output: string): boolean {
  const standsAlone = output.split("\n").some((line) => line.trimStart().startsWith(UNKNOWN_TEXT));
  return standsAlone || actionsIn(template).some(({ body }) => SHAPES_LINES.test(body));
}
