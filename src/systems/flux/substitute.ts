import { type EnvsubstTrace, renderEnvsubst, type Variables } from "../../languages/envsubst/index.ts";
import { parseYaml } from "../../languages/yaml/parse.ts";
import { holdsKeys } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject, typeNameOf } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { annotationValue, labelValue, type Resource } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { HELM_RELEASE } from "./kinds.ts";

export const SUBSTITUTE = "kustomize.toolkit.fluxcd.io/substitute";

/** One string that holds `${` or `$$`. */
export interface SubstitutedField {
  readonly field: FieldPath;
  readonly text: string;
  /** The text is the field's key, not its value. */
  readonly isKey: boolean;
  readonly trace: EnvsubstTrace;
  /** How the result goes wrong when YAML reads it again: "breaks the YAML". */
  readonly spoiled: string | undefined;
}

export interface VariableUse {
  /** Under its final name, with its body as it was built. */
  readonly object: Resource;
  readonly site: SubstitutedField;
}

type Reread = { readonly value: Json } | { readonly problem: string };

export function isSecretField(object: Resource, field: FieldPath): boolean {
  return isKind(object, SECRET) && (field[0] === "data" || field[0] === "stringData");
}

export function isCommand(field: FieldPath): boolean {
  return field.includes("args") || field.includes("command");
}

export function optsOut(object: Resource): boolean {
  return labelValue(object, SUBSTITUTE) === "disabled" || annotationValue(object, SUBSTITUTE) === "disabled";
}

/**
 * The object after substitution. Flux works on the printed object as a whole; going string by string gives the same
 * result, and a field for each fault. What fails or is unknown stays as written, and so does a secret outside a
 * Secret's data, since names and other fields are shown freely.
 */
export function substitute(object: Resource, variables: Variables): { body: JsonObject; sites: SubstitutedField[] } {
  const sites: SubstitutedField[] = [];
  const visitText = (text: string, field: FieldPath, isKey: boolean): Json => {
    if (!text.includes("${") && !text.includes("$$")) return text;
    const secret = !isKey && isSecretField(object, field);
    const trace = renderEnvsubst(text, variables, { strict: true, secret });
    const output = textOf(trace.output);
    const reread = output === undefined || isKey ? undefined : rereadAs(text, output, variables);
    const spoiled = reread && spoilage(reread, object, field);
    sites.push({ field, text, isKey, trace, spoiled });
    if (!trace.output || spoiled) return text;
    if (output !== undefined && (trace.output.state === "known" || secret))
      return reread && "value" in reread ? reread.value : output;
    return trace.pieces
      .map(({ span, value }) =>
        value.state === "known" || (secret && value.state === "hidden") ? value.text : text.slice(span.start, span.end),
      )
      .join("");
  };
  const visit = (value: Json | undefined, field: FieldPath): Json => {
    if (typeof value === "string") return visitText(value, field, false);
    if (isList(value)) return value.map((item, index) => visit(item, [...field, index]));
    if (!isObject(value)) return value ?? null;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        String(visitText(key, [...field, key], true)),
        visit(item, [...field, key]),
      ]),
    );
  };
  const body = /\$[{$]/.test(JSON.stringify(object.body)) ? visit(object.body, []) : object.body;
  return { body: isObject(body) ? body : object.body, sites };
}

/** What makes kustomize's printer quote a string of one line. The author's own quotes are gone by then. */
const NEEDS_QUOTES = /^[\s#,[\]{}&*!|>'"%@`]|^[-?:](?:\s|$)|^(?:---|\.\.\.)|\s$|:(?:\s|$)|\s#/;

function rereadAs(written: string, output: string, variables: Variables): Reread {
  if (/[\n\t\r]/.test(written)) return { value: output };
  const quoted = (): string =>
    `'${textOf(renderEnvsubst(written.replaceAll("'", "''"), variables, { strict: false }).output)}'`;
  const parsed = parseYaml(`key: ${NEEDS_QUOTES.test(written) ? quoted() : output}`);
  if ("error" in parsed) return { problem: parsed.error.problem };
  return { value: (isObject(parsed.value) ? parsed.value.key : undefined) ?? null };
}

const STRING_FIELDS =
  /^metadata\.name$|(?:^|\.)metadata\.(?:labels|annotations)[.[]|ontainers\[\d+\]\.(?:env\[\d+\]\.value|(?:args|command)\[\d+\])$|^spec\.postBuild\.substitute\./;

/** Chart values have no schema that we can see. */
function mustBeString(object: Resource, field: FieldPath): boolean {
  if (holdsKeys(object) && (field[0] === "data" || field[0] === "stringData")) return true;
  return !(isKind(object, HELM_RELEASE) && field[1] === "values") && STRING_FIELDS.test(formatPath(field));
}

function spoilage(reread: Reread, object: Resource, field: FieldPath): string | undefined {
  if ("problem" in reread) return `breaks the YAML (${reread.problem})`;
  const { value } = reread;
  if (value === null || typeof value === "string" || !mustBeString(object, field)) return undefined;
  return `becomes a ${typeNameOf(value)}, where the API server demands a string`;
}
