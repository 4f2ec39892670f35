import type { Span } from "../../model/field-path.ts";
import { foreign } from "../../model/marks.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { Repair, TraceError } from "../../model/trace.ts";
import type { ParseFailure, Substitution } from "./parse.ts";

function escapeRepair(span: Span): Repair {
  const at = { start: span.start, end: span.start };
  return { title: "Write $${…}, which passes through as ${…}", span: at, text: "$" };
}

export function syntaxError(text: string, { message, span, limit }: ParseFailure): TraceError {
  const error = { stage: "parse", message, span } as const;
  if (limit) return { ...error, limit };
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

export function unsetError({ name, nameSpan, span }: Substitution, outermost: Span, names: string[]): TraceError {
  const meant = didYouMean(name, names);
  const rename = meant === undefined ? [] : [{ title: `Use the variable ${meant}`, span: nameSpan, text: meant }];
  return {
    stage: "exec",
    message: `variable not set (strict mode): "${name}"`,
    span,
    explanation: `the variable ${name} is not set and has no default`,
    repairs: [...rename, escapeRepair(outermost)],
    missing: { path: [], name, available: names },
  };
}
