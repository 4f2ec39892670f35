import type { Assignment, Command, CommandNode, CompoundList } from "unbash";
import { looksLikeCredential } from "../../model/credentials.ts";
import { hidden, joinValues, known, textOf, unknown, type Value } from "../../model/value.ts";
import { commandLine, runProgram } from "./builtins.ts";
import { type ExitStatus, type Machine, SUCCESS } from "./machine.ts";
import { redirected } from "./redirections.ts";
import { expandFields, expandText } from "./words.ts";

type RunBody = (machine: Machine, body: CommandNode | CompoundList) => ExitStatus;

const MOST_SHOWN_WORDS = 64;

/** Assignments, a name with its arguments, and redirections. */
export function runSimple(machine: Machine, node: Command, runBody: RunBody): ExitStatus {
  const before = machine.state;
  const words = node.name ? expandFields(machine, node.name) : [];
  const shown = [...words];
  const assigned: string[] = [];
  const assign = ({ name, value, append, index }: Assignment): void => {
    let text = value.type === "Word" && !index ? expandText(machine, value) : unknown("an array");
    const old = machine.state.variables.get(name);
    if (append)
      text = machine.concatenate([old === undefined ? unknown("set by the image") : (old ?? known("")), text]);
    if (text.state === "known" && looksLikeCredential(name, text.text)) text = hidden(text.text);
    machine.assign(name, text);
    shown.push(joinValues([known(`${name}=`), text]));
  };
  for (const argument of node.args) {
    if (argument.type === "Word") {
      const fields = expandFields(machine, argument);
      words.push(...fields);
      shown.push(...fields.slice(0, MOST_SHOWN_WORDS));
    } else {
      assign(argument);
      words.push(known(argument.name));
    }
  }
  const earlier = machine.last;
  for (const prefix of node.prefix) {
    if (prefix.type !== "Assignment") continue;
    assign(prefix);
    assigned.push(prefix.name);
  }
  const announce = (): void => machine.step(node, commandLine(shown.slice(0, MOST_SHOWN_WORDS)));
  const run = (): ExitStatus => {
    // A bare assignment ends as its last command substitution did.
    if (words.length === 0) return machine.last === earlier ? SUCCESS : machine.last;
    if (assigned.length === 0) return call(machine, words, runBody);
    machine.update({ exported: new Set([...before.exported, ...assigned]) });
    const status = call(machine, words, runBody);
    for (const name of assigned)
      machine.assign(name, before.variables.get(name) ?? unknown(`${name} may be set by the image`));
    return status;
  };
  if (node.redirects.length === 0) {
    announce();
    return run();
  }
  if (words.length === 1 && textOf(words[0]) === "exec") {
    return redirected(machine, node.redirects, announce, () => {
      machine.print(unknown("all later output goes here", true));
      return SUCCESS;
    });
  }
  return redirected(machine, node.redirects, announce, run);
}

function call(machine: Machine, words: readonly Value[], runBody: RunBody): ExitStatus {
  const defined = machine.state.functions.get(textOf(words[0]) ?? "");
  if (!defined) return runProgram(machine, words);
  const { script, state: before } = machine;
  machine.script = defined.script;
  machine.update({ positional: [before.positional?.[0] ?? unknown("the script's name"), ...words.slice(1)] });
  const status = machine.catching(["return"], () => runBody(machine, defined.body));
  machine.script = script;
  machine.update({ positional: before.positional });
  const text = defined.script.text.slice(defined.body.pos, defined.body.end);
  for (const [, names = ""] of text.matchAll(/\b(?:local|declare) ([^\n;]*)/g)) {
    for (const [name] of names.matchAll(/(?<=^| )\w+/g))
      machine.assign(name, before.variables.get(name) ?? unknown(`${name} is local`));
  }
  return status.jump === "return" ? { ...status, jump: undefined } : status;
}
