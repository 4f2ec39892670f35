import { type ParsedScript, parse } from "unbash";
import { foreign, mention } from "../../model/marks.ts";
import { isSecret, known, textOf, type Value } from "../../model/value.ts";
import { type Command, NO_SUCH_FILE } from "./file-commands.ts";
import type { Script } from "./file-tree.ts";
import { type ExitStatus, LIMITS, type Machine, UNSURE, Unfollowable } from "./machine.ts";

export const SHELL = /^(?:ba|da|a)?sh$/;
const MOST_CACHED = 500;
const parsed = new Map<string, ParsedScript>();

/** A word of the command line that started the run, with the caller's name for it. */
export type SourcedValue = Value & { readonly source?: string };

/** Something ran that we cannot see into. */
export function runUnknown(machine: Machine, words: readonly Value[], why: string): ExitStatus {
  machine.invocations.push({ words, site: machine.site, state: machine.state, isCertain: machine.isCertain });
  machine.disturb("/", why);
  machine.print({ state: "unknown", reason: why, secret: true });
  machine.annotate({ note: "not followed: it may write to any writable volume" });
  return UNSURE;
}

/** Runs a text in the current shell. */
export function runText(machine: Machine, value: Value, label: string, source: string | undefined): ExitStatus {
  const text = (source === undefined ? undefined : machine.replacements.get(source)) ?? textOf(value);
  if (text === undefined) {
    machine.update({ variables: new Map(), folder: undefined });
    return runUnknown(machine, [], `the text of ${label} is not known`);
  }
  if (text.length > LIMITS.scriptLength)
    throw new Unfollowable(`a script of more than ${LIMITS.scriptLength} characters`);
  machine.spend(Math.floor(text.length / 256));
  const outer = machine.script;
  const script: Script = {
    source,
    label,
    text,
    secret: isSecret(value) || (source === undefined && outer.secret),
    parent: outer,
  };
  machine.scripts.push(script);
  machine.script = script;
  const { commands, errors: [error] = [] } = parseScript(text);
  let status: ExitStatus;
  if (error) {
    const start = Math.max(0, Math.min(error.pos, text.length - 1));
    machine.step({ pos: start, end: Math.min(start + 1, text.length) });
    status = runUnknown(machine, [], `${label} does not parse`);
    machine.annotate({ error: `syntax error: ${script.secret ? "in a secret script" : foreign(error.message)}` });
  } else status = machine.nested(() => machine.run(machine, commands));
  machine.script = outer;
  return status;
}

function parseScript(text: string): ParsedScript {
  if (parsed.size > MOST_CACHED) parsed.clear();
  const script = parsed.get(text) ?? parse(text);
  parsed.set(text, script);
  return script;
}

/** Runs a file in the current shell. */
export function runFile(machine: Machine, word: Value): ExitStatus {
  const access = machine.access(word, "read");
  const file = machine.resolve(word);
  if (file.state === "unknown")
    return runText(machine, { state: "unknown", reason: file.reason }, "a script", undefined);
  if (file.state === "present" && file.node.type === "file") {
    return runText(machine, file.node.content, textOf(word) ?? "a script", file.node.origin.source);
  }
  const why = file.state === "absent" ? NO_SUCH_FILE : "Is a directory";
  return { ...machine.fail(`cannot open ${mention(word)}: ${why}`, access), code: 2 };
}

/** A new shell. It inherits the exported variables and the folder, and nothing else. */
export function inNewShell(
  machine: Machine,
  positional: readonly Value[],
  flags: string,
  action: () => ExitStatus,
): ExitStatus {
  const { conditions, deciding } = machine;
  const run = (): ExitStatus => {
    const { variables, exported } = machine.state;
    machine.update({
      variables: new Map([...variables].filter(([name]) => exported.has(name) && name !== "IFS")),
      functions: new Map(),
      positional,
      errexit: flags.includes("e"),
      pipefail: flags.includes("P"),
    });
    return action();
  };
  Object.assign(machine, { conditions: 0, deciding: undefined });
  // When the first shell fails its container fails, and nobody sees the files of that run.
  const status = machine.script.parent ? machine.subshell(run) : machine.catching(["exit", "return"], run);
  Object.assign(machine, { conditions, deciding });
  return { code: status.code, cause: status.cause };
}

export const shell: Command = (machine, words) => {
  let flags = "";
  let index = 0;
  for (let text = textOf(words[0]); text !== undefined && /^[-+]./.test(text); text = textOf(words[++index])) {
    if (/^-[A-Za-z]+$/.test(text)) flags += text.slice(1);
    if (/^[-+][A-Za-z]*o$/.test(text)) flags += { errexit: "e", pipefail: "P" }[textOf(words[++index]) ?? ""] ?? "";
  }
  const [first, ...rest]: readonly SourcedValue[] = words.slice(index);
  if (flags.includes("c") && first) {
    return inNewShell(machine, rest.length > 0 ? rest : [known("sh")], flags, () =>
      runText(machine, first, "sh -c", first.source),
    );
  }
  if (!first || flags.includes("s")) {
    return inNewShell(machine, [known("sh"), ...words.slice(index)], flags, () =>
      runText(machine, machine.input, "standard input", undefined),
    );
  }
  return inNewShell(machine, [first, ...rest], flags, () => runFile(machine, first));
};
