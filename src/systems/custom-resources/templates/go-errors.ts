// Reads Go's template errors out of a controller's message, and finds the place in a text that they speak of.
import {
  type FunctionSet,
  functionSet,
  renderGoTemplate,
  unknownFunction,
} from "../../../languages/gotemplate/index.ts";
import { Unknown } from "../../../model/data.ts";
import { type Span, spanOfMatch } from "../../../model/field-path.ts";
import { unmarked } from "../../../model/marks.ts";
import { type Action, actionsIn } from "../../kit/templating/actions.ts";

export interface GoError {
  /** From `template:` on. Raw foreign text. */
  readonly message: string;
  readonly name: string;
  readonly line: number;
  /** In bytes, from 0. An error of parsing has no column and no expression. */
  readonly column: number | undefined;
  readonly expression: string | undefined;
  readonly detail: string;
}

export interface Match {
  readonly span: Span;
  /** The error's line and column lead there too. A controller that adds to a text, or joins several, shifts them. */
  readonly isExact: boolean;
}

const GO_ERROR =
  /template: ([^\s:"]{0,200}(?: [^\s:"]{1,50}){0,3}):(\d+)(?::(\d+))?: (?:executing \\*"[^"\n]*" at <(.{1,500}?)>: )?/g;
const LONGEST_DETAIL = 300;
const BUILT_IN = functionSet({ sprig: false });
const NOT_RUN = unknownFunction("only its controller can compute it");

/** Innermost first, since the error of an `include` or a `tpl` quotes the one that caused it. */
export function goErrorsIn(text: string): GoError[] {
  const errors = [...text.matchAll(GO_ERROR)].map((match): GoError => {
    const [head, name = "", line, column, expression] = match;
    const start = match.index + head.length;
    const [rest = ""] = text.slice(start, start + LONGEST_DETAIL).split("\n", 1);
    // A message that was put into another with %q has its quotes escaped.
    const plain = (part: string): string =>
      /\\"/.test(head) || /^function \\"/.test(rest) ? part.replace(/\\+"/g, '"') : part;
    return {
      message: plain(head + rest),
      name,
      line: Number(line),
      column: column === undefined ? undefined : Number(column),
      expression: expression && plain(expression),
      detail: plain(rest),
    };
  });
  return errors.reverse();
}

/** Go's own functions, and any other with an unknown result, but for the one that the error says is not there. */
export function functionsDespite({ detail }: GoError): FunctionSet {
  const lacking = /^function "(\w+)" not defined/.exec(detail)?.[1];
  return {
    get: (name) => BUILT_IN.get(name) ?? (name === lacking ? undefined : NOT_RUN),
    names: () => BUILT_IN.names(),
  };
}

export function locateError(error: GoError, text: string): Match | undefined {
  return error.expression === undefined ? locateSyntax(error, text) : locateExpression(error, error.expression, text);
}

/** The text must fail to parse in the same words. */
function locateSyntax(error: GoError, text: string): Match | undefined {
  const own = renderGoTemplate(text, new Unknown(""), { functions: functionsDespite(error) }).error;
  const [, line, detail] =
    /^template: :(\d+): (.*?)(?: started at .*)?$/s.exec(own?.stage === "parse" ? unmarked(own.message) : "") ?? [];
  if (!own || !detail || !error.detail.startsWith(detail)) return undefined;
  const isExact = Number(line) === error.line;
  return isExact || detail.startsWith("function") ? { span: own.span, isExact } : undefined;
}

function locateExpression({ line, column }: GoError, expression: string, text: string): Match | undefined {
  // Go prints a node with its spacing made regular, and before 1.13 cut it after 20 characters.
  const tokens = expression.replace(/(?<=.{20})\.\.\.$/, "").match(/[\w$.]+|\S/g) ?? [];
  const isCut = tokens.join("").length < expression.replace(/\s/g, "").length;
  const body = tokens
    .map((token) => token.replace(/[^\w]/g, "\\$&"))
    .join(expression.startsWith("{{") ? "[\\s-]*" : "\\s*");
  const pattern = new RegExp(`(?<![\\w$.])${body}${isCut ? "" : "(?![\\w.])"}`, "g");
  const spansIn = ({ span, text: action }: Action): Span[] =>
    [...action.matchAll(pattern)]
      .map(spanOfMatch)
      .map(({ start, end }) => ({ start: span.start + start, end: span.start + end }));
  const spans = actionsIn(text).flatMap(spansIn);
  const offset = offsetOf(text, line, column ?? 0);
  const exact = spans.find(({ start, end }) => start <= offset && offset < end);
  if (exact) return { span: exact, isExact: true };
  // A bare dot or a short variable stands in too many templates to prove anything.
  return spans[0] && expression.length > 3 ? { span: spans[0], isExact: false } : undefined;
}

function offsetOf(text: string, line: number, column: number): number {
  const lines = text.split("\n");
  const before = Buffer.from(lines[line - 1] ?? "")
    .subarray(0, column)
    .toString();
  return line > lines.length
    ? -1
    : lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, before.length);
}
