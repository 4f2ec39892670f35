import type { Code, Severity } from "../model/codes.ts";
import type { Contents } from "../model/contents.ts";
import type { Coverage } from "../model/coverage.ts";
import type { FieldPath, Span } from "../model/field-path.ts";
import type { Panel, StepperStart } from "../model/finding.ts";
import type { Proposal } from "../model/fix.ts";
import type { Link } from "../model/graph.ts";
import type { Intake } from "../model/graph-readers.ts";
import type { Json } from "../model/json.ts";
import type { Kind, KindInfo } from "../model/kinds.ts";
import type { Lookup } from "../model/lookup.ts";
import type { Written } from "../model/object-source.ts";
import type { Resource, Target } from "../model/resource.ts";
import type { InputSet, TemplateField } from "../model/template-field.ts";
import type { Trace, TraceError } from "../model/trace.ts";
import type { Value } from "../model/value.ts";
import type { Build, BuildRequest } from "../model/wants.ts";

/**
 * Indexed lookups. Each is recorded, so that a change recomputes only what read it, and what has not been read yet
 * is fetched for the next round and is unknown in this one. None of them reports anything.
 */
export interface Reader {
  readonly coverage: Coverage;
  /** An object that is stored or yielded. For a Secret or ConfigMap use `holder`, which also sees producers. */
  get(target: Target): Lookup<Resource>;
  /** The object as a reference to this `apiVersion` sees it. Fields differ between versions, and only a server converts. */
  inVersion(object: Resource, apiVersion: string | undefined): Lookup<Resource>;
  /** The object with all of its fields, where a list gave only its metadata. */
  whole(object: Resource): Lookup<Resource>;
  /** A Secret or ConfigMap that exists or that a producer will write. */
  holder(target: Target): Lookup<Holder>;
  /** Without a namespace, every namespace. `selector` is a Kubernetes label selector. */
  select(kind: Kind, where?: { namespace?: string | undefined; selector?: Json | undefined }): Selection;
  /** The objects of this kind and name that have been read, in any namespace. It fetches nothing. */
  named(kind: Kind, name: string): readonly Resource[];
  /** The objects of a kind that this one owns. `selector` only narrows what a narrowed run fetches. */
  owned(owner: Resource, kind: Kind, selector?: Json): Selection;
  /** The kinds that the server or the files have; with a word, those that kubectl would take it for. */
  kinds(typed?: string): readonly KindInfo[];
  /** Whether some system knows this kind by name. */
  isListed(kind: Kind): boolean;
  /** Core Events about an object. A cluster gives only those of type Warning. */
  events(subject: Resource): readonly Resource[];
  /** Raw foreign text. */
  log(pod: Resource, container: string, previous?: boolean): Lookup<string>;
  file(repository: string, path: string): Lookup<string>;
  tree(repository: string): Lookup<readonly string[]>;
  build(request: BuildRequest): Lookup<Build>;
  /** Whether this many milliseconds have passed since an RFC 3339 time. In a dump, its newest timestamp is now. */
  isOlderThan(time: string, milliseconds: number): boolean;
  /** Shares one result among all who ask with this key. `compute` must read through the reader that it is given. */
  memo<T>(key: string, compute: (reader: Reader) => T): T;
  /** The start of a command for this cluster: `kubectl --context prod -n ci`. */
  kubectl(namespace?: string): string;
}

export interface Selection {
  readonly items: readonly Resource[];
  /** Why there may be more than these. Undefined when the list is whole. */
  readonly incomplete?: string | undefined;
}

export interface Holder extends Contents {
  readonly target: Target;
  /** Undefined while it is only predicted. */
  readonly stored?: Resource | undefined;
  readonly producers: readonly Resource[];
}

/** What `describe` sees and says about one object. */
export interface World extends Reader {
  /**
   * Declares a reference and resolves it. It draws the edge, and reports a missing object or key (with did-you-mean
   * and fixes), a failing producer, or what could not be checked.
   */
  need(need: Need): Resolution;
  /** Declares a templated field, evaluates each input set, and reports each distinct failure once. */
  template(template: TemplateDeclaration): Rendered;
  /** Offers templated fields to the stepper without evaluating them. The function runs only when someone looks. */
  offer(templates: () => readonly TemplateField[]): void;
  report(fault: Fault): Fault;
  /** Says that something about an object of this kind (by default, the described one) could not be checked. */
  unverified(reason: string, about?: { target?: Target; field?: FieldPath }): void;
  /**
   * Adds an object that this one's controller will apply; it is described in turn. It hides the stored objects that
   * came from the same document. A live object of the same name wins over it.
   */
  yields(object: Resource): void;
  /** Has another object described even when it lies outside the user's scope, since it may hold the cause. */
  follow(object: Resource): void;
  /** Adds paths to the graph, each in the direction of data flow. The function runs only when the graph is opened. */
  draw(paths: () => readonly (readonly Link[])[]): void;
  /** Says how the described object reads keys. Without this, its needs stand for that. */
  drawIntake(intake: Intake): void;
  /** Adds file trees or logs to the described object. The function runs only when someone looks. */
  attach(panels: () => readonly Panel[]): void;
}

/** Where a name or key is written, and so where a finding points and a fix edits. */
export interface Place {
  readonly field: FieldPath;
  /** The part of the string, when the field holds more than the name. */
  readonly span?: Span | undefined;
  /** How another name or key is written there. Undefined from it means that it cannot be. */
  readonly spell?: (name: string, namespace: string | undefined) => string | undefined;
}

