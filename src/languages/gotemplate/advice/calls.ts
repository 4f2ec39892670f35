import { Unknown } from "../../../model/data.ts";
import { unmarked } from "../../../model/marks.ts";
import type { Repair } from "../../../model/trace.ts";
import { counted } from "../../../model/wording.ts";
import type { Parameter } from "../functions/define.ts";
import { NIL_DEREFERENCE } from "../go/failure.ts";
import { bare } from "../go/marks.ts";
import { quoteGo } from "../go/quote.ts";
import { ANY_MAP, GoList, GoMap, GoStruct, integerOf, isNil, type Plain } from "../go/values.ts";
import type { Call, Cause } from "../run/fault.ts";
import type { State } from "../run/state.ts";
import type { Node, Operand } from "../syntax/nodes.ts";
import { type Advice, advise, insertion, repair } from "./advice.ts";
import { adviseOnMiss } from "./missing-key.ts";

const WANTED: Readonly<Record<Parameter, string>> = {
  string: "a string",
  text: "a string",
  bool: "true or false",
  int: "an int",
  uint32: "a whole number",
  float64: "a float",
  map: `a ${ANY_MAP}`,
  list: "a list",
  time: "a time",
  any: "a value",
  item: "a value",
};

export function describeType(value: Plain): string {
  if (isNil(value)) return "nothing";
  if (value instanceof GoList) return "a list";
  if (value instanceof GoMap) return value.type === ANY_MAP ? "a map" : `a ${value.type}`;
  if (value instanceof GoStruct) return `a ${value.type}`;
  if (typeof value === "bigint") return "an int64";
  if (typeof value === "object") return integerOf(value) === undefined ? "a complex number" : "an int";
  return typeof value === "number" ? "a float64" : `a ${typeof value}`;
}

function textOf({ template }: State, { start, end }: Node): string {
  return template.source.slice(start, end);
}

/** Adds the reason why a value was absent, where a lookup in the same action found no key. */
export function withLastMiss(state: State, explanation: string, ...repairs: readonly (Repair | false)[]): Advice {
  if (!state.lastMiss) return advise(explanation, ...repairs);
  const miss = adviseOnMiss(state, state.lastMiss);
  return { ...miss, ...advise(`${explanation} ${miss.explanation}`, ...miss.repairs, ...repairs) };
}

export function adviseOnCount(state: State, { name, definition, operands, piped, node }: Call): Advice {
  const wanted = `${definition.rest ? "at least " : ""}${counted(definition.parameters.length, "argument")}`;
  const given = operands.length + (piped ? 1 : 0);
  const root = bare(state.variables[0]?.slot.value);
  const isKey = root instanceof GoMap && root.listed(name) !== undefined;
  if (given === 0 && (isKey || state.template.source[node.end] === ".")) {
    const explanation = `Without a leading dot, ${state.quote(name)} is the function of that name, which takes ${wanted}.`;
    return advise(explanation, insertion("Add the leading dot", node.start, "."));
  }
  const counts = `${state.quote(name)} takes ${wanted} and gets ${given}${piped ? ", counting the value piped in" : ""}.`;
  return advise(node.type === "command" ? counts : `${counts} A call that is itself an argument needs parentheses.`);
}

/** Passes an argument, or the piped value, through one more function. */
function convert(state: State, call: Call, operand: Operand | undefined, through: string): Repair {
  const title = `Convert it with ${through.split(" | ")[0]}`;
  if (!operand) return insertion(title, call.node.start, `${through} | `);
  const text = textOf(state, operand);
  return repair(title, operand, through.includes("|") ? `(${text} | ${through})` : `(${through} ${text})`);
}

