import { escapeKey } from "../../languages/jsonpath/index.ts";
import { foreign } from "../../model/marks.ts";
import type { Repair, TraceError } from "../../model/trace.ts";
import { listed } from "../../model/wording.ts";
import type { KeyAdvice } from "../system.ts";
import { type Inputs, inputAt, keyAt } from "./inputs.ts";

export interface Advice {
  readonly explanation?: string | undefined;
  readonly repairs?: readonly Repair[] | undefined;
}

/** An expression that is meant as one, or else a brace that opens one by accident. */
const BRACES = /\$\( *"[^"\n]*" *\)|\{ *(?:"[^"\n]*" *|(?:range +)?[.@][^{}\n]*|end *)\}|(\{\{?)/g;
const GO_TAG = /\{\{-? *(\.[^{}\s]+) *-?\}\}/g;
const LITERAL_BRACE = '{"{"}';

function literalBraces(text: string): number[] {
  return [...text.matchAll(BRACES)].flatMap(({ 1: braces = "", index }) =>
    [...braces].map((_, offset) => index + offset),
  );
}

/** One edit that makes all the accidental braces of a text literal. */
export function escapeBraces(text: string): Repair[] {
  const places = literalBraces(text);
  const [start] = places;
  if (start === undefined) return [];
  const pieces = places.map((place, index) => LITERAL_BRACE + text.slice(place + 1, places[index + 1] ?? place + 1));
  const span = { start, end: (places.at(-1) ?? start) + 1 };
  return [{ title: `Write each literal { as ${LITERAL_BRACE}`, span, text: pieces.join("") }];
}

/** Says in secretgen's terms what the JSONPath engine can say only in its own. */
export function advise(
  text: string,
  error: TraceError,
  inputs: Inputs,
  later: readonly string[],
  explainKey: (path: TraceError["missing"] & {}) => KeyAdvice | undefined,
): Advice | undefined {
  const { missing, span } = error;
  const tags = [...text.matchAll(GO_TAG)];
  if (tags.length > 0 && tags.every((tag) => inputAt(inputs, [tag[1]?.split(".")[1] ?? ""]))) {
    const repair = { title: "Write $( ) in place of {{ }}", span: { start: 0, end: text.length } };
    return {
      explanation: "a SecretTemplate is no Go template: its expressions are written $(.input.data.key)",
      repairs: [{ ...repair, text: text.replace(GO_TAG, "$$($1)") }],
    };
  }
  const opening = Math.max(text.lastIndexOf("{", span.start), text.lastIndexOf("$(", span.start));
  if (literalBraces(text).includes(opening)) {
    const explanation = `every { starts a JSONPath expression here, so a literal one must be written ${LITERAL_BRACE}`;
    return { explanation, repairs: escapeBraces(text) };
  }
  if (!missing) {
    const forShell = error.message.includes("unrecognized identifier") && !error.repairs && text[opening] === "$";
    if (!forShell) return undefined;
    return {
      explanation: 'every $( ) is a JSONPath expression, which starts with a dot; a literal $( is written ${"("}',
      repairs: [{ title: "Keep the $( ) as text", span: { start: opening + 1, end: opening + 2 }, text: '{"("}' }],
    };
  }
  const name = foreign(missing.name);
  const use = (meant: string): Repair[] => {
    const start = span.start + (text[span.start] === "[" ? 2 : 1);
    const nameSpan = { start, end: span.end - (text[span.start] === "[" ? 2 : 0) };
    return [{ title: `Use ${meant}`, span: nameSpan, text: escapeKey(meant) }];
  };
  if (missing.path.length === 0) {
    if (later.includes(missing.name))
      return { explanation: `a name can use only earlier inputs, and ${name} is not before it` };
    const byObject = inputs.list.find((input) => input.nameText === missing.name);
    if (byObject)
      return {
        explanation: `a path starts with the input's name, ${byObject.name}, not with its ref.name`,
        repairs: use(byObject.name),
      };
    return {
      explanation: `no input is named ${name}; ${missing.available.length > 0 ? `the inputs are ${listed(missing.available)}` : "there are none"}`,
    };
  }
  const { holder } = inputAt(inputs, missing.path) ?? {};
  if (holder && missing.path.length === 1 && missing.name === "stringData")
    return { explanation: "the API server keeps a Secret's stringData under data, in base64", repairs: use("data") };
  if (holder && missing.path.length === 1 && missing.name === "data")
    return { explanation: `${holder.target.kind} ${holder.target.name} has no keys at all` };
  const advice =
    keyAt(inputs, [...missing.path, missing.name]) && !isDottedKey(error) ? explainKey(missing) : undefined;
  return advice && { explanation: advice.explanation, repairs: advice.meant ? use(advice.meant) : error.repairs };
}

/** The key is there, and only its dots were not escaped. */
export function isDottedKey({ repairs, span }: TraceError): boolean {
  return repairs?.some((repair) => repair.span.end > span.end) ?? false;
}
