import { Unknown } from "../../../model/data.ts";
import { bare, entryOf, isSecret, secretIf } from "../go/marks.ts";
import { fitsInt64 } from "../go/numbers.ts";
import { quoteGo } from "../go/quote.ts";
import {
  ANY,
  ANY_MAP,
  Complex,
  factsOf,
  GoList,
  GoMap,
  GoStruct,
  type GoValue,
  Int,
  type Methods,
  type Plain,
  typeOf,
  zeroOf,
} from "../go/values.ts";
import { spend } from "../limits.ts";
import type { Command, Field, Literal, Lookup, Operand, Pipeline } from "../syntax/nodes.ts";
import { printNode } from "../syntax/position.ts";
import { callFunction } from "./call.ts";
import type { Call } from "./fault.ts";
import type { Slot, State } from "./state.ts";

/** The command that an operand heads, with what is piped into it. */
interface Head {
  readonly command: Command;
  readonly piped: Call["piped"];
}

/** Runs the commands, and declares or assigns the pipeline's variables. */
export function evaluatePipeline(state: State, dot: Slot, pipeline: Pipeline): GoValue {
  state.at = pipeline;
  let piped: Call["piped"];
  for (const command of pipeline.commands) {
    const value = evaluate(state, dot, command.operands[0], { command, piped });
    piped = { value: bare(value) === null ? undefined : value };
  }
  const value = piped?.value;
  for (const name of pipeline.variables) {
    if (pipeline.assigns) state.variable(name, pipeline).slot = { value: secretIf(state.veiled, value) };
    else state.variables.push({ name, slot: { value } });
  }
  return value;
}

/** Without `head`, the operand is an argument. */
export function evaluate(state: State, dot: Slot, operand: Operand, head?: Head): GoValue {
  spend();
  if (operand.type === "identifier") {
    state.at = operand;
    const definition = state.functions.get(operand.name);
    if (!definition) throw new Error("function names are checked before a run");
    const { operands, piped } = argumentsOf(head);
    return callFunction(state, dot, {
      name: operand.name,
      definition,
      node: head?.command ?? operand,
      operands,
      piped,
    });
  }
  if (operand.type !== "pipeline") state.at = operand;
  if (operand.type === "lookup" && operand.fields.length > 0) return evaluateLookup(state, dot, operand, head);
  const variable = operand.type === "lookup" ? state.variable(String(operand.base), operand).slot : undefined;
  if (hasArguments(head)) {
    const detail = `can't give argument to non-function ${state.quote(printNode(state.template.source, operand))}`;
    state.fail(detail, head.command, { kind: "not-a-function", command: head.command });
  }
  if (operand.type === "pipeline") return evaluatePipeline(state, dot, operand);
  const value = operand.type === "lookup" ? variable?.value : evaluateLiteral(state, dot, operand);
  if (head || operand.type === "lookup") state.recorder?.value(operand, value);
  return value;
}

function hasArguments(head: Head | undefined): head is Head {
  return head !== undefined && (head.command.operands.length > 1 || head.piped !== undefined);
}

function argumentsOf(head: Head | undefined): Pick<Call, "operands" | "piped"> {
  return { operands: head?.command.operands.slice(1) ?? [], piped: head?.piped };
}

function evaluateLiteral(state: State, dot: Slot, literal: Literal): GoValue {
  if (literal.type === "bool" || literal.type === "string") return literal.value;
  if (literal.type === "dot") return dot.value;
  if (literal.type !== "number")
    return state.fail("nil is not a command", literal, {
      kind: "other",
      explanation: "nil can only be a function's argument.",
    });
  const { natural, integer = 0n, float, imaginary } = literal.value;
  if (natural !== "int") return natural === "float" ? float : new Complex(float, imaginary);
  if (fitsInt64(integer)) return new Int(integer);
  const detail = `${state.quote(printNode(state.template.source, literal))} overflows int`;
  return state.fail(detail, literal, {
    kind: "other",
    explanation: "The number does not fit in 64 bits. Put it in quotes.",
  });
}

