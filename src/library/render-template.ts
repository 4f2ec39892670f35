import { renderWithSprig } from "../languages/gotemplate/index.ts";
import { renderJsonPath } from "../languages/jsonpath/index.ts";
import { withIntegers } from "../model/data.ts";
import type { Json } from "../model/json.ts";
import { unmarked } from "../model/marks.ts";
import type { Step, Trace } from "../model/trace.ts";
import { maskedText, textOf } from "../model/value.ts";
import type { ReportError, ReportStep } from "../reports/schema.ts";

export interface RenderRequest {
  language: "gotemplate" | "jsonpath";
  template: string;
  /** JSON. To a Go template every number is a float64; to JSONPath a whole number is an int64. */
  data: unknown;
  /** Go's template options, such as `missingkey=error`. */
  options?: readonly string[];
  /** The template's name in Go's error messages. */
  name?: string;
}

export interface RenderResult {
  steps: ReportStep[];
  /** Absent when the template fails, or when its result depends on the clock, chance or the network. */
  output?: string;
  error?: ReportError;
}

/** Evaluates one template, and records each step. The data is the caller's own, so nothing is hidden. */
export function renderTemplate(request: RenderRequest): RenderResult {
  const { steps, output, error } = trace(request);
  const text = error ? undefined : textOf(output);
  return {
    steps: steps.map(plainStep),
    ...(text === undefined ? {} : { output: text }),
    ...(error ? { error: { stage: error.stage, message: unmarked(error.message), span: error.span } } : {}),
  };
}

function trace({ language, template, data, options, name }: RenderRequest): Trace {
  if (typeof template !== "string") throw new TypeError("renderTemplate: `template` must be a string");
  const json = JSON.parse(JSON.stringify(data === undefined ? {} : data)) as Json;
  if (language === "gotemplate") return renderWithSprig({ template, data: json, options, name });
  if (language === "jsonpath") return renderJsonPath(template, withIntegers(json), { record: true });
  throw new TypeError('renderTemplate: `language` must be "gotemplate" or "jsonpath"');
}

function plainStep({ span, expression, value, error }: Step): ReportStep {
  return {
    span,
    expression,
    ...(value ? { value: { state: value.state, text: maskedText(value) } } : {}),
    ...(error === undefined ? {} : { error: unmarked(error) }),
  };
}
