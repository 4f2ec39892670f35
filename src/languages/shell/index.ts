import { conceal, unmarked } from "../../model/marks.ts";
import type { Step, Trace } from "../../model/trace.ts";
import { known, unknown, type Value, whollySecret } from "../../model/value.ts";
import { commandLine, runProgram } from "./builtins.ts";
import type { FileSystem } from "./file-system.ts";
import type { Script } from "./file-tree.ts";
import { type Access, type Invocation, Machine, type ShellStep, UNSURE, Unfollowable } from "./machine.ts";
import { runStatements } from "./run.ts";
import type { SourcedValue } from "./scripts.ts";

export interface Process {
  /** Stamped on the files that it writes. */
  readonly name: string;
  readonly words: readonly SourcedValue[];
  readonly files: FileSystem;
  readonly variables: ReadonlyMap<string, Value>;
  readonly folder?: string | undefined;
  /** Texts to use in place of the scripts with these sources, to try an edit. */
  readonly replacements?: ReadonlyMap<string, string> | undefined;
}

export interface ShellRun {
  readonly files: FileSystem;
  /** Undefined when it is not known. */
  readonly code: number | undefined;
  readonly steps: readonly ShellStep[];
  readonly accesses: readonly Access[];
  readonly invocations: readonly Invocation[];
  readonly wordLists: Machine["wordLists"];
  readonly scripts: readonly Script[];
  /** The limit that ended the run. Every writable volume is then unknown. */
  readonly limit?: string | undefined;
}

const COMMAND_LINE: Script = {
  source: undefined,
  label: "the command line",
  text: "",
  secret: false,
  parent: undefined,
};

/** Works out what a command line does to a file system. Nothing is run. */
export function interpret({ name, words, files, variables, folder, replacements = new Map() }: Process): ShellRun {
  const state = {
    files,
    variables,
    exported: new Set(variables.keys()),
    functions: new Map(),
    positional: [],
    folder,
    errexit: false,
    pipefail: false,
    output: known(""),
  };
  const machine = new Machine(name, state, COMMAND_LINE, runStatements, replacements);
  machine.step({ pos: 0, end: 0 }, commandLine(words));
  let status = UNSURE;
  let limit: string | undefined;
  try {
    status = runProgram(machine, words);
    if (status.code && status.cause) status.cause.isFatal = true;
  } catch (error) {
    if (!(error instanceof Unfollowable || error instanceof RangeError)) throw error;
    limit = error instanceof Unfollowable ? error.message : "a text or a list that is too large";
    const reason = `the script is not followed: ${limit}`;
    machine.update({ files: files.either(machine.state.files, reason).disturb("/", reason) });
  }
  const { steps, accesses, invocations, wordLists, scripts } = machine;
  return { files: machine.state.files, code: status.code, steps, accesses, invocations, wordLists, scripts, limit };
}

/** A step that is to blame for something outside the script, and why. */
export interface Blame {
  readonly step: number;
  /** Marked text. */
  readonly message: string;
}

/** The steps of one script and of those that it starts. Its output is the list of files that it writes. */
export function traceOf(run: ShellRun, source: string, record: boolean, blame?: Blame): Trace {
  const isWithin = (script: Script | undefined): boolean =>
    script !== undefined && (script.source === source || isWithin(script.parent));
  const steps: Step[] = [];
  let ownSpan = { start: 0, end: 0 };
  let error: Trace["error"];
  let output = "";
  const fatal = run.accesses.find(({ isFatal }) => isFatal);
  for (const [index, step] of run.steps.entries()) {
    const { script, span } = step;
    if (!isWithin(script)) continue;
    if (script.source === source) ownSpan = span;
    const hide = (text: string | undefined): string | undefined =>
      text !== undefined && script.secret ? conceal(text) : text;
    let message = hide(step.error);
    if (index === blame?.step) message = blame.message;
    else if (index === fatal?.site.step) message ??= hide(step.note);
    const isSyntax = unmarked(step.error ?? "").startsWith("syntax error");
    const ends = index === (blame?.step ?? fatal?.site.step) || isSyntax || step.note?.startsWith("set -e");
    if (ends)
      error ??= {
        stage: isSyntax ? "parse" : "exec",
        message: message ?? "the command fails under set -e",
        span: ownSpan,
      };
    const wrote = [...new Set(step.wrote)].map((path) => `${path}\n`).join("");
    output += wrote;
    if (!record) continue;
    // A failure that the script gets over is only worth a note.
    const note = ends || !message ? hide(step.note) : message;
    steps.push({
      span,
      expression: script.text.slice(span.start, span.end),
      ...(step.value && { value: script.secret ? whollySecret(step.value) : step.value }),
      ...(ends && { error: error?.message ?? "" }),
      ...(note && { note }),
      ...(wrote && { wrote: known(wrote) }),
      ...(script.source !== source && { source: { label: script.label, text: script.text, secret: script.secret } }),
    });
  }
  if (error) return { steps, error };
  return { steps, output: run.limit ? unknown(`not followed to its end: ${run.limit}`) : known(output) };
}
