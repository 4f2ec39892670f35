import type { ArithmeticExpression, CommandExpansionPart, ParameterExpansionPart, Word, WordPart } from "unbash";
import { isSecret, joinValues, known, mapValue, textOf, unknown, type Value } from "../../model/value.ts";
import { Glob } from "../glob.ts";
import type { Machine } from "./machine.ts";
import { escapePattern, glob, hasWildcard } from "./patterns.ts";

/** `plain` is taken as it is, `pattern` may match files, `loose` is also split at spaces, and `break` ends a field. */
interface Piece {
  readonly value: Value;
  readonly kind: "plain" | "pattern" | "loose" | "break";
}

const LONGEST_MATCHED = 1024;
const NOT_FOLLOWED = "an expansion that is not followed";

/** A word as one string: in an assignment, a redirection or `[[ ]]`. */
export function expandText(machine: Machine, word: Word): Value {
  return joinPieces(machine, piecesOf(machine, word));
}

/** The body of a here-document. */
export function expandParts(machine: Machine, parts: readonly WordPart[]): Value {
  return joinPieces(
    machine,
    parts.flatMap((part) => expandPart(machine, part, true)),
  );
}

/** A word as a pattern; undefined when it is not known. */
export function expandPattern(machine: Machine, word: Word): string | undefined {
  return patternOf(piecesOf(machine, word));
}

/** A word as arguments: split at spaces, and matched against files. */
export function expandFields(machine: Machine, word: Word): Value[] {
  const fields: Piece[][] = [[]];
  for (const piece of piecesOf(machine, word)) {
    if (piece.kind === "break") fields.push([]);
    else if (piece.kind !== "loose" || piece.value.state === "unknown") fields.at(-1)?.push(piece);
    else if (machine.state.variables.has("IFS"))
      fields.at(-1)?.push({ kind: "plain", value: unknown("IFS is changed", isSecret(piece.value)) });
    else {
      const texts = piece.value.text.split(/[ \t\n]+/);
      machine.spend(Math.floor(texts.length / 8));
      for (const [index, text] of texts.entries()) {
        if (index > 0) fields.push([]);
        if (text) fields.at(-1)?.push({ kind: "pattern", value: { state: piece.value.state, text } });
      }
    }
  }
  return fields.flatMap((pieces) => {
    if (pieces.length === 0) return [];
    const value = joinPieces(machine, pieces);
    const pattern = value.state === "known" && value.text.length <= LONGEST_MATCHED ? patternOf(pieces) : undefined;
    const paths = pattern !== undefined && hasWildcard(pattern) ? glob(machine, pattern) : [];
    return paths.length > 0 ? paths : [value];
  });
}

export function isMatch(pattern: string | undefined, value: Value): boolean | undefined {
  const text = textOf(value);
  if (pattern === "*") return true;
  if (pattern === undefined || text === undefined || Math.max(text.length, pattern.length) > LONGEST_MATCHED)
    return undefined;
  return new Glob(pattern).matches(text);
}

function joinPieces(machine: Machine, pieces: readonly Piece[]): Value {
  return pieces.length === 1 && pieces[0] ? pieces[0].value : machine.concatenate(pieces.map(({ value }) => value));
}

function patternOf(pieces: readonly Piece[]): string | undefined {
  if (pieces.some(({ value }) => value.state === "unknown")) return undefined;
  return pieces
    .map(({ kind, value }) => (kind === "plain" ? escapePattern(textOf(value) ?? "") : textOf(value)))
    .join("");
}

function piecesOf(machine: Machine, word: Word): Piece[] {
  if (word.text.startsWith("~")) return [{ kind: "plain", value: unknown("the home folder") }];
  return (
    word.parts?.flatMap((part) => expandPart(machine, part, false)) ?? [{ kind: "plain", value: known(word.value) }]
  );
}

