import type { Diagnosis } from "../model/diagnosis.ts";
import type { FieldPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import type { Resource } from "../model/resource.ts";
import type { Stream, Streamed } from "../sources/following.ts";
import type { SessionState } from "../sources/session-state.ts";
import type { ProblemList } from "./problem-list.ts";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A key by its name (`up`, `ctrl-c`) or its character, pasted text, or what a click asks for. */
export type Input = { readonly key: string } | { readonly pasted: string } | { readonly clicked: KeyResult<unknown> };

/** What was typed after `/`. */
export interface Filter {
  readonly text: string;
  readonly typing: boolean;
}

/** What every view may read. */
export interface Context {
  readonly session: SessionState;
  readonly diagnosis: Diagnosis;
  readonly gate: Gate;
  readonly problems: ProblemList;
  /** The room between the header and the footer. */
  readonly size: Size;
  /** The words that this view's rows must hold. */
  readonly filter: string;
  /** What has arrived of the stream that this view follows. Undefined until the first answer. */
  readonly streamed: Streamed | undefined;
  /** The user asked to see the selected secret value. */
  readonly revealed: boolean;
  /** No view lies under this one. */
  readonly isHome: boolean;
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
  | { readonly type: "quit" | "suspend" | "repaint" | "toggle-mouse" | "list-namespaces" }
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
  /** Null drops the filter. */
  readonly filter?: Filter | null;
  /** Stays above the footer until the next key. */
  readonly notice?: string;
  readonly effect?: Effect;
}

/** The keys and a word or two for the footer. Undefined leaves the key off it. */
export type KeyHint = readonly [keys: string, words: string] | undefined;

/** A key carries its own description: the footer, the help and docs/keys.md are all made from these. */
export interface Binding<State, Next = State> {
  readonly keys: readonly string[];
  /** How the help writes the keys, where a plain list of them is too long. */
  readonly label?: string;
  readonly help: string;
  hint?(state: State, context: Context): KeyHint;
  /** In a narrow footer, hints of a higher rank stay. The default is 0, and within a rank the first stay. */
  readonly rank?: number;
  /** Where this is false, the key is left to the next binding. */
  when?(state: State, context: Context): boolean;
  run(state: State, context: Context, key: string): KeyResult<Next>;
}

/** A view is plain state and the plain functions that change it. Its component, in components/views, draws it. */
export interface ViewType<State> {
  readonly name: string;
  readonly bindings: readonly Binding<State>[];
  /** It keeps only the rows that pass `context.filter`. */
  readonly filters?: boolean;
  /** It says who else reads a key, which a run on one object must first fetch. */
  readonly showsReaders?: boolean;
  subject?(state: State, context: Context): Subject;
  /** A log or Events to read for as long as the view is open. */
  follows?(state: State): Stream | undefined;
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
  readonly filter?: Filter | undefined;
}

/** What a view's component is given. */
export interface ViewProps<State> {
  readonly state: State;
  readonly context: Context;
}
