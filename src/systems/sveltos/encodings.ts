import { parseYaml } from "../../languages/yaml/parse.ts";
import { stringifyYaml } from "../../languages/yaml/stringify.ts";
import { type FieldPath, type Span, samePath } from "../../model/field-path.ts";
import { isList, isObject, type Json, parseJson } from "../../model/json.ts";
import { conceal } from "../../model/marks.ts";
import type { StepSource, Trace } from "../../model/trace.ts";
import { isSecret, mapValue, type Value } from "../../model/value.ts";
import { type Action, actionsIn } from "../kit/templating/actions.ts";
import { movedTo, over, type Pass, type Quirk, type QuirkTrace } from "./render-passes.ts";

/** Go marshals a struct's fields in this order, whatever order the object came in. */
const FIELD_ORDER = [
  "repositoryURL",
  "repositoryName",
  "chartName",
  "chartVersion",
  "releaseName",
  "releaseNamespace",
  "namespace",
  "name",
  "kind",
  "path",
  "targetNamespace",
  "values",
  "valuesFrom",
];
const SLOT = "\u0000slot";
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these in a string
const ESCAPE_OR_BREAK = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(["\\\u0000-\u001f])/g;
const SPOILS_JSON = /\b(?:quote|toJson|toPrettyJson|toYaml|n?indent|copy)\b/;
export const ENDS_IN_QUOTE = /\|\s*quote$/;

function marshal(value: Json): string {
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The JSON around one string of a list. Other fields lose their actions, so that each fault shows in its own field. */
function surroundings(container: Json, place: FieldPath): { before: string; after: string; declarations: string[] } {
  const declarations: string[] = [];
  let passed = false;
  const rank = (key: string): number => (FIELD_ORDER.includes(key) ? FIELD_ORDER.indexOf(key) : FIELD_ORDER.length);
  const visit = (value: Json | undefined, path: FieldPath): Json => {
    passed ||= samePath(path, place);
    if (samePath(path, place)) return SLOT;
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (isObject(value))
      return Object.fromEntries(
        Object.keys(value)
          .sort((a, b) => rank(a) - rank(b))
          .map((key) => [key, visit(value[key], [...path, key])]),
      );
    if (typeof value !== "string" || !value.includes("{{")) return value ?? null;
    if (!passed)
      declarations.push(
        ...actionsIn(value).flatMap(({ body, text }) => (/^\$\w+\s*:=[^"\n]*$/.test(body) ? [text] : [])),
      );
    return "…";
  };
  const [before = "", after = ""] = marshal(visit(container, [])).split(marshal(SLOT).slice(1, -1));
  return { before, after, declarations };
}

/** event-manager before v1.13.0: the template is the JSON encoding of the whole list, and the result is decoded. */
export function jsonEncoded(container: Json, place: FieldPath): (pass: Pass) => Pass {
  const { before, after, declarations } = surroundings(container, place);
  return (pass) => (text, record, secret) => {
    // Variables carry over from the fields before this one.
    const carried = declarations.filter((action) => text.includes(/\$\w+/.exec(action)?.[0] ?? "")).join("");
    const encoded = marshal(text).slice(1, -1);
    const source = { label: "the JSON that event-manager parses", text: carried + before + encoded + after, secret };
    const trace = runOver(source, carried.length + before.length, text, "json", pass(source.text, record, secret));
    if (!trace.output) return trace;
    const actions = actionsIn(text);
    if (trace.output.state === "unknown") {
      const quoting = actions.find(({ body }) => ENDS_IN_QUOTE.test(body));
      return quoting ? undecodable(trace, "json", "invalid character after object key:value pair", quoting) : trace;
    }
    const rendered = trace.output.text.slice(before.length, trace.output.text.length - after.length);
    const broken = [...rendered.matchAll(ESCAPE_OR_BREAK)].find((match) => match[1] !== undefined);
    if (!broken)
      return { steps: trace.steps, output: mapValue(trace.output, () => String(parseJson(`"${rendered}"`))) };
    const culprit = actions.find(({ body }) => SPOILS_JSON.test(body)) ?? actions[0];
    const message = jsonComplaint(`${rendered.slice(broken.index)}"`, trace.output);
    return undecodable(trace, "json", message, culprit, before.length + broken.index);
  };
}

function jsonComplaint(rest: string, output: Value): string {
  const quoted = (character: string): string => {
    const text = character === '"' ? character : JSON.stringify(character).slice(1, -1);
    return `invalid character '${isSecret(output) && character !== "\n" ? conceal(text) : text}'`;
  };
  if (rest.startsWith('"')) return `${quoted(rest.slice(1).trimStart().charAt(0))} after object key:value pair`;
  return rest.startsWith("\\")
    ? `${quoted(rest.charAt(1))} in string escape code`
    : `${quoted(rest.charAt(0))} in string literal`;
}

/** addon-controller v1.0.1 to v1.14.0: each field of a chart is encoded as YAML, rendered and decoded. */
export function yamlEncoded(pass: Pass): Pass {
  return (text, record, secret) => {
    const source = { label: "the YAML that addon-controller parses", text: stringifyYaml(text), secret };
    const trace = runOver(source, 0, text, "yaml", pass(source.text, record, secret));
    if (!trace.output || trace.output.state === "unknown") return trace;
    const parsed = parseYaml(trace.output.text);
    if ("value" in parsed && (typeof parsed.value !== "object" || parsed.value === null))
      return { steps: trace.steps, output: mapValue(trace.output, () => String(parsed.value ?? "")) };
    const actions = actionsIn(text);
    const culprit = actions.find(({ body }) => /indent\b/.test(body)) ?? actions[0];
    const problem = "error" in parsed ? parsed.error.message : "cannot unmarshal into Go value of type string";
    const offset = "error" in parsed ? parsed.error.span.start : 0;
    return undecodable(trace, "yaml", `failed to unmarshal instantiated field: ${problem}`, culprit, offset);
  };
}

/** Encoding keeps the order of the actions, so the nth in the source is the nth in the field. */
function runOver(source: StepSource, fieldStart: number, field: string, quirk: Quirk, trace: Trace): QuirkTrace {
  const steps = over(source, trace.steps);
  if (!trace.error) return { ...trace, steps };
  const opened = source.text.slice(fieldStart, trace.error.span.start + 2).split("{{").length - 1;
  const start = field.split("{{", Math.max(opened, 1)).join("{{").length;
  const span: Span = actionsIn(field).find((action) => action.span.end > start)?.span ?? {
    start: 0,
    end: field.length,
  };
  const error = movedTo(span, trace.error, quirk);
  if (trace.error.stage !== "parse" || steps.length === 0) return { steps, error };
  // Nothing ran, so the one step would show a lone backslash. This shows the action as the parser met it.
  const from = source.text.lastIndexOf("{{", trace.error.span.start);
  const to = source.text.indexOf("}}", trace.error.span.start);
  const encoded = { start: Math.max(from, 0), end: to < 0 ? source.text.length : to + 2 };
  const note = `the action in ${source.label}`;
  return {
    steps: [{ span: encoded, expression: source.text.slice(encoded.start, encoded.end), note, source }, ...steps],
    error,
  };
}

function undecodable(
  { steps, output }: Trace,
  quirk: Quirk,
  message: string,
  culprit: Action | undefined,
  offset = 0,
): QuirkTrace {
  const span = culprit?.span ?? { start: 0, end: 0 };
  const place =
    output && output.state !== "unknown"
      ? {
          span: { start: offset, end: offset + 1 },
          source: { label: "the rendered text, which is then decoded", text: output.text, secret: isSecret(output) },
        }
      : { span };
  const last = { ...place, expression: `decode the ${quirk.toUpperCase()}`, error: message };
  return {
    steps: steps.length > 0 ? [...steps, last] : [],
    error: movedTo(span, { stage: "exec", message, span }, quirk),
  };
}
