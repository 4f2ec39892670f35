import { posix } from "node:path";
import type { CommandNode, CompoundList, Statement } from "unbash";
import type { Span } from "../../model/field-path.ts";
import { isSecret, joinValues, known, lengthOf, textOf, UNKNOWN_TEXT, unknown, type Value } from "../../model/value.ts";
import type { FileSystem, Resolved } from "./file-system.ts";
import { eitherValue, type FileOrigin, type Node, type Script, type Site } from "./file-tree.ts";

export const LIMITS = {
  /** Commands run, and files copied or matched. */
  steps: 20_000,
  /** Nested commands, functions and scripts. */
  depth: 120,
  scriptLength: 262_144,
  valueLength: 1_048_576,
} as const;

const UNDECIDED = "it depends on a condition that is not known";

/** The rest of the run cannot be followed. */
export class Unfollowable extends Error {}

export interface State {
  readonly files: FileSystem;
  /** Null is known to be unset. A name that is not here may be set by the image. */
  readonly variables: ReadonlyMap<string, Value | null>;
  readonly exported: ReadonlySet<string>;
  readonly functions: ReadonlyMap<string, { readonly body: CommandNode | CompoundList; readonly script: Script }>;
  /** `$0`, `$1`…; undefined once they are not known. */
  readonly positional: readonly Value[] | undefined;
  readonly folder: string | undefined;
  readonly errexit: boolean;
  readonly pipefail: boolean;
  readonly output: Value;
}

export type Jump = "exit" | "return" | "break" | "continue";

export interface ExitStatus {
  /** Undefined when it is not known. */
  readonly code: number | undefined;
  /** The missing file behind a failure. */
  readonly cause?: Access | undefined;
  readonly jump?: Jump | undefined;
}

export const SUCCESS: ExitStatus = { code: 0 };
export const FAILURE: ExitStatus = { code: 1 };
export const UNSURE: ExitStatus = { code: undefined };

/** A file that a command looked for. */
export interface Access {
  readonly path: string;
  readonly how: "test" | "read" | "execute";
  readonly site: Site;
  readonly files: FileSystem;
  /** It is sure to happen, and the script does not expect it to fail. */
  readonly isCertain: boolean;
  /** Its failure ended a script. */
  isFatal: boolean;
}

/** A program that is not interpreted. */
export interface Invocation {
  readonly words: readonly Value[];
  readonly site: Site;
  readonly state: State;
  readonly isCertain: boolean;
}

export interface ShellStep {
  readonly script: Script;
  span: Span;
  value?: Value | undefined;
  /** Marked text. */
  note?: string | undefined;
  error?: string | undefined;
  readonly wrote: string[];
}

/** A way out that some branch may have taken. `failure` is an exit with a status other than 0. */
type Escapes = Map<Jump | "failure", State>;

/** One run's state and its record. The statements that drive it are in run.ts. */
export class Machine {
  readonly steps: ShellStep[] = [];
  readonly accesses: Access[] = [];
  readonly invocations: Invocation[] = [];
  /** Where each `for` lists its words. */
  readonly wordLists: { readonly script: Script; readonly end: number }[] = [];
  readonly scripts: Script[] = [];
  input: Value = unknown("standard input");
  last: ExitStatus = SUCCESS;
  /** The missing file that chose the current branch. */
  deciding: Access | undefined;
  /** Above 0 where `set -e` does not apply. */
  conditions = 0;
  /** Above 0 where the script allows for failure, or may not get to. */
  doubts = 0;
  private escapes: Escapes = new Map();
  private spent = 0;
  private depth = 0;

  constructor(
    readonly name: string,
    public state: State,
    public script: Script,
    readonly run: (machine: Machine, statements: readonly Statement[]) => ExitStatus,
    /** Texts to use in place of the scripts with these sources. */
    readonly replacements: ReadonlyMap<string, string>,
  ) {}

  update(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
  }

  spend(steps = 1): void {
    this.spent += steps;
    if (this.spent > LIMITS.steps) throw new Unfollowable(`more than ${LIMITS.steps} steps`);
  }

  nested<T>(action: () => T): T {
    if (++this.depth > LIMITS.depth) throw new Unfollowable(`nested more than ${LIMITS.depth} deep`);
    const result = action();
    this.depth--;
    return result;
  }

  step(node: { pos: number; end: number }, value?: Value, note?: string): void {
    this.spend();
    this.steps.push({ script: this.script, span: { start: node.pos, end: node.end }, value, note, wrote: [] });
  }

  annotate(change: Partial<ShellStep>): void {
    Object.assign(this.steps.at(-1) ?? {}, change);
  }

  get site(): Site {
    const { script, span } = this.steps.at(-1) ?? { script: this.script, span: { start: 0, end: 0 } };
    return { script, span, step: this.steps.length - 1 };
  }

  get isCertain(): boolean {
    return this.doubts === 0 && [...this.escapes.keys()].every((way) => way === "failure");
  }

  assign(name: string, value: Value | null): void {
    this.update({ variables: new Map(this.state.variables).set(name, value && this.bounded(value)) });
  }

  print(value: Value): void {
    this.update({ output: this.concatenate([this.state.output, value]) });
  }

  /** Long texts cost steps, so that copying them about cannot take long. */
  concatenate(parts: readonly Value[]): Value {
    const length = parts.reduce((sum, part) => sum + lengthOf(part), 0);
    this.spend(Math.floor(length / 4096));
    return length > LIMITS.valueLength ? unknown("longer than 1 MiB", parts.some(isSecret)) : joinValues(parts);
  }

  /** Runs an action with its standard output kept apart. */
  capture(action: () => ExitStatus): { status: ExitStatus; output: Value } {
    const before = this.state.output;
    this.update({ output: known("") });
    const status = action();
    const { output } = this.state;
    this.update({ output: before });
    return { status, output };
  }