function expandPart(machine: Machine, part: WordPart, isQuoted: boolean): Piece[] {
  const result = (value: Value): Piece[] => [{ kind: isQuoted ? "plain" : "loose", value }];
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [{ kind: "plain", value: known(part.value) }];
    case "Glob":
      return [{ kind: "pattern", value: /[$`]/.test(part.text) ? unknown(NOT_FOLLOWED) : known(part.text) }];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.length === 0
        ? [{ kind: "plain", value: known("") }]
        : part.parts.flatMap((child) => expandPart(machine, child, true));
    case "SimpleExpansion":
    case "ParameterExpansion": {
      const name = part.type === "SimpleExpansion" ? part.text.slice(1) : part.parameter;
      const { positional } = machine.state;
      if (/^\$\{?@\}?$/.test(part.text) && positional) {
        return positional
          .slice(1)
          .flatMap((value, index) => [
            ...(index > 0 ? [{ kind: "break", value: known(" ") } as const] : []),
            ...result(value),
          ]);
      }
      const value = variable(machine, name);
      return result(
        part.type === "SimpleExpansion" ? (value ?? known("")) : machine.nested(() => operate(machine, part, value)),
      );
    }
    case "CommandExpansion":
      return result(substitute(machine, part));
    case "ArithmeticExpansion": {
      const number = calculate(machine, part.expression);
      return result(number === undefined ? unknown(NOT_FOLLOWED) : known(String(number)));
    }
    case "ProcessSubstitution":
      machine.disturb("/", "a process substitution is not followed");
      return result(unknown(NOT_FOLLOWED));
    default:
      return result(unknown(NOT_FOLLOWED));
  }
}

function variable(machine: Machine, name: string): Value | null {
  const { positional, variables, folder } = machine.state;
  if (name === "?")
    return machine.last.code === undefined ? unknown("an exit status") : known(String(machine.last.code));
  if (name === "PWD" && folder !== undefined) return known(folder);
  if (positional && /^\d+$/.test(name)) return positional[Number(name)] ?? null;
  if (positional && name === "#") return known(String(Math.max(0, positional.length - 1)));
  if (positional && name === "*")
    return joinValues(positional.slice(1).flatMap((value, index) => (index ? [known(" "), value] : [value])));
  const value = variables.get(name);
  return value === undefined ? unknown(`${name} may be set by the image`) : value;
}

function operate(
  machine: Machine,
  { operation, prefix, index, parameter }: ParameterExpansionPart,
  value: Value | null,
): Value {
  const current = value ?? known("");
  const unsure = unknown(current.state === "unknown" ? current.reason : NOT_FOLLOWED, isSecret(current));
  if (index || prefix === "!") return unsure;
  if (prefix === "#") return mapValue(current, (text) => String(text.length));
  if (!operation) return current;
  if (current.state === "unknown") return unsure;
  if (operation.type === "Default") {
    const isMissing = value === null || (operation.operator.startsWith(":") && current.text === "");
    if (operation.operator.endsWith("+")) return isMissing ? known("") : expandText(machine, operation.operand);
    if (!isMissing) return current;
    if (operation.operator.endsWith("?")) return unsure;
    const fallback = expandText(machine, operation.operand);
    if (operation.operator.endsWith("=")) machine.assign(parameter, fallback);
    return fallback;
  }
  const pattern = operation.type === "Remove" ? expandPattern(machine, operation.operand) : undefined;
  if (operation.type !== "Remove" || pattern === undefined || Math.max(current.text.length, pattern.length) > 256)
    return unsure;
  return mapValue(current, (text) => {
    const fromStart = operation.operator.startsWith("#");
    const removed = new Glob(pattern);
    machine.spend(Math.floor(text.length / 32));
    const lengths = fromStart ? removed.prefixLengths(text) : removed.suffixLengths(text);
    const cut = lengths.at(operation.operator.length === 2 ? -1 : 0) ?? 0;
    return fromStart ? text.slice(cut) : text.slice(0, text.length - cut);
  });
}

function substitute(machine: Machine, { script }: CommandExpansionPart): Value {
  if (!script || script.errors?.length || script.source !== undefined) {
    machine.disturb("/", "a command substitution is not followed");
    machine.last = { code: undefined };
    return unknown(NOT_FOLLOWED);
  }
  const { status, output } = machine.capture(() =>
    machine.subshell(() => {
      // Shells differ on whether `set -e` reaches in here.
      machine.update({ errexit: false });
      return machine.run(machine, script.commands);
    }),
  );
  machine.last = status;
  return mapValue(output, (text) => {
    let end = text.length;
    while (text[end - 1] === "\n") end--;
    return text.slice(0, end);
  });
}

/** Counting is followed. Anything else makes the result unknown, and any variable that it may assign. */
export function calculate(machine: Machine, expression: ArithmeticExpression | undefined): number | undefined {
  return machine.nested(() => {
    switch (expression?.type) {
      case "ArithmeticWord": {
        const value = /^\d/.test(expression.value)
          ? known(expression.value)
          : variable(machine, expression.value.replace(/^\$/, ""));
        return value?.state === "known" && /^-?(?:0|[1-9]\d{0,8})$/.test(value.text) ? Number(value.text) : undefined;
      }
      case "ArithmeticGroup":
        return calculate(machine, expression.expression);
      case "ArithmeticUnary":
      case "ArithmeticBinary": {
        const target = expression.type === "ArithmeticUnary" ? expression.operand : expression.left;
        if (/^(?:\+\+|--|[-+*/%]?=)$/.test(expression.operator) && target.type === "ArithmeticWord")
          machine.assign(target.value, unknown(NOT_FOLLOWED));
        if (expression.type === "ArithmeticUnary") return undefined;
        const [left, right] = [calculate(machine, expression.left), calculate(machine, expression.right)];
        if (left === undefined || right === undefined) return undefined;
        return expression.operator === "+" ? left + right : expression.operator === "-" ? left - right : undefined;
      }
      default:
        return undefined;
    }
  });
}
