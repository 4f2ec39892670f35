import { Unknown } from "../../../model/data.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { quoteGo } from "../go/quote.ts";
import { GoList, GoStruct, isNil } from "../go/values.ts";
import type { Cause, Fault } from "../run/fault.ts";
import type { State } from "../run/state.ts";
import type { Command } from "../syntax/nodes.ts";
import { type Advice, advise, insertion, passThrough, repair } from "./advice.ts";
import { adviseOnCount, adviseOnFailedCall, adviseOnType, describeType, withLastMiss } from "./calls.ts";
import { adviseOnMiss, forgivingLookup, textBefore } from "./missing-key.ts";
import { lookupText } from "./rewrite.ts";

export function adviseOnFault(state: State, { cause, span }: Fault): Advice {
  switch (cause.kind) {
    case "missing-key":
      return adviseOnMiss(state, cause.miss);
    case "no-field":
      return adviseOnField(state, cause);
    case "not-a-function":
      return adviseOnArguments(state, cause.command);
    case "argument-count":
      return adviseOnCount(state, cause.call);
    case "argument-type":
      return adviseOnType(state, cause);
    case "call":
      return adviseOnFailedCall(state, cause);
    case "not-a-range":
      return advise(
        `range needs a list, a map or, with at most one variable, an int. This is ${describeType(cause.value)}.`,
      );
    case "no-template": {
      const near = didYouMean(cause.name, state.definitionNames());
      const hint = near
        ? `Did you mean ${state.quote(quoteGo(near))}?`
        : "If the action is meant for another program, escape it.";
      return advise(
        `This text defines no template ${state.quote(quoteGo(cause.name))}. ${hint}`,
        !near && passThrough(state.template, span),
      );
    }
    case "other":
      return advise(cause.explanation);
  }
}

function adviseOnField(state: State, cause: Extract<Cause, { kind: "no-field" }>): Advice {
  const { lookup, link, receiver } = cause;
  const key = lookup.fields[link]?.name ?? "";
  const before = textBefore(state, lookup, link);
  const subject = before ? state.quote(before) : "The dot";
  if (receiver instanceof GoStruct && !receiver.fields.nil)
    return adviseOnMiss(state, { map: receiver.fields, key, secret: false, span: lookup, lookup, link }, "field");
  const lacks = `so it has no field ${state.quote(key)}.`;
  const isAbsent = !(receiver instanceof Unknown) && isNil(receiver);
  if (isAbsent || receiver instanceof GoStruct) {
    const forgiving =
      link > 0 && isAbsent && repair("Allow it to be absent", lookup, forgivingLookup(state, lookup, link - 1));
    return withLastMiss(state, `${subject} is absent or null, ${lacks}`, forgiving);
  }
  const explanation = `${subject} is ${receiver instanceof Unknown ? "a string" : describeType(receiver)}, ${lacks}`;
  if (before && (typeof receiver === "string" || receiver instanceof Unknown))
    return adviseOnString(state, cause, explanation);
  if (!before)
    return advise(
      `${explanation} Inside range or with, the dot is the current value. The whole input is $.`,
      insertion("Start from $", lookup.start, "$"),
    );
  return advise(
    receiver instanceof GoList ? `${explanation} Pick an item with index, or go through them with range.` : explanation,
  );
}

/** `.tls.crt` may mean one key with a dot in it, and `.db.password` a field of the JSON that a key holds. */
function adviseOnString(
  state: State,
  { lookup, link, receiver, holder }: Extract<Cause, { kind: "no-field" }>,
  explanation: string,
): Advice {
  const dotted = lookup.fields
    .slice(Math.max(0, link - 1))
    .map(({ name }) => name)
    .join(".");
  const byIndex = (): string => lookupText(state.template, lookup, textBefore(state, lookup, link - 1), [dotted]);
  const index = link > 0 && repair("Read it with index", lookup, byIndex());
  const indexHint = `A key with dots in it, such as ${state.quote(quoteGo(dotted))}, has to be read with index.`;
  if (holder?.listed(dotted) !== undefined) return advise(`${explanation} ${indexHint}`, index);
  const mayBeJson = typeof receiver !== "string" || receiver.trimStart().startsWith("{");
  if (!mayBeJson || !state.functions.get("fromJson")) return advise(explanation);
  const subject = { start: lookup.start, end: lookup.fields[link]?.start ?? lookup.end };
  const parse = repair("Parse it with fromJson first", subject, `(${textBefore(state, lookup, link)} | fromJson)`);
  const parseHint = `${explanation} If it holds JSON, parse it with fromJson first.`;
  if (!holder?.open) return advise(parseHint, parse);
  const isFileName = /\.(?:crt|key|pem|json|ya?ml|txt|conf|properties|p12|jks)$/.test(dotted);
  return advise(`${parseHint} ${indexHint}`, ...(isFileName ? [index, parse] : [parse, index]));
}

function adviseOnArguments(state: State, { operands: [head, next] }: Command): Advice {
  const explanation = `${state.quote(state.template.source.slice(head.start, head.end))} is a value, not a function, so`;
  if (!next) return advise(`${explanation} nothing can be piped into it.`);
  const pipe = next.type === "identifier" && insertion("Add the missing |", next.start, "| ");
  return advise(
    `${explanation} it takes no arguments. ${pipe ? "A | is missing after it." : "To join values, use print or printf."}`,
    pipe,
  );
}
