import { jsonError } from "../../../languages/formats/json.ts";
import type { ParseError } from "../../../languages/formats/syntax.ts";
import { formatPath, type Span, spanOfMatch, spliceText } from "../../../model/field-path.ts";
import { lineAt } from "../../../model/lines.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Repair, Trace } from "../../../model/trace.ts";
import { HIDDEN_TEXT, UNKNOWN_TEXT } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import { REGISTRY_KEYS } from "../secrets/secret-rules.ts";
import { actionsIn, proposeReplacing } from "./actions.ts";
import { outputText, spanThatWrote } from "./locate-output.ts";

/** A value inside quotes and outside them, and as long as ‹unknown›, so that offsets still fit. */
const STAND_IN = "1".repeat(UNKNOWN_TEXT.length);
const MOST_TRIED = 20;
const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const LOGIN = /(?<="auth": *)"?\{\{-? *(\.\w+) *-?\}\}:\{\{-? *(\.\w+) *-?\}\}"?/;

/** The API server refuses a Secret of a registry's type unless its key holds JSON. */
export function registryJsonFault(
  template: TemplateField,
  type: string | undefined,
  key: string | undefined,
): Fault | undefined {
  const [inputs] = template.inputSets;
  if (!inputs || key === undefined || REGISTRY_KEYS.get(type) !== key) return undefined;
  const { text } = template;
  const output = withStandIns(text, inputs.run(text, false));
  const error = output === undefined ? undefined : jsonError(output);
  if (!error) return undefined;
  const span = spanThatWrote(template, 0, error.span.start);
  const line = span ? `line ${lineAt(text, span.start)}` : `line ${error.line} of the output`;
  const mends = ({ span: part, text: replacement }: Repair): boolean => {
    const edited = spliceText(text, part, replacement);
    const result = withStandIns(edited, inputs.run(edited, false));
    return result !== undefined && !jsonError(result);
  };
  const repair = [...commaRepair(error, span), ...quoteRepairs(text)].find(mends);
  return {
    code: "template-output",
    resource: template.resource,
    field: template.field,
    span,
    subject: key,
    title: `${key} is not JSON`,
    message: `${formatPath(template.field)} does not render JSON: at ${line}, ${error.problem}. The API server refuses a Secret of type ${type} then`,
    fixes: repair ? proposeReplacing(repair.title, template, [repair]) : [],
    stepper: { template, inputSet: 0 },
  };
}

/** The output with stand-ins. Undefined where an unknown part may hold more than one value. */
function withStandIns(text: string, { output }: Trace): string | undefined {
  if (!output) return undefined;
  const written = outputText(output);
  if (output.state !== "unknown") return written;
  const hasBlocks = actionsIn(text).some(({ body }) => /^(?:if|range|with|template|block)\b/.test(body));
  const outsideStrings = written.replace(STRING, '""').split(UNKNOWN_TEXT).slice(0, -1);
  const areValues = outsideStrings.every((before) => /:\s*"?$/.test(before));
  // A hidden part stands in the output as a mask, which is no JSON.
  return hasBlocks || !areValues || written.includes(HIDDEN_TEXT)
    ? undefined
    : written.replaceAll(UNKNOWN_TEXT, STAND_IN);
}

function commaRepair({ replacement }: ParseError, span: Span | undefined): Repair[] {
  if (!span || replacement === undefined) return [];
  return replacement === ","
    ? [{ title: "Add the missing comma", span: { ...span, end: span.start }, text: "," }]
    : [{ title: "Remove the comma", span, text: "" }];
}

function quoteRepairs(text: string): Repair[] {
  const login = LOGIN.exec(text);
  const repairs: Repair[] = actionsIn(text)
    .slice(0, MOST_TRIED)
    .flatMap(({ span }) => [span.start, span.end])
    .map((start) => ({ title: "Add the missing quote", span: { start, end: start }, text: '"' }));
  if (!login) return repairs;
  const encoded = `"{{ printf "%s:%s" ${login[1]} ${login[2]} | b64enc }}"`;
  return [{ title: "Write auth as the base64 of user:password", span: spanOfMatch(login), text: encoded }, ...repairs];
}
