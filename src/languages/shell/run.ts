import type { AndOr, Case, CompoundList, For, If, Pipeline, PipelineNode, Statement, While } from "unbash";
import { joinValues, known, unknown } from "../../model/value.ts";
import { negated, testExpression, truth } from "./conditions.ts";
import { worst } from "./file-commands.ts";
import { type Machine, type Outcome, SUCCESS, UNSURE } from "./machine.ts";
import { redirected } from "./redirections.ts";
import { runUnknown } from "./scripts.ts";
import { runSimple } from "./simple-command.ts";
import { calculate, expandFields, expandPattern, expandText, isMatch } from "./words.ts";

/** A `while` that goes on longer than this, as one that waits does, is treated as having an unknown condition. */
const MOST_ROUNDS = 32;
/** Each round of such a loop makes unknown what the last one changed. */
const UNSURE_ROUNDS = 3;

export function runStatements(machine: Machine, statements: readonly Statement[]): Outcome {
  let outcome = SUCCESS;
  for (const { command, background } of statements) {
    if (background) {
      machine.either(
        () => machine.subshell(() => runNode(machine, command)),
        () => SUCCESS,
      );
      outcome = SUCCESS;
    } else outcome = runNode(machine, command);
    machine.last = outcome;
    if (outcome.jump) break;
  }
  return outcome;
}

function runNode(machine: Machine, node: PipelineNode | AndOr | CompoundList): Outcome {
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
        const outcome = redirected(
          machine,
          node.redirects,
          () => machine.step(node.redirects[0] ?? node),
          () => {
            hasRun = true;
            return runNode(machine, node.command);
          },
        );
        return hasRun ? outcome : checked(machine, outcome);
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
function checked(machine: Machine, outcome: Outcome): Outcome {
  if (outcome.jump || outcome.code === 0 || !machine.state.errexit || machine.conditions > 0) return outcome;
  if (outcome.code === undefined) {
    machine.mayLeave("failure");
    return SUCCESS;
  }
  if (outcome.cause && machine.isCertain) outcome.cause.isFatal = true;
  machine.annotate({ note: "set -e: the script stops here" });
  return { ...outcome, jump: "exit" };
}

function asCondition(machine: Machine, action: () => Outcome): Outcome {
  machine.conditions++;
  machine.doubts++;
  machine.last = action();
  machine.conditions--;
  machine.doubts--;
  return machine.last;
}

/** Takes the branch that a condition chooses, or both. */
function choose(machine: Machine, condition: Outcome, onSuccess: () => Outcome, onFailure: () => Outcome): Outcome {
  if (condition.jump) return condition;
  if (condition.code === undefined) return machine.either(onSuccess, onFailure);
  const { deciding } = machine;
  machine.deciding = condition.cause ?? deciding;
  const outcome = condition.code === 0 ? onSuccess() : onFailure();
  machine.deciding = deciding;
  return outcome;
}

function runPipeline(machine: Machine, { commands, prefixes }: Pipeline): Outcome {
  const run = (): Outcome => {
    if (commands.length === 1 && commands[0]) return runNode(machine, commands[0]);
    const outer = machine.input;
    const outcomes = commands.map((command) => {
      const { outcome, output } = machine.capture(() =>
        machine.subshell(() => {
          // Whether a failure here ends the script is decided below, for the pipeline as a whole.
          if (command.type === "Command") machine.update({ errexit: false });
          return runNode(machine, command);
        }),
      );
      machine.input = output;
      return outcome;
    });
    machine.print(machine.input);
    machine.input = outer;
    return checked(machine, machine.state.pipefail ? worst(outcomes) : (outcomes.at(-1) ?? SUCCESS));
  };
  const negations = prefixes.filter(({ type }) => type === "Negation");
  return negations.length === 0 ? run() : negations.reduce(negated, asCondition(machine, run));
}

function runAndOr(machine: Machine, { commands, operators }: AndOr): Outcome {
  let outcome = SUCCESS;
  for (const [index, command] of commands.entries()) {
    const previous = outcome;
    const run = (): Outcome => {
      if (index === commands.length - 1) return runNode(machine, command);
      if (operators.slice(index).includes("||")) return asCondition(machine, () => runNode(machine, command));
      // `a && b` does not allow for a's failure: it only keeps `set -e` from acting on it.
      machine.conditions++;
      machine.last = runNode(machine, command);
      machine.conditions--;
      return machine.last;
    };
    if (index === 0) outcome = run();
    else if (operators[index - 1] === "&&")
      outcome = choose(machine, previous, run, () => (previous.code ? previous : { code: 1 }));
    else outcome = choose(machine, previous, () => SUCCESS, run);
    if (outcome.jump) break;
  }
  return outcome;
}

function runIf(machine: Machine, node: If, index: number): Outcome {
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

function loop(machine: Machine, action: () => Outcome): Outcome {
  const outcome = machine.catching(["break"], action);
  return outcome.jump === "break" ? SUCCESS : outcome;
}

function round(machine: Machine, body: CompoundList): Outcome {
  const outcome = machine.catching(["continue"], () => runNode(machine, body));
  return outcome.jump === "continue" ? SUCCESS : outcome;
}

function unsureRounds(machine: Machine, action: () => Outcome): Outcome {
  for (let count = 0; count < UNSURE_ROUNDS; count++) machine.either(action, () => SUCCESS);
  return UNSURE;
}

function runFor(machine: Machine, { name, wordlist, body, pos }: For): Outcome {
  const words = wordlist?.flatMap((word) => expandFields(machine, word)) ??
    machine.state.positional?.slice(1) ?? [unknown("the arguments")];
  const end = wordlist?.at(-1)?.end ?? name.end;
  if (wordlist?.length) machine.wordLists.push({ script: machine.script, end });
  let outcome = SUCCESS;
  for (const word of words) {
    const run = (): Outcome => {
      machine.assign(name.value, word);
      machine.step({ pos, end }, joinValues([known(`${name.value}=`), word]));
      return round(machine, body);
    };
    outcome = word.state === "unknown" ? unsureRounds(machine, run) : run();
    if (outcome.jump) break;
  }
  return outcome;
}

function runWhile(machine: Machine, { kind, clause, body }: While): Outcome {
  const goesOn = (): Outcome => {
    const condition = asCondition(machine, () => runNode(machine, clause));
    return kind === "until" ? negated(condition) : condition;
  };
  let outcome = SUCCESS;
  for (let count = 0; count < MOST_ROUNDS; count++) {
    const condition = goesOn();
    if (condition.jump) return condition;
    if (condition.code === undefined) break;
    if (condition.code !== 0) return outcome;
    outcome = round(machine, body);
    if (outcome.jump) return outcome;
  }
  return unsureRounds(machine, () => {
    const result = round(machine, body);
    return result.jump ? result : goesOn();
  });
}

function runCase(machine: Machine, { word, items, pos }: Case): Outcome {
  const value = expandText(machine, word);
  machine.step({ pos, end: word.end }, value);
  if (items.some(({ terminator }) => terminator && terminator !== ";;"))
    return runUnknown(machine, [], "a case falls through");
  const from = (index: number): Outcome => {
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
