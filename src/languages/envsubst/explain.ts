import type { Span } from "../../model/field-path.ts";
import { conceal, foreign } from "../../model/marks.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { Repair, TraceError } from "../../model/trace.ts";
import type { ParseFailure, Substitution } from "./parse.ts";

function escapeRepair(span: Span): Repair {
  const at = { start: span.start, end: span.start };
  return { title: "Write $${…}, which passes through as ${…}", span: at, text: "$" };
}

export function syntaxError(text: string, { message, span, limit }: ParseFailure, secret: boolean): TraceError {
  const error = { stage: "parse", message, span } as const;
  if (limit) return { ...error, limit };
  if (secret) return { ...error, repairs: [escapeRepair(span)] };
  const tag = text.slice(span.start, span.end);
  if (/^\$\{\w+$/.test(tag)) {
    const close = { title: "Close the brace", span: { start: span.end, end: span.end }, text: "}" };
    return { ...error, explanation: `${foreign(tag)} is never closed`, repairs: [close, escapeRepair(span)] };
  }
  const explanation = /^\$\{\w+[-.][\w.-]*\}$/.test(tag)
    ? `${foreign(tag)} is no variable: a name holds only letters, digits and _, and a default is written :-`
    : `${foreign(tag)} is no substitution that Flux knows`;
  return { ...error, explanation, repairs: [escapeRepair(span)] };
}

/** In secret text, `${…}` may be a piece of a password, unless it is spelled as variables usually are. */
export function shownName(name: string, secret: boolean): string {
  return secret && !/^[A-Z][A-Z0-9_]{2,}$/.test(name) ? conceal(name) : name;
}

export function unsetError(
  { name, nameSpan, span }: Substitution,
  outermost: Span,
  names: string[],
  secret: boolean,
): TraceError {
  const meant = didYouMean(name, names);
  const rename = meant === undefined ? [] : [{ title: `Use the variable ${meant}`, span: nameSpan, text: meant }];
  return {
    stage: "exec",
    message: `variable not set (strict mode): "${shownName(name, secret)}"`,
    span,
    explanation: `the variable ${shownName(name, secret)} is not set and has no default`,
    repairs: [...rename, escapeRepair(outermost)],
    missing: { path: [], name, available: names },
  };
}
