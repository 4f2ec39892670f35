import type { Data } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import { lineAt } from "../../model/lines.ts";
import { foreign } from "../../model/marks.ts";
import type { TraceError } from "../../model/trace.ts";
import { withAdvice } from "./advice/advice.ts";
import { adviseOnSyntax } from "./advice/syntax.ts";
import { adviseOnFunction } from "./advice/undefined-function.ts";
import { quoteGo } from "./go/quote.ts";
import { LimitError } from "./limits.ts";
import { dialectOf, functionsOf, type GoTemplateOptions } from "./options.ts";
import { spanOf } from "./syntax/nodes.ts";
import { isBlank, parse, type Template } from "./syntax/parse.ts";
import type { SyntaxFault } from "./syntax/tokens.ts";

const MOST_CACHED_CHARACTERS = 8_000_000;
/** What an entry costs beyond its text. */
const ENTRY_SIZE = 500;

const cache: Map<string, { readonly settings: string; readonly template: Template }> = new Map();
let cachedCharacters = 0;

function parseOnce(text: string, options: GoTemplateOptions): Template {
  const settings = `${options.secret ?? false} ${options.delimiters?.join(" ") ?? ""}`;
  const cached = cache.get(text);
  if (cached?.settings === settings) return cached.template;
  const template = parse(text, dialectOf(options));
  cachedCharacters += text.length + ENTRY_SIZE;
  if (cachedCharacters > MOST_CACHED_CHARACTERS) {
    cache.clear();
    cachedCharacters = 0;
  }
  cache.set(text, { settings, template });
  return template;
}

/** The parsed template, and the error that Go's `Parse` would give with these options. `data` only sharpens the advice. */
export function compile(
  text: string,
  options: GoTemplateOptions,
  data?: Data,
): { template: Template; error?: TraceError } {
  const template = parseOnce(text, options);
  const { fault, dialect, definitions, body } = template;
  const { name = "" } = options;
  const functions = functionsOf(options);
  const failure = (detail: string, span: Span, reportedAt: number): TraceError => ({
    stage: "parse",
    message: `template: ${name && foreign(name)}:${lineAt(text, reportedAt)}: ${detail}`,
    span: spanOf(span),
  });
  const stranger = template.functions.find((identifier) => !functions.get(identifier.name));
  if (stranger) {
    const error = failure(`function ${dialect.quote(quoteGo(stranger.name))} not defined`, stranger, stranger.start);
    return { template, error: withAdvice(error, adviseOnFunction(template, stranger, functions, data), options) };
  }
  if (fault instanceof LimitError) return { template, error: limitError("parse", fault, { start: 0, end: 0 }, name) };
  if (fault) {
    const error = failure(fault.detail + whereActionBegan(text, fault, name), fault.span, fault.reportedAt);
    return { template, error: withAdvice(error, adviseOnSyntax(template, fault, data), options) };
  }
  const namesake = definitions.get(name);
  if (!namesake?.[0] || isBlank(text, namesake) || isBlank(text, body)) return { template };
  const detail = `template: multiple definition of template ${dialect.quote(quoteGo(name))}`;
  const explanation = "A definition has the name of the template itself. Rename it.";
  return { template, error: { ...failure(detail, namesake[0], text.length), explanation } };
}

function whereActionBegan(text: string, { actionStart, reportedAt, detail }: SyntaxFault, name: string): string {
  if (actionStart === undefined || lineAt(text, actionStart) === lineAt(text, reportedAt)) return "";
  return `${detail.endsWith(" action") ? "" : " in action"} started at ${foreign(name)}:${lineAt(text, actionStart)}`;
}

export function limitError(
  stage: TraceError["stage"],
  { message: limit }: LimitError,
  span: Span,
  name: string,
): TraceError {
  return {
    stage,
    message: `template: ${name && `${foreign(name)}: `}stopped at the limit of ${limit}`,
    span: spanOf(span),
    explanation: `The template was not followed past the limit of ${limit}. Look for a loop, a repeat count or a definition that calls itself without end.`,
    limit,
  };
}
