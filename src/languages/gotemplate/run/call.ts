import { Unknown } from "../../../model/data.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { AND, CALL, OR } from "../functions/builtins.ts";
import { goTypeOf, type Parameter } from "../functions/define.ts";
import { FunctionError, orElse, WrongType } from "../go/failure.ts";
import { bare, forget, isSecret, isSecretAnswer, observe, reveal, secretIf, truthOf } from "../go/marks.ts";
import { fitsInt64 } from "../go/numbers.ts";
import { withSources } from "../go/traced.ts";
import { ANY, factsOf, GoList, GoMap, type GoValue, Int, type Plain, typeOf, zeroOf } from "../go/values.ts";
import { spendOnText } from "../limits.ts";
import type { Literal, Operand } from "../syntax/nodes.ts";
import { printNode } from "../syntax/position.ts";
import { evaluate } from "./evaluate.ts";
import type { Call } from "./fault.ts";
import type { Slot, State } from "./state.ts";
import { forgetEffects } from "./undecided.ts";

const LITERAL_NAMES: Partial<Record<Parameter, string>> = {
  string: "string",
  text: "string",
  bool: "bool",
  int: "integer",
  uint32: "unsigned integer",
  float64: "float",
};

/** `secretReceiver` is for a method of a secret value. */
export function callFunction(state: State, dot: Slot, call: Call, secretReceiver = false): GoValue {
  const { definition, operands, piped } = call;
  checkCount(state, call);
  let result: GoValue;
  if (definition === AND || definition === OR) result = shortCircuit(state, dot, call);
  else {
    const parameterAt = (index: number): Parameter => definition.parameters[index] ?? definition.rest ?? "any";
    const values = operands.map((operand, index) => argument(state, dot, call, parameterAt(index), operand));
    if (piped) values.push(checkType(state, call, parameterAt(values.length), piped.value, undefined));
    result = invoke(state, call, values, secretReceiver);
  }
  state.recorder?.value(call.node, result);
  return result;
}

function checkCount(state: State, call: Call): void {
  const { name, definition, operands, piped, node } = call;
  const wanted = definition.parameters.length;
  const given = operands.length + (piped ? 1 : 0);
  if (definition.rest ? given >= wanted : given === wanted) return;
  const counts = definition.rest ? `at least ${wanted} got ${operands.length}` : `${wanted} got ${given}`;
  state.fail(`wrong number of args for ${name}: want ${counts}`, node, { kind: "argument-count", call });
}

function shortCircuit(state: State, dot: Slot, call: Call): GoValue {
  const { operands, piped, definition } = call;
  let value: GoValue;
  let secret = false;
  for (const [index, operand] of operands.entries()) {
    value = argument(state, dot, call, "item", operand);
    secret ||= isSecretAnswer(value);
    if (index === operands.length - 1 && !piped) break;
    const truth = truthOf(value);
    if (truth instanceof Unknown) {
      forgetEffects(state, dot, operands.slice(index + 1), truth);
      return new Unknown(truth.reason, secret || truth.secret);
    }
    if (truth === (definition === OR)) return secretIf(secret, value);
  }
  return secretIf(secret, piped ? piped.value : value);
}

function argument(state: State, dot: Slot, call: Call, parameter: Parameter, operand: Operand): GoValue {
  state.at = operand;
  const type = goTypeOf(parameter);
  if (operand.type === "nil" && type === ANY) return undefined;
  const isConstant = operand.type === "bool" || operand.type === "number" || operand.type === "string";
  if (operand.type !== "nil" && (!isConstant || type === ANY))
    return checkType(state, call, parameter, evaluate(state, dot, operand), operand);
  const converted = convertLiteral(operand, parameter);
  if (converted !== undefined) return converted;
  const written = state.quote(printNode(state.template.source, operand));
  const expected = LITERAL_NAMES[parameter];
  const problem = expected
    ? `expected ${expected}; found ${written}`
    : `can't handle ${written} for arg of type ${type}`;
  const value = operand.type === "number" ? operand.value.float : "value" in operand ? operand.value : null;
  const cause = { kind: "argument-type", call, parameter, value, given: value, operand } as const;
  return state.fail(operand.type === "nil" ? `cannot assign nil to ${type}` : problem, operand, cause);
}

