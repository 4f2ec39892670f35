import type { Code, Severity } from "./codes.ts";
import type { FieldPath, Span } from "./field-path.ts";
import type { Fix } from "./fix.ts";
import type { Link } from "./graph.ts";
import type { Location, SourceFile } from "./origin.ts";
import type { Resource, ResourceName } from "./resource.ts";
import type { TemplateField } from "./template-field.ts";
import type { Value } from "./value.ts";

/** All wording in a finding is marked text, which must pass the gate before anyone sees it. */
export interface Finding {
  readonly id: string;
  readonly code: Code;
  readonly severity: Severity;
  readonly resource: ResourceName;
  /** Absent when the finding is about a file or a whole kind. */
  readonly object?: Resource | undefined;
  readonly field?: FieldPath | undefined;
  readonly span?: Span | undefined;
  readonly location?: Location | undefined;
  /** The file that `location` is in, where it has been read. */
  readonly file?: SourceFile | undefined;
  /** A few words for the problem list. */
  readonly title: string;
  readonly message: string;
  readonly causedBy: readonly string[];
  readonly affected: readonly ResourceName[];
  /** From cause to symptom. A root cause's chain runs on through what it causes. */
  readonly chain: readonly Link[];
  readonly fixes: readonly Fix[];
  /** Where the stepper opens. */
  readonly stepper?: StepperStart | undefined;
  /** A root cause also carries the panels of its symptoms. */
  readonly panels: readonly Panel[];
  /** What this finding and its effects block. */
  readonly impact: Impact;
}

export interface StepperStart {
  readonly template: TemplateField;
  readonly inputSet: number;
}

export interface Impact {
  readonly pods: number;
  /** The workloads that those pods belong to, the worst hit first. */
  readonly workloads?: readonly Resource[] | undefined;
  /** What is left of the one workload that is hit, such as "no replica ready". */
  readonly outage?: string | undefined;
  /** Other objects that fail because of it. */
  readonly objects: number;
  /** RFC 3339: the earliest sign of failure. */
  readonly since?: string | undefined;
}

export type Panel = LogPanel | FilesPanel;

export interface LogPanel {
  readonly type: "log";
  readonly title: string;
  /** The raw tail: show it through `gate.foreign`. */
  readonly text: string;
  /** The index of the telling line. */
  readonly marked?: number | undefined;
}

/** A container's computed file tree and environment. */
export interface FilesPanel {
  readonly type: "files";
  readonly title: string;
  rows(): readonly FileRow[];
  variables(): readonly VariableRow[];
}

export interface VariableRow {
  readonly name: string;
  readonly value: Value;
  /** Marked text: "Secret db, key password". */
  readonly origin: string;
}

export interface FileRow {
  /** Absolute. Rows come sorted by path. */
  readonly path: string;
  readonly type: "file" | "folder" | "link" | "unknown" | "missing";
  /** Marked text: "Secret db, key password; copied by configure". */
  readonly origin: string;
  readonly mode?: number | undefined;
  readonly content?: Value | undefined;
}

/** A finding that a source makes while reading: a broken document, a list that was refused, a build left out. */
export interface Notice {
  readonly code: Code;
  readonly severity: Severity;
  readonly resource: ResourceName;
  /** Marked text. */
  readonly message: string;
  /** Tells apart notices on one resource. Never an offset or a secret value. */
  readonly subject: string;
  readonly field?: FieldPath | undefined;
  readonly location?: Location | undefined;
}

export function isRootCause({ causedBy }: Finding): boolean {
  return causedBy.length === 0;
}
