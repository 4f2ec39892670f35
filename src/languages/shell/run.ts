import type { AndOr, Case, CompoundList, For, If, Pipeline, PipelineNode, Statement, While } from "unbash";
import { joinValues, known, unknown } from "../../model/value.ts";
import { negated, testExpression, truth } from "./conditions.ts";
import { worst } from "./file-commands.ts";
import { type ExitStatus, type Machine, SUCCESS, UNSURE } from "./machine.ts";
import { redirected } from "./redirections.ts";
import { runUnknown } from "./scripts.ts";
import { runSimple } from "./simple-command.ts";
import { calculate, expandFields, expandPattern, expandText, isMatch } from "./words.ts";

/** A `while` that goes on longer than this, as one that waits does, is treated as having an unknown condition. */
const MOST_ROUNDS = 32;
/** Each round of such a loop makes unknown what the last one changed. */
const UNSURE_ROUNDS = 3;

export function runStatements(machine: Machine, statements: readonly Statement[]): ExitStatus {
  let status = SUCCESS;
  for (const { command, background } of statements) {
    if (background) {
      machine.either(
        () => machine.subshell(() => runNode(machine, command)),
        () => SUCCESS,
      );
      status = SUCCESS;
    } else status = runNode(machine, command);
    machine.last = status;
    if (status.jump) break;
  }
  return status;
}

function runNode(machine: Machine, node: PipelineNode | AndOr | CompoundList): ExitStatus {
  return machine.nested(() => {
    switch (node.type) {
      case "Command":
        return checked(machine, runSimple(machine, node, runNode));
      case "CompoundList":
        return runStatements(machine, node.commands);
      case "BraceGroup":
        return runNode(machine, node.body);
      case "Subshell":
        return checked(
          machine,
          machine.subshell(() => runNode(machine, node.body)),
        );
      case "Redirected": {
        let hasRun = false;
        const status = redirected(
          machine,
          node.redirects,
          () => machine.step(node.redirects[0] ?? node),
          () => {
            hasRun = true;
            return runNode(machine, node.command);
          },
        );
        return hasRun ? status : checked(machine, status);
      }
      case "Pipeline":
        return runPipeline(machine, node);
      case "AndOr":
        return runAndOr(machine, node);
      case "If":
        return runIf(machine, node, 0);
      case "For":
        return loop(machine, () => runFor(machine, node));
      case "While":
        return loop(machine, () => runWhile(machine, node));
      case "Case":
        return runCase(machine, node);
      case "TestCommand":
        machine.step(node);
        return checked(machine, testExpression(machine, node.expression));
      case "ArithmeticCommand":
        machine.step(node);
        calculate(machine, node.expression);
        return UNSURE;
      case "Function":
        machine.update({
          functions: new Map(machine.state.functions).set(node.name.value, { body: node.body, script: machine.script }),
        });
        return SUCCESS;
      default:
        machine.step(node);
        machine.update({ variables: new Map() });
        return runUnknown(machine, [], "part of the script is not followed");
    }
  });
}

/** Applies `set -e`. */
function checked(machine: Machine, status: ExitStatus): ExitStatus {
  if (status.jump || status.code === 0 || !machine.state.errexit || machine.conditions > 0) return status;
  if (status.code === undefined) {
    machine.mayLeave("failure");
    return SUCCESS;
  }
  if (status.cause && machine.isCertain) status.cause.isFatal = true;
  machine.annotate({ note: "set -e: the script stops here" });
  return { ...status, jump: "exit" };
}

function asCondition(machine: Machine, action: () => ExitStatus): ExitStatus {
  machine.conditions++;
  machine.doubts++;
  machine.last = action();
  machine.conditions--;
  machine.doubts--;
  return machine.last;
}

/** Takes the branch that a condition chooses, or both. */
function choose(
  machine: Machine,
  condition: ExitStatus,
  onSuccess: () => ExitStatus,
  onFailure: () => ExitStatus,
): ExitStatus {
  if (condition.jump) return condition;
  if (condition.code === undefined) return machine.either(onSuccess, onFailure);
  const { deciding } = machine;
  machine.deciding = condition.cause ?? deciding;
  const status = condition.code === 0 ? onSuccess() : onFailure();
  machine.deciding = deciding;
  return status;
}

function runPipeline(machine: Machine, { commands, prefixes }: Pipeline): ExitStatus {
  const run = (): ExitStatus => {
    if (commands.length === 1 && commands[0]) return runNode(machine, commands[0]);
    const outer = machine.input;
    const statuses = commands.map((command) => {
      const { status, output } = machine.capture(() =>
        machine.subshell(() => {
          // Whether a failure here ends the script is decided below, for the pipeline as a whole.
          if (command.type === "Command") machine.update({ errexit: false });
          return runNode(machine, command);
        }),
      );
      machine.input = output;
      return status;
    });
    machine.print(machine.input);
    machine.input = outer;
    return checked(machine, machine.state.pipefail ? worst(statuses) : (statuses.at(-1) ?? SUCCESS));
  };
  const negations = prefixes.filter(({ type }) => type === "Negation");
  return negations.length === 0 ? run() : negations.reduce(negated, asCondition(machine, run));
}