function evaluateLookup(state: State, dot: Slot, lookup: Lookup, head: Head | undefined): GoValue {
  const { base, fields } = lookup;
  let slot = dot;
  if (typeof base === "string") slot = state.variable(base, lookup).slot;
  else if (base) slot = { value: evaluate(state, dot, base) };
  let link = -1;
  for (const field of fields) {
    link++;
    const last = link === fields.length - 1 ? head : undefined;
    const receiver = bare(slot.value);
    const methods = methodsOf(receiver);
    const method = methods && Object.hasOwn(methods, field.name) ? methods[field.name] : undefined;
    if (method) {
      const call = { name: field.name, definition: method, node: lookup, ...argumentsOf(last) };
      slot = { value: callFunction(state, dot, call, isSecret(slot.value)) };
      continue;
    }
    const plain = state.isWatched || hasArguments(last) ? undefined : plainEntry(slot.value, field.name);
    if (plain) {
      slot = plain;
      continue;
    }
    const missBefore = state.lastMiss;
    const value = secretIf(isSecret(slot.value), evaluateField(state, slot, { lookup, link, field }, last));
    const note = state.lastMiss === missBefore ? undefined : "no such key";
    state.recorder?.value({ start: lookup.start, end: field.end }, value, note);
    const holder = receiver instanceof GoMap ? receiver : undefined;
    slot = { value, boxed: holder?.elementType === ANY, holder };
  }
  return slot.value;
}

/** Nearly every link finds its key in an ordinary map. Undefined for anything else. */
function plainEntry(holder: GoValue, key: string): Slot | undefined {
  if (!(holder instanceof GoMap) || holder.lost || holder.tainted || holder.type !== ANY_MAP) return undefined;
  const value = entryOf(holder, key);
  return value === undefined || value instanceof Unknown ? undefined : { value, boxed: true, holder };
}

function methodsOf(receiver: Plain | Unknown): Methods | undefined {
  if (receiver instanceof GoStruct) return receiver.behaviour.methods;
  return receiver instanceof GoMap || receiver instanceof GoList ? receiver.named?.methods : undefined;
}

function evaluateField(
  state: State,
  { value, boxed, holder }: Slot,
  { lookup, link, field }: { lookup: Lookup; link: number; field: Field },
  head: Head | undefined,
): GoValue {
  const { name } = field;
  const { missingKey } = state.options;
  const receiver = bare(value);
  const span = { start: lookup.start, end: field.end };
  state.reader = lookup;
  const fail = (detail: string): never =>
    state.fail(detail, span, { kind: "no-field", lookup, link, receiver, given: value, holder });
  if (factsOf(receiver).isString) fail(`can't evaluate field ${state.quote(name)} in type ${boxed ? ANY : "string"}`);
  if (receiver instanceof Unknown) return state.read(receiver, name);
  const refuseArguments = (problem: string): void => {
    if (hasArguments(head))
      state.fail(`${state.quote(name)} ${problem}`, head.command, { kind: "not-a-function", command: head.command });
  };
  if (receiver instanceof GoMap) {
    refuseArguments("is not a method but has arguments");
    const entry = state.read(receiver, name, isSecret(value));
    if (entry !== undefined) return entry;
    const miss = { map: receiver, key: name, secret: isSecret(value), span, lookup, link };
    state.lastMiss = miss;
    if (missingKey === "error")
      state.fail(`map has no entry for key ${state.quote(quoteGo(name))}`, span, { kind: "missing-key", miss });
    return missingKey === "zero" ? zeroOf(receiver.elementType) : undefined;
  }

  if (receiver === undefined)
    return missingKey === "error" ? fail(`nil data; no entry for key ${state.quote(quoteGo(name))}`) : undefined;
  const type = boxed || receiver === null ? ANY : typeOf(receiver);
  if (receiver === null || (receiver instanceof GoStruct && receiver.fields.nil))
    fail(`nil pointer evaluating ${type}.${state.quote(name)}`);
  const member = receiver instanceof GoStruct ? state.read(receiver.fields, name, isSecret(value)) : undefined;
  if (member === undefined) fail(`can't evaluate field ${state.quote(name)} in type ${type}`);
  if (!(member instanceof Unknown)) refuseArguments("has arguments but cannot be invoked as function");
  return member;
}
