import type { Code } from "./codes.ts";
import type { Finding, Panel } from "./finding.ts";
import type { Fix } from "./fix.ts";
import type { Choice } from "./focus.ts";
import type { Gate } from "./gate.ts";
import type { Graph } from "./graph.ts";
import type { Resource, ResourceName } from "./resource.ts";
import type { TemplateField } from "./template-field.ts";
import type { Want } from "./wants.ts";

/** What to report on. Causes outside it are still followed and shown. */
export interface Scope {
  readonly namespace?: string | undefined;
  readonly focus?: Choice | readonly Choice[] | undefined;
}

export interface IgnoreRule {
  readonly code: Code;
  /** As the user typed it. */
  readonly object?: { readonly kind: string; readonly name: string } | undefined;
}

export interface Summary {
  readonly objects: number;
  /** Errors and warnings count root causes. */
  readonly errors: number;
  readonly warnings: number;
  readonly unverified: number;
  readonly ignored: number;
  /** Of a change: the root causes that it leaves as they were, and those that it ends. */
  readonly unchanged?: number;
  readonly healed?: number;
}

/** A root cause that a change ends. */
export interface Healed extends Pick<Finding, "id" | "code" | "title"> {
  readonly resource: ResourceName;
}

/** The result of one run over a snapshot. The methods do their work when called, and see the snapshot as it is then. */
export interface Diagnosis {
  /** Worst root cause first, each followed by what it causes; `info` last. */
  readonly findings: readonly Finding[];
  readonly summary: Summary;
  /** Set when the findings are only those that a change brings. */
  readonly healed?: readonly Healed[] | undefined;
  /** What a source should fetch before the next run. */
  readonly wants: readonly Want[];
  /** Every word that leaves the program passes through this. */
  readonly gate: Gate;
  /** The objects that the focus names; empty without one, or when there is no such object. */
  readonly focused: readonly Resource[];
  /** Every object that was read or yielded. */
  objects(): Iterable<Resource>;
  /** The time, in milliseconds, that stands for now in a dump. Undefined where the real clock applies. */
  dumpTime(): number | undefined;
  graph(): Graph;
  /** The templated fields that an object holds or runs, healthy ones too. */
  templates(resource: Resource): readonly TemplateField[];
  /** A workload's file trees and logs. */
  panels(resource: Resource): readonly Panel[];
  /** The fix that puts this text into the field, tried like any other. */
  fixFromEdit(template: TemplateField, text: string): Fix | undefined;
  /** The first simulated fix of each finding as one fix; undefined when fewer than two have one. */
  fixTogether(findings: readonly Finding[]): Fix | undefined;
}