function runAndOr(machine: Machine, { commands, operators }: AndOr): ExitStatus {
  let status = SUCCESS;
  for (const [index, command] of commands.entries()) {
    const previous = status;
    const run = (): ExitStatus => {
      if (index === commands.length - 1) return runNode(machine, command);
      if (operators.slice(index).includes("||")) return asCondition(machine, () => runNode(machine, command));
      // `a && b` does not allow for a's failure: it only keeps `set -e` from acting on it.
      machine.conditions++;
      machine.last = runNode(machine, command);
      machine.conditions--;
      return machine.last;
    };
    if (index === 0) status = run();
    else if (operators[index - 1] === "&&")
      status = choose(machine, previous, run, () => (previous.code ? previous : { code: 1 }));
    else status = choose(machine, previous, () => SUCCESS, run);
    if (status.jump) break;
  }
  return status;
}

function runIf(machine: Machine, node: If, index: number): ExitStatus {
  const branch = index === 0 ? node : node.elif[index - 1];
  if (!branch) return node.else ? runNode(machine, node.else) : SUCCESS;
  const condition = asCondition(machine, () => runNode(machine, branch.clause));
  const step = machine.steps.at(-1);
  if (step?.script === machine.script && step.span.start >= branch.pos && step.span.end <= branch.clause.end) {
    const verdict =
      condition.code === undefined
        ? "not known: both ways are followed"
        : condition.code === 0
          ? "true"
          : "false: the block is skipped";
    machine.annotate({
      span: { start: branch.pos, end: step.span.end },
      note: step.note ? `${verdict} (${step.note})` : verdict,
    });
  }
  return choose(
    machine,
    condition,
    () => runNode(machine, branch.then),
    () => machine.nested(() => runIf(machine, node, index + 1)),
  );
}

function loop(machine: Machine, action: () => ExitStatus): ExitStatus {
  const status = machine.catching(["break"], action);
  return status.jump === "break" ? SUCCESS : status;
}

function round(machine: Machine, body: CompoundList): ExitStatus {
  const status = machine.catching(["continue"], () => runNode(machine, body));
  return status.jump === "continue" ? SUCCESS : status;
}

function unsureRounds(machine: Machine, action: () => ExitStatus): ExitStatus {
  for (let count = 0; count < UNSURE_ROUNDS; count++) machine.either(action, () => SUCCESS);
  return UNSURE;
}

function runFor(machine: Machine, { name, wordlist, body, pos }: For): ExitStatus {
  const words = wordlist?.flatMap((word) => expandFields(machine, word)) ??
    machine.state.positional?.slice(1) ?? [unknown("the arguments")];
  const end = wordlist?.at(-1)?.end ?? name.end;
  if (wordlist?.length) machine.wordLists.push({ script: machine.script, end });
  let status = SUCCESS;
  for (const word of words) {
    const run = (): ExitStatus => {
      machine.assign(name.value, word);
      machine.step({ pos, end }, joinValues([known(`${name.value}=`), word]));
      return round(machine, body);
    };
    status = word.state === "unknown" ? unsureRounds(machine, run) : run();
    if (status.jump) break;
  }
  return status;
}

function runWhile(machine: Machine, { kind, clause, body }: While): ExitStatus {
  const goesOn = (): ExitStatus => {
    const condition = asCondition(machine, () => runNode(machine, clause));
    return kind === "until" ? negated(condition) : condition;
  };
  let status = SUCCESS;
  for (let count = 0; count < MOST_ROUNDS; count++) {
    const condition = goesOn();
    if (condition.jump) return condition;
    if (condition.code === undefined) break;
    if (condition.code !== 0) return status;
    status = round(machine, body);
    if (status.jump) return status;
  }
  return unsureRounds(machine, () => {
    const result = round(machine, body);
    return result.jump ? result : goesOn();
  });
}

function runCase(machine: Machine, { word, items, pos }: Case): ExitStatus {
  const value = expandText(machine, word);
  machine.step({ pos, end: word.end }, value);
  if (items.some(({ terminator }) => terminator && terminator !== ";;"))
    return runUnknown(machine, [], "a case falls through");
  const from = (index: number): ExitStatus => {
    const item = items[index];
    if (!item) return SUCCESS;
    const results = item.pattern.map((pattern) => isMatch(expandPattern(machine, pattern), value));
    const holds = results.includes(true) ? true : results.includes(undefined) ? undefined : false;
    return choose(
      machine,
      truth(holds),
      () => runNode(machine, item.body),
      () => machine.nested(() => from(index + 1)),
    );
  };
  return from(0);
}
