import type { Span } from "../../model/field-path.ts";
import { lineAt } from "../../model/lines.ts";
import type { Step, Trace, TraceError } from "../../model/trace.ts";
import { hidden, joinValues, known, unknown, type Value } from "../../model/value.ts";
import type { FileSystem } from "../shell/file-system.ts";
import { Branches } from "./branches.ts";

export const LONGEST_TEMPLATE = 1_048_576;
const LONGEST_OUTPUT = 4 * LONGEST_TEMPLATE;

/** What a template that runs inside a container can see. */
export interface Surroundings {
  readonly files: FileSystem;
  /** A name that is not here may be set by the image. */
  readonly variables: ReadonlyMap<string, Value>;
  /** The template's path, for error messages. */
  readonly name: string;
  readonly secret?: boolean;
  readonly record?: boolean;
}

export interface FileRead {
  readonly path: string;
  /** `File.read`, `YAML.load_file`… */
  readonly call: string;
  readonly span: Span;
  readonly isCertain: boolean;
  /** Why the file's text is of no use to this read. It holds none of that text. */
  unusable?: string;
}

/** The real engine stops at its first error. `fileReads` goes on, so that one run finds every missing file. */
export interface FileTrace extends Trace {
  readonly fileReads: readonly FileRead[];
}

/** The record of one run of a template. */
export class Rendering {
  readonly branches: Branches = new Branches();
  readonly fileReads: FileRead[] = [];
  private readonly steps: Step[] = [];
  private readonly parts: Value[] = [];
  private written = 0;
  private error: TraceError | undefined;

  constructor(
    readonly text: string,
    readonly surroundings: Surroundings,
  ) {}

  lineAt(offset: number): number {
    return lineAt(this.text, offset);
  }

  step(span: Span, details: Pick<Step, "value" | "note" | "wrote" | "error">): void {
    if (!this.surroundings.record || this.error) return;
    const { value } = details;
    const shown = value?.state === "known" && this.surroundings.secret ? { value: hidden(value.text) } : {};
    this.steps.push({ span, expression: this.text.slice(span.start, span.end), ...details, ...shown });
  }

  write(span: Span, value: Value): void {
    const { reach } = this.branches;
    if (reach === "no" || (value.state !== "unknown" && value.text === "")) return;
    let wrote = value.state === "known" && this.surroundings.secret ? hidden(value.text) : value;
    this.written += wrote.state === "unknown" ? 0 : wrote.text.length;
    if (reach === "maybe") wrote = unknown("it depends on a condition that is not known", true);
    if (this.written > LONGEST_OUTPUT) wrote = unknown("the output is longer than 4 MiB", true);
    this.parts.push(wrote);
    this.step(span, { wrote });
  }

  writeText(start: number, end: number): void {
    this.write({ start, end }, known(this.text.slice(start, end)));
  }

  /** `message` is marked text, built only for the first failure. */
  fail(span: Span, message: () => string): void {
    if (this.error || this.branches.reach !== "yes") return;
    const error: TraceError = { stage: "exec", message: message(), span };
    this.step(span, { error: error.message });
    this.error = error;
  }

  /** Reads a file. `complain` words the engine's error for a missing file or for a folder. */
  read(path: Value, call: string, span: Span, complain: (path: string, isFolder: boolean) => string): Value {
    if (path.state !== "known" || !path.text.startsWith("/")) return unknown("the file's name is not known", true);
    this.fileReads.push({ path: path.text, call, span, isCertain: this.branches.reach === "yes" });
    const file = this.surroundings.files.resolve(path.text);
    if (file.state === "present" && file.node.type === "file") return file.node.content;
    if (file.state === "unknown") return unknown(file.reason, true);
    this.fail(span, () => complain(path.text, file.state === "present"));
    return unknown("the file cannot be read", true);
  }

  exists(path: Value, type?: "file" | "folder"): boolean | undefined {
    if (path.state !== "known" || !path.text.startsWith("/")) return undefined;
    const file = this.surroundings.files.resolve(path.text);
    return file.state === "unknown"
      ? undefined
      : file.state === "present" && (type ?? file.node.type) === file.node.type;
  }

  finish(): FileTrace {
    const { steps, fileReads, error } = this;
    return error ? { steps, fileReads, error } : { steps, fileReads, output: joinValues(this.parts) };
  }
}

export const TOO_LONG: FileTrace = { steps: [], fileReads: [], output: unknown("the template is longer than 1 MiB") };
