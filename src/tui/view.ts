import type { Diagnosis } from "../model/diagnosis.ts";
import type { FieldPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import type { Resource } from "../model/resource.ts";
import type { SessionState } from "../sources/session-state.ts";
import type { Row, Size } from "./frame.ts";
import type { ProblemList } from "./problem-list.ts";

/** What every view may read. */
export interface Context {
  readonly session: SessionState;
  readonly diagnosis: Diagnosis;
  readonly gate: Gate;
  readonly problems: ProblemList;
  /** The room between the header and the hint line. */
  readonly size: Size;
  /** The user asked to see the selected secret value. */
  readonly revealed: boolean;
  readonly now: number;
}

/** What is selected, for the keys that work in every view. */
export interface Subject {
  readonly finding?: Finding | undefined;
  /** The index of one of the finding's fixes. */
  readonly fix?: number | undefined;
  readonly resource?: Resource | undefined;
  readonly field?: FieldPath | undefined;
  /** The id of a graph node. */
  readonly node?: string | undefined;
  /** The selection holds a value that can be revealed. */
  readonly secret?: boolean;
}

export interface Copy {
  readonly text: string;
  /** "the command", "the diff" */
  readonly what: string;
  /** A fix's title. Fixes are printed again on exit. */
  readonly fix?: string;
}

/** What a key asks of the world outside the screen. */
export type Effect =
  | ({ readonly type: "copy" } & Copy)
  | { readonly type: "quit" | "suspend" | "repaint" | "list-namespaces" }
  | { readonly type: "switch-namespace"; readonly namespace: string | undefined }
  | { readonly type: "switch-context"; readonly context: string };

export interface KeyResult<State = never> {
  readonly state?: State;
  /** These happen in this order: leave this view, swap the one then on top, and open another above it. */
  readonly close?: boolean;
  readonly replace?: View;
  readonly open?: View;
  /** Goes to the problem list, and selects the finding with this id. */
  readonly select?: string;
  readonly reveal?: boolean;
  /** Stays above the hint line until the next key. */
  readonly notice?: string;
  readonly effect?: Effect;
}

/** The keys and a word or two for the hint line. Undefined leaves the key off it. */
export type KeyHint = readonly [keys: string, words: string] | undefined;

/** A key carries its own description: the hint line, the help and docs/keys.md are all made from these. */
export interface Binding<State, Next = State> {
  readonly keys: readonly string[];
  /** How the help writes the keys, where a plain list of them is too long. */
  readonly label?: string;
  readonly help: string;
  hint?(state: State, context: Context): KeyHint;
  /** Where this is false, the key is left to the next binding. */
  when?(state: State, context: Context): boolean;
  run(state: State, context: Context, key: string): KeyResult<Next>;
}

/** A view is plain state and the plain functions that change and draw it. */
export interface ViewType<State> {
  readonly name: string;
  readonly bindings: readonly Binding<State>[];
  draw(state: State, context: Context): Row[];
  subject?(state: State, context: Context): Subject;
  /** Follows a new diagnosis. */
  refresh?(state: State, context: Context): State;
  /** A view that takes text gets every printable key here, and has no single-letter keys. */
  write?(state: State, text: string, context: Context): KeyResult<State>;
  /** Does a slice of a long job between keys. False when there was nothing left to do. */
  work?(state: State): boolean;
}

export interface View<State = unknown> {
  readonly type: ViewType<State>;
  readonly state: State;
}
