import type { FieldPath } from "./field-path.ts";
import type { Readership } from "./graph-readers.ts";
import { keyOf, labelOf, type Resource, type Target } from "./resource.ts";

export type LinkKind =
  "object" | "key" | "field" | "variable" | "volume" | "script" | "file" | "container" | "pod" | "log" | "note";

/** `broken` is a fault or a failing state; `effect` is sound in itself and lies downstream of one. */
export type LinkStatus = "ok" | "broken" | "effect" | "unknown";

/** One link of a chain from cause to symptom, and one node of the graph. Links with one id are one node. */
export interface Link {
  readonly id: string;
  /** The id of the object that a key, volume, file or other part belongs to. In the graph, a pod is its workload's. */
  readonly parent?: string | undefined;
  readonly kind: LinkKind;
  /** Marked text that stands alone: "Secret ci/web", "volume certs". */
  readonly label: string;
  /** Marked text: "has no such source". */
  readonly detail?: string | undefined;
  readonly status: LinkStatus;
  /** The object and field that this link stands for, for the YAML view and the stepper. */
  readonly resource?: Resource | undefined;
  readonly field?: FieldPath | undefined;
}

export type LinkExtras = Partial<Pick<Link, "detail" | "status" | "resource" | "field">>;

export function objectLink(target: Target | Resource, extras: LinkExtras = {}): Link {
  const resource = "body" in target ? target : undefined;
  return {
    id: keyOf(target),
    kind: target.kind === "Pod" ? "pod" : "object",
    label: labelOf(target),
    status: "ok",
    resource,
    ...extras,
  };
}

export function keyLink(holder: Target, key: string, extras: LinkExtras = {}): Link {
  const parent = keyOf(holder);
  return { id: `${parent}#key ${key}`, parent, kind: "key", label: `key ${key}`, status: "ok", ...extras };
}

/** A part of an object: its volume, container, file or field. The label must be unique within the object. */
export function partLink(resource: Resource, kind: LinkKind, label: string, extras: LinkExtras = {}): Link {
  return { id: `${resource.key}#${label}`, parent: resource.key, kind, label, status: "ok", resource, ...extras };
}

/** The id of the object whose key or part has this id. An object's id gives itself. */
export function holderIdOf(id: string): string {
  return id.split("#", 1)[0] ?? id;
}

/** Edges run the way that data flows: producer → Secret → key → file or variable → container → workload → pod. */
export interface Edge {
  readonly from: Link;
  readonly to: Link;
  /** `broken` where `to` asks for something that is not there. */
  readonly status: LinkStatus;
}

export type Direction = "upstream" | "downstream";

/** Only `nodes.values` works out the whole graph. Every other question costs as much as the objects that it is about. */
export interface Graph {
  readonly nodes: {
    get(id: string): Link | undefined;
    has(id: string): boolean;
    values(): Iterable<Link>;
  };
  /** The edges to what a node needs (upstream), or to who needs it (downstream). */
  edges(id: string, direction: Direction): readonly Edge[];
  /** An object's keys, files, variables, containers and pods. */
  parts(id: string): readonly Link[];
  /** The ids of all objects, those with a fault first. */
  objects(): readonly string[];
  /** Whether a finding marks the object, or one of its parts. */
  hasFault(id: string): boolean;
  /** The ids of the objects in each chain of causes and effects that the object is in. Without an id, in any chain. */
  incident(id?: string): readonly string[];
  /** Who reads a Secret or ConfigMap. Undefined for any other object. */
  readership(id: string): Readership | undefined;
}

const SEVERITY_OF_STATUS = { ok: 0, unknown: 1, effect: 2, broken: 3 } as const;

export function isWorse(status: LinkStatus, other: LinkStatus): boolean {
  return SEVERITY_OF_STATUS[status] > SEVERITY_OF_STATUS[other];
}

/** The id of the object that a node is, or is part of. */
export function objectIdOf({ id, parent }: Link): string {
  return parent ?? id;
}

export function isFaulty({ status }: Pick<Link, "status">): boolean {
  return status === "broken" || status === "effect";
}

export function isSoundKey(link: Link | undefined): link is Link & { kind: "key" } {
  return link?.kind === "key" && link.status === "ok";
}

/** Marked text that tells a node from all others: "key password · Secret ci/web". */
export function fullLabel(graph: Graph, link: Link): string {
  const isPart = link.parent !== undefined && link.kind !== "pod" && link.kind !== "object";
  const whole = isPart ? graph.nodes.get(objectIdOf(link)) : undefined;
  return whole ? `${link.label} · ${whole.label}` : link.label;
}
