import type { Span } from "../../../model/field-path.ts";
import type { Repair, TraceError } from "../../../model/trace.ts";
import { quoteGo } from "../go/quote.ts";
import type { GoTemplateOptions } from "../options.ts";
import type { Template } from "../syntax/parse.ts";

/** What we add to Go's own message. */
export interface Advice extends Pick<TraceError, "missing"> {
  /** Marked text. */
  readonly explanation: string;
  /** The likeliest first. */
  readonly repairs: readonly Repair[];
}

export function advise(explanation: string, ...repairs: readonly (Repair | undefined | false | "")[]): Advice {
  return { explanation, repairs: repairs.filter((each) => typeof each === "object") };
}

export function repair(title: string, { start, end }: Span, text: string): Repair {
  return { title, span: { start, end }, text };
}

export function insertion(title: string, at: number, text: string): Repair {
  return repair(title, { start: at, end: at }, text);
}

/** A repair repeats the template's text, so a secret template gets none. */
export function safeAdvice(advice: Advice, { secret }: GoTemplateOptions): Advice {
  return secret ? { ...advice, repairs: [] } : advice;
}

export function withAdvice(error: TraceError, advice: Advice, options: GoTemplateOptions): TraceError {
  return { ...error, ...safeAdvice(advice, options) };
}

/** An action that prints this text as it is. */
export function escapeGoAction(text: string, [left, right]: readonly [string, string] = ["{{", "}}"]): string {
  return left + (/[`\r]/.test(text) ? quoteGo(text) : `\`${text}\``) + right;
}

export function actionAround({ actions }: Template, { start }: Span): Span | undefined {
  return actions.find((action) => action.start <= start && start < action.end);
}

/** Passes the action on untouched, for another engine to run. One that opens a block takes the whole block along. */
export function passThrough(template: Template, inside: Span): Repair | undefined {
  const { source, dialect, actions } = template;
  const action = actionAround(template, inside);
  if (!action) return undefined;
  let depth = 0;
  for (const { start, end } of actions.slice(actions.indexOf(action))) {
    const [, word = ""] = /^-?\s*(\w*)/.exec(source.slice(start + dialect.left.length, end)) ?? [];
    if (word === "else" && depth === 0) return undefined;
    depth += ["if", "with", "range", "define", "block"].includes(word) ? 1 : word === "end" ? -1 : 0;
    if (depth > 0) continue;
    const escaped = escapeGoAction(source.slice(action.start, end), [dialect.left, dialect.right]);
    return repair("Escape the action, so that it is passed on as text", { start: action.start, end }, escaped);
  }
  return undefined;
}
