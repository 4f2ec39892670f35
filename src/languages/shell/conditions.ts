import type { TestExpression } from "unbash";
import { mention } from "../../model/marks.ts";
import { textOf, type Value } from "../../model/value.ts";
import { type ExitStatus, type Machine, UNSURE } from "./machine.ts";
import { expandPattern, expandText, isMatch } from "./words.ts";

const COMPARISONS: ReadonlyMap<string, (a: number, b: number) => boolean> = new Map([
  ["-eq", (a, b) => a === b],
  ["-ne", (a, b) => a !== b],
  ["-lt", (a, b) => a < b],
  ["-le", (a, b) => a <= b],
  ["-gt", (a, b) => a > b],
  ["-ge", (a, b) => a >= b],
]);

export function truth(holds: boolean | undefined): ExitStatus {
  return holds === undefined ? UNSURE : { code: holds ? 0 : 1 };
}

export function negated(status: ExitStatus): ExitStatus {
  return status.jump || status.code === undefined ? status : { code: status.code === 0 ? 1 : 0, cause: status.cause };
}

/** `test` and `[`, without the closing bracket. */
export function test(machine: Machine, words: readonly Value[]): ExitStatus {
  const [first, second, third] = words;
  if (!first) return truth(false);
  if (!second) return unary(machine, "-n", first);
  if (words.length === 3 && third && /^(?:[=!]?=|-[a-z]{2})$/.test(textOf(second) ?? ""))
    return binary(textOf(second) ?? "", first, third);
  for (const joint of ["-o", "-a"]) {
    const index = words.findIndex((word, place) => place > 0 && place < words.length - 1 && textOf(word) === joint);
    if (index < 0) continue;
    const sides = [words.slice(0, index), words.slice(index + 1)];
    return combine(
      sides.map((side) => machine.nested(() => test(machine, side))),
      joint === "-a",
    );
  }
  if (textOf(first) === "!") return negated(machine.nested(() => test(machine, words.slice(1))));
  return words.length === 2 ? unary(machine, textOf(first) ?? "", second) : UNSURE;
}

/** `[[ ]]` */
export function testExpression(machine: Machine, expression: TestExpression): ExitStatus {
  const inner = (operand: TestExpression): ExitStatus => machine.nested(() => testExpression(machine, operand));
  switch (expression.type) {
    case "TestUnary":
      return unary(machine, expression.operator, expandText(machine, expression.operand));
    case "TestBinary": {
      const left = expandText(machine, expression.left);
      if (!/^[=!]?=$/.test(expression.operator))
        return binary(expression.operator, left, expandText(machine, expression.right));
      const status = truth(isMatch(expandPattern(machine, expression.right), left));
      return expression.operator === "!=" ? negated(status) : status;
    }
    case "TestLogical":
      return combine(expression.operands.map(inner), expression.operator === "&&");
    case "TestNot":
      return expression.negations.reduce(negated, inner(expression.operand));
    case "TestGroup":
      return inner(expression.expression);
  }
}

function combine(statuses: readonly ExitStatus[], needsAll: boolean): ExitStatus {
  const decisive = statuses.find(({ code }) => code !== undefined && (code !== 0) === needsAll);
  return decisive ?? statuses.find(({ code }) => code === undefined) ?? statuses.at(-1) ?? UNSURE;
}

function binary(operator: string, left: Value, right: Value): ExitStatus {
  const [a, b] = [textOf(left), textOf(right)];
  if (a === undefined || b === undefined) return UNSURE;
  if (/^[=!]?=$/.test(operator)) return truth((a === b) !== (operator === "!="));
  return [a, b].every((text) => /^-?\d{1,15}$/.test(text))
    ? truth(COMPARISONS.get(operator)?.(Number(a), Number(b)))
    : UNSURE;
}

function unary(machine: Machine, operator: string, operand: Value): ExitStatus {
  if (operator === "-n" || operator === "-z") {
    return operand.state === "unknown" ? UNSURE : truth((operand.text === "") === (operator === "-z"));
  }
  if (!/^-[efdsrwxLh]$/.test(operator)) return UNSURE;
  const isLinkTest = operator === "-L" || operator === "-h";
  const cause = machine.access(operand, "test");
  const found = machine.resolve(operand, !isLinkTest);
  if (found.state !== "present") {
    machine.annotate({
      note: found.state === "absent" ? `${mention(operand)} is not there` : `not known: ${found.reason}`,
    });
    return found.state === "absent" ? { code: 1, cause } : UNSURE;
  }
  const { node } = found;
  machine.annotate({ note: `${mention(operand)} is a ${node.type}` });
  if (isLinkTest) return truth(node.type === "link");
  if (operator === "-f" || operator === "-d") return truth(node.type === (operator === "-f" ? "file" : "folder"));
  if (operator === "-s") return node.type === "file" ? unary(machine, "-n", node.content) : UNSURE;
  return operator === "-e" || operator === "-r" ? truth(true) : UNSURE;
}