export function adviseOnType(
  state: State,
  { call, parameter, value, operand }: Extract<Cause, { kind: "argument-type" }>,
): Advice {
  const source = operand ? state.quote(textOf(state, operand)) : "the value piped in";
  const explanation = `${state.quote(call.name)} needs ${WANTED[parameter]} here, but ${source} is ${describeType(value)}.`;
  if (isNil(value)) return withLastMiss(state, explanation);
  if (parameter === "map" && value instanceof GoMap) {
    const copied = convert(state, call, operand, "toJson | fromJson");
    return advise(`${explanation} index reads a map of any type.`, asIndex(state, call), copied);
  }
  if (parameter === "string" && operand && (operand.type === "number" || operand.type === "bool"))
    return advise(explanation, repair("Put it in quotes", operand, quoteGo(textOf(state, operand))));
  const isCollection = value instanceof GoList || value instanceof GoMap;
  if (parameter === "string")
    return advise(explanation, convert(state, call, operand, isCollection ? "toJson" : "toString"));
  const isNumeric =
    typeof value === "number" || typeof value === "bigint" || (typeof value === "string" && /^\d+$/.test(value));
  return advise(explanation, parameter === "int" && isNumeric && convert(state, call, operand, "int"));
}

/** `get`, `hasKey` and `dig` written with `index`. */
function asIndex(state: State, { name, operands, piped, node }: Call): Repair | undefined {
  const texts = operands.map((operand) => textOf(state, operand));
  let text: string | undefined;
  if (name === "get") text = `index ${texts.join(" ")}`;
  if (name === "hasKey" && !piped) text = `ne (index ${texts.join(" ")}) ""`;
  if (name === "dig" && !piped)
    text = `index ${texts.at(-1)} ${texts.slice(0, -2).join(" ")} | default ${texts.at(-2)}`;
  return text === undefined ? undefined : repair(`Use index in place of ${name}`, node, text);
}

export function adviseOnFailedCall(state: State, { call, values, problem }: Extract<Cause, { kind: "call" }>): Advice {
  const name = state.quote(call.name);
  const said = unmarked(problem);
  const plains = values.map(bare).filter((value): value is Plain => !(value instanceof Unknown));
  if (call.name === "fail") return advise(`The template itself stops here, saying: ${problem}`);
  if (said.startsWith("incompatible types for comparison")) return adviseOnComparison(state, call, plains);
  if (said.startsWith("interface conversion") && said.includes("is map[string]string"))
    return advise(`${name} cannot look into a map[string]string. index reads a map of any type.`, asIndex(state, call));
  const aboutNil = said === NIL_DEREFERENCE || /\bnil\b|zero Value|invalid type for comparison/.test(said);
  if (aboutNil && (state.lastMiss || plains.some(isNil)))
    return withLastMiss(state, `${name} is given a value that is absent or null.`);
  if (/index out of (?:range|bounds)/.test(said))
    return advise(`${name} asks for a position past the end. Positions count from 0.`);
  return advise(`${name} fails on its input: ${problem}`);
}

function adviseOnComparison(state: State, call: Call, values: readonly Plain[]): Advice {
  const [first, second] = values;
  const explanation = `${state.quote(call.name)} compares only values of one type, and here has ${describeType(first)} and ${describeType(second)}.`;
  const float = values.findIndex((value) => typeof value === "number");
  if (float >= 0 && values.some((value) => integerOf(value) !== undefined)) {
    const literal = call.operands.find(
      (operand) => operand.type === "number" && /^-?\d+$/.test(textOf(state, operand)),
    );
    const fix = literal
      ? insertion("Write the number as a float", literal.end, ".0")
      : convert(state, call, call.operands[float], "int");
    return advise(`${explanation} Numbers that come from JSON or YAML are floats.`, fix);
  }
  const text = values.findIndex((value) => typeof value === "string");
  const other = call.operands[text === 0 ? 1 : 0];
  if (text < 0 || !["eq", "ne"].includes(call.name)) return advise(explanation);
  const isLiteral = other?.type === "number" || other?.type === "bool";
  return advise(
    explanation,
    isLiteral
      ? repair("Put it in quotes", other, quoteGo(textOf(state, other)))
      : convert(state, call, other, "toString"),
  );
}
