import { homedir } from "node:os";
import type { Command, Option } from "commander";
import { CODES } from "../model/codes.ts";
import { printable } from "../model/gate.ts";
import { isKind } from "../model/kinds.ts";
import { normalised, operandsAmong, optionNamed } from "./arguments.ts";
import { COMPLETE_PATHS } from "./completion-scripts.ts";
import type { Flags } from "./flags.ts";
import { clusterOptions, openSource, readsFiles } from "./open-source.ts";

/** A shell that waits for longer seems to hang. */
const MOST_MILLISECONDS = 5000;
const TAKES_PATH = /<(?:file|path|dir)>/;

/** Prints the words that may end a command line. Returns the exit code. */
export async function runComplete(program: Command, line: string): Promise<number> {
  const [, ...before] = wordsIn(line);
  const typed = /\s$/.test(line) ? "" : (before.pop() ?? "");
  const [, attached = "", flag = before.at(-1)] = /^((-[\w-]+)=)/.exec(typed) ?? [];
  const option = optionNamed(program, flag);
  const valued = option?.required ? option : undefined;
  if (valued && TAKES_PATH.test(valued.flags)) return COMPLETE_PATHS;
  setTimeout(() => process.exit(), MOST_MILLISECONDS).unref();
  const complete = valued && !attached ? before.slice(0, -1) : before;
  const candidates = await candidatesFor(program, complete, typed, valued).catch(() => []);
  const words = candidates.map((word) => attached + word).filter((word) => word.startsWith(typed));
  process.stdout.write([...new Set(words)].filter(isOneLine).sort().join("\n").concat("\n").trimStart());
  return 0;
}

const isOneLine = (word: string): boolean => printable(word) === word && !/[\n\t]/.test(word);

/** Near enough to a shell's reading: quotes and backslashes keep a space in its word, and `~` is the home folder. */
function wordsIn(line: string): string[] {
  return (line.match(/(?:\\.|"[^"]*"?|'[^']*'?|\S)+/g) ?? []).map((word) =>
    word.replace(/^(?:~|\$HOME)(?=\/)/, homedir).replace(/\\(.)|["']/g, "$1"),
  );
}

async function candidatesFor(
  program: Command,
  before: readonly string[],
  typed: string,
  valued: Option | undefined,
): Promise<readonly string[]> {
  if (!valued && !typed.startsWith("-") && operandsAmong(program, before).every((index) => before[index] === "help"))
    return program
      .createHelp()
      .visibleCommands(program)
      .map((command) => command.name());
  const [name, ...args] = normalised(program, before);
  const command = program.commands.find((each) => each.name() === name);
  if (!command) return [];
  const { operands } = command.parseOptions(args);
  const flags = command.opts<Flags>();
  const option = command.options.find(({ long }) => long === valued?.long);
  if (valued) return valuesOf(option, flags);
  if (typed.startsWith("-")) return ["--help", ...command.options.flatMap(({ long }) => long ?? [])];
  const choices = command.registeredArguments[0]?.argChoices;
  if (choices) return operands.length === 0 ? choices : [];
  const slash = typed.indexOf("/");
  if (slash > 0)
    return (await namesOf(typed.slice(0, slash), flags)).map((object) => typed.slice(0, slash + 1) + object);
  const [kind] = operands;
  if (kind === undefined) return namesOf(undefined, flags);
  const isFull = kind.includes("/") || (name !== "doctor" && operands.length > 1);
  return isFull ? [] : (await namesOf(kind, flags)).filter((object) => !operands.slice(1).includes(object));
}

async function valuesOf(option: Option | undefined, flags: Flags): Promise<readonly string[]> {
  if (option?.long === "--namespace") return namesOf("namespaces", flags);
  if (option?.long === "--ignore") return Object.keys(CODES);
  if (option?.long === "--context")
    return (await import("../sources/cluster/kubeconfig.ts")).contextNames(flags.kubeconfig);
  return option?.argChoices ?? [];
}

/** The names of the objects of a kind in the input; with no kind, the names of the kinds. */
async function namesOf(kind: string | undefined, flags: Flags): Promise<readonly string[]> {
  const { signal } = new AbortController();
  const { namespace } = flags;
  if (!flags.demo && !readsFiles(flags)) {
    const { listNames } = await import("../sources/cluster/names.ts");
    return listNames(clusterOptions(flags, flags.context), kind, namespace, signal);
  }
  const source = await openSource({ ...flags, live: undefined, base: undefined });
  await source.load({}, () => {}, signal);
  const objects = [...source.snapshot.objects.byId.values()];
  if (kind === undefined) return objects.map((object) => object.kind.toLowerCase());
  if (kind === "namespaces") return objects.flatMap((object) => object.namespace ?? []);
  const kinds = source.snapshot.kinds.named(kind);
  return objects
    .filter((object) => kinds.some((each) => isKind(each, object)) && [undefined, object.namespace].includes(namespace))
    .map(({ name }) => name);
}