  /** Undefined when it is not known. A name computed from a secret is left unknown, so that no path holds one. */
  absolute(word: Value): string | undefined {
    if (word.state !== "known" || word.text === "") return undefined;
    if (word.text.startsWith("/")) return word.text;
    return this.state.folder === undefined ? undefined : `${this.state.folder}/${word.text}`;
  }

  resolve(word: Value, followLast = true): Resolved {
    const path = this.absolute(word);
    if (path !== undefined) return this.state.files.resolve(path, followLast);
    if (textOf(word) === "") return { state: "absent", path: "/", creatable: false };
    // Only the folder before the first gap is known.
    const start = word.state === "unknown" ? (word.partial?.split(UNKNOWN_TEXT, 1)[0] ?? "") : "";
    const folder = start.startsWith("/") ? start.slice(0, start.split("‹", 1)[0]?.lastIndexOf("/")) : "";
    return {
      state: "unknown",
      path: this.state.files.resolve(folder || "/").path,
      creatable: false,
      reason: "its name is not known",
    };
  }

  access(word: Value, how: Access["how"]): Access | undefined {
    const name = this.absolute(word);
    if (name === undefined) return undefined;
    const { site, isCertain } = this;
    const path = name.split("/").includes("..") ? name : posix.resolve(name);
    const access = { path, how, site, files: this.state.files, isCertain, isFatal: false };
    this.accesses.push(access);
    return access;
  }

  fail(message: string, cause?: Access): ExitStatus {
    this.annotate({ error: message });
    return { code: 1, cause };
  }

  /** The origin of something that the current command makes. */
  origin(before?: FileOrigin, from?: string): FileOrigin {
    return {
      source: before?.source,
      writes: [...(before?.writes ?? []).slice(-7), { site: this.site, by: this.name, from }],
    };
  }

  put(path: string, node: Node | undefined): void {
    this.spend(1 + Math.floor(path.length / 256));
    this.update({ files: this.state.files.put(path, node) });
    if (node?.type === "file" || node?.type === "link") this.steps.at(-1)?.wrote.push(path);
  }

  disturb(path: string, reason: string): void {
    this.update({ files: this.state.files.disturb(path, reason) });
  }

  /** Runs both sides of a condition that is not known, and keeps what holds for either. */
  either(first: () => ExitStatus, second: () => ExitStatus): ExitStatus {
    const before = this.state;
    this.doubts++;
    const a = { status: first(), state: this.state };
    this.state = before;
    const b = { status: second(), state: this.state };
    this.doubts--;
    if (a.status.jump === b.status.jump) {
      this.state = eitherState(a.state, b.state);
      return { code: a.status.code === b.status.code ? a.status.code : undefined, jump: a.status.jump };
    }
    const [leaving, staying] = a.status.jump ? [a, b] : [b, a];
    this.state = leaving.state;
    this.mayLeave(leaving.status.jump === "exit" && leaving.status.code ? "failure" : (leaving.status.jump ?? "exit"));
    this.state = staying.state;
    return staying.status;
  }

  /** Notes that the run may have left here, and goes on as if it had not. */
  mayLeave(way: Jump | "failure"): void {
    const earlier = this.escapes.get(way);
    this.escapes.set(way, earlier ? eitherState(earlier, this.state) : this.state);
  }

  /** Runs an action that these ways out end at. */
  catching(ways: readonly (Jump | "failure")[], action: () => ExitStatus): ExitStatus {
    const outer = ways.map((way) => [way, this.escapes.get(way)] as const);
    const wasCertain = this.isCertain;
    for (const way of ways) this.escapes.delete(way);
    if (!wasCertain) this.doubts++;
    let status = action();
    if (!wasCertain) this.doubts--;
    for (const [way, earlier] of outer) {
      const escaped = this.escapes.get(way);
      if (escaped) {
        if (status.jump && !ways.includes(status.jump)) this.mayLeave(status.jump);
        this.state = eitherState(this.state, escaped);
        status = way === "failure" && status.code ? status : UNSURE;
      }
      if (earlier) this.escapes.set(way, earlier);
      else this.escapes.delete(way);
    }
    return status;
  }

  /** Runs an action in a child process: only its files and its output remain. */
  subshell(action: () => ExitStatus): ExitStatus {
    const before = this.state;
    const { code, cause } = this.catching(["exit", "failure", "return", "break", "continue"], action);
    this.state = { ...before, files: this.state.files, output: this.state.output };
    return { code, cause };
  }

  private bounded(value: Value): Value {
    return lengthOf(value) > LIMITS.valueLength ? unknown("longer than 1 MiB", isSecret(value)) : value;
  }
}

function eitherState(a: State, b: State): State {
  const variables = new Map<string, Value | null>();
  if (a.variables !== b.variables) {
    for (const [name, value] of a.variables) {
      const other = b.variables.get(name);
      if (value === null && other === null) variables.set(name, null);
      else variables.set(name, eitherValue(value ?? unknown(UNDECIDED), other ?? unknown(UNDECIDED), UNDECIDED));
    }
  }
  return {
    ...a,
    files: a.files.either(b.files, UNDECIDED),
    variables: a.variables === b.variables ? a.variables : variables,
    functions:
      a.functions === b.functions
        ? a.functions
        : new Map([...a.functions].filter(([name, body]) => b.functions.get(name) === body)),
    positional: a.positional === b.positional ? a.positional : undefined,
    folder: a.folder === b.folder ? a.folder : undefined,
    errexit: a.errexit && b.errexit,
    output: eitherValue(a.output, b.output, UNDECIDED),
  };
}