function canBeNil(parameter: Parameter): boolean {
  return !LITERAL_NAMES[parameter] && parameter !== "time";
}

/** A constant takes the type of its parameter where it can. */
function convertLiteral(literal: Literal, parameter: Parameter): Plain {
  if (literal.type === "string" || literal.type === "bool")
    return literal.type === goTypeOf(parameter) ? literal.value : undefined;
  if (literal.type !== "number") return canBeNil(parameter) ? zeroOf(goTypeOf(parameter)) : undefined;
  const { integer, float, imaginary } = literal.value;
  if (parameter === "float64") return imaginary === 0 ? float : undefined;
  if (integer === undefined) return undefined;
  if (parameter === "uint32") return integer >= 0 ? new Int(BigInt.asUintN(32, integer), parameter) : undefined;
  return parameter === "int" && fitsInt64(integer) ? new Int(integer) : undefined;
}

function checkType(
  state: State,
  call: Call,
  parameter: Parameter,
  marked: GoValue,
  operand: Operand | undefined,
): GoValue {
  const type = goTypeOf(parameter);
  // Only the type counts here, so any string can stand for an unknown one.
  const value = factsOf(marked).isString ? "" : bare(marked);
  if (type === ANY || value instanceof Unknown || typeOf(value) === type) return marked;
  if ((value instanceof GoMap || value instanceof GoList) && value.type === type) return marked;
  if (value === undefined && canBeNil(parameter)) return zeroOf(type);
  const detail =
    value === undefined
      ? `invalid value; expected ${type}`
      : `wrong type for value; expected ${type}; got ${value === null ? ANY : typeOf(value)}`;
  const cause = { kind: "argument-type", call, parameter, value, given: marked, operand } as const;
  return state.fail(detail, operand ?? call.node, cause);
}

function invoke(state: State, call: Call, values: readonly GoValue[], secretReceiver: boolean): GoValue {
  const { name, definition, node } = call;
  state.reader = node;
  const run = (): GoValue => (definition === CALL ? callValue(state, call, values[0]) : definition.call(values, state));
  const outcome = observe(() => orElse<GoValue | FunctionError>(run, (error) => error));
  const secret = outcome.secret || secretReceiver;
  if (outcome.unknown) {
    if (definition.mutates) forget(values[0], outcome.unknown);
    return secretIf(secret || values.some(isSecret), outcome.unknown);
  }
  const { result } = outcome;
  if (result instanceof FunctionError) {
    const sawSecretSource = [...(outcome.sources ?? [])].some((source) => source.secret);
    const mark = secret || sawSecretSource || state.options.secret ? conceal : foreign;
    const problem = result instanceof WrongType ? result.message : mark(result.message);
    state.at = node;
    state.fail(`error calling ${name}: ${problem}`, node, { kind: "call", call, values, problem });
  }
  if (typeof result === "string") spendOnText(result.length);
  return secretIf(secret, outcome.sources ? withSources(result, [...outcome.sources], values) : result);
}

/** `call` needs a function as a value, and no controller's data holds one. */
function callValue(state: State, { operands: [operand] }: Call, marked: GoValue): GoValue {
  const value = bare(marked);
  if (value instanceof Unknown) return value;
  if (value === null || value === undefined) throw new WrongType("call of nil");
  const written = operand
    ? printNode(state.template.source, operand)
    : typeof value === "string"
      ? reveal(marked)
      : `<${typeOf(value)} Value>`;
  throw new FunctionError(`non-function ${written} of type ${typeOf(value)}`);
}