export interface Need {
  readonly target: Target;
  readonly at: Place;
  /** The object that holds `at` and `keyAt`, when that is not the described one. */
  readonly writtenIn?: Resource;
  readonly key?: string | undefined;
  /** The field may be absent where the key is a default. Leave it out where the controller fixes the key. */
  readonly keyAt?: Place | undefined;
  /** The field that chooses the target's namespace, where the reference may choose one. It may be absent. */
  readonly namespaceAt?: FieldPath | undefined;
  /** Draws the edge, and reports nothing. */
  readonly optional?: boolean | undefined;
  /** `warning` where the asker works without it. */
  readonly severity?: "error" | "warning";
  /** The asker also waits until the target works, as for an issuer, a store or `dependsOn`. */
  readonly ready?: boolean;
  /** The controller's or kubelet's own word that the object or key is missing: it turns unknown into absent. */
  readonly provenMissing?: "object" | "key" | undefined;
  /** Marked text, a sentence added to a failure: the rule that surprised the author, or what breaks. */
  readonly note?: string | undefined;
  /** The links between the key and the described object: volume, file, container. */
  readonly via?: (() => readonly Link[]) | undefined;
  /** Proposed before the usual ones. */
  readonly fixes?: ((missing: "object" | "key", holder: Holder | undefined) => readonly Proposal[]) | undefined;
  readonly stepper?: StepperStart | undefined;
}

export interface Resolution {
  /** Of the key, where one was asked for; else of the object. */
  readonly state: "present" | "absent" | "unknown";
  /** The stored or yielded object. */
  readonly object?: Resource | undefined;
  readonly holder?: Holder | undefined;
  readonly value?: Value | undefined;
  /**
   * Pass this on as a cause. It may stand beside `present`: a need that waits for a producer becomes a finding only
   * if that producer turns out to fail, and until then explains nothing.
   */
  readonly fault?: Fault | undefined;
}

export interface TemplateDeclaration extends Omit<TemplateField, "resource"> {
  /** By default, the described object. */
  readonly resource?: Resource;
  /** Amends the fault that a failure would give, or returns `false` to report none. */
  readonly onError?: (
    error: TraceError,
    inputSet: InputSet,
    stepper: StepperStart,
  ) => Partial<Fault> | false | undefined;
}

export interface Rendered {
  readonly template: TemplateField;
  /** One for each input set, without steps. */
  readonly traces: readonly Trace[];
  readonly faults: readonly Fault[];
}

/** A finding as a system reports it. All wording is marked text: see model/marks.ts. */
export interface Fault {
  readonly code: Code;
  /** By default `error`. */
  readonly severity?: Severity | undefined;
  /** The object that a person would edit. By default, the described one. */
  readonly resource?: Resource | undefined;
  readonly field?: FieldPath | undefined;
  readonly span?: Span | undefined;
  /** Where to look, when that is not where the field is written: a line of a template, a file of values. */
  readonly written?: Written | undefined;
  /**
   * What is wrong, by name: a key, a path, a tag. With the code, object and field it makes the finding's id, so it
   * holds no offset, count, pod name or secret value.
   */
  readonly subject: string;
  /** Under 45 characters, for the problem list. */
  readonly title: string;
  readonly message: string;
  /** From cause to effect, with the wrong link `broken`. By default, the object and its field. */
  readonly chain?: readonly Link[] | undefined;
  readonly fixes?: readonly Proposal[] | undefined;
  readonly stepper?: StepperStart | undefined;
  readonly panels?: readonly Panel[] | undefined;
  /** Faults with this code and key merge into one finding, when their objects have one owner or release. */
  readonly mergeKey?: string | undefined;
  /** Root causes with this code and key are one finding, whoever has them: it names the one thing that they all lack. */
  readonly causeKey?: string | undefined;
  /** Whether it keeps the described object from doing its job, and so fails those who wait. By default, errors do. */
  readonly blocks?: boolean | undefined;
  /** It is known only from a log or a status, so no fix for it can be simulated. */
  readonly observed?: boolean | undefined;
  /** Name a cause only on evidence. */
  readonly causes?: readonly Cause[] | undefined;
  /** Faults that other objects or systems report, and that this one causes. */
  readonly explains?: readonly FaultQuery[] | undefined;
  /** Picks the faults that other systems report on the described object and that this one says better. */
  readonly replaces?: ((other: Fault) => boolean) | undefined;
  /** It gives way to any other error on the same field of the described object. */
  readonly isFallback?: boolean | undefined;
  /** What a symptom says instead when no system finds its cause. */
  readonly unexplained?: Pick<Fault, "title" | "message" | "chain" | "field"> | undefined;
  /** How bad a symptom is, in a few words: "no replica ready". */
  readonly outage?: string | undefined;
  /** The command that a symptom needs before it ends, once a fix has edited these objects. */
  readonly restartAfter?: ((edited: readonly Resource[]) => string | undefined) | undefined;
  /** Ways to end a symptom by undoing the last change to the object that is at fault. They follow its own fixes. */
  readonly rollbacks?: ((atFault: Resource) => readonly Proposal[]) | undefined;
  /** How many pods it keeps down. */
  readonly pods?: number | undefined;
  /** RFC 3339. */
  readonly since?: string | undefined;
}

/** A fault that `report`, `need` or `template` returned, or the faults that a query finds. */
export type Cause = Fault | FaultQuery;

/**
 * The faults reported while describing an object, or reported against it. With neither `codes` nor `subject`, it
 * finds the blocking ones when used as a cause, and the symptoms when used in `explains`.
 */
export interface FaultQuery {
  readonly on: Resource;
  readonly codes?: readonly Code[];
  readonly subject?: string;
}
