import type { FieldPath } from "./field-path.ts";
import { keyOf, labelOf, type Resource, type Target } from "./resource.ts";

export type LinkKind =
  "object" | "key" | "field" | "variable" | "volume" | "script" | "file" | "container" | "pod" | "log" | "note";

/** `broken` is a fault or a failing state; `effect` is sound in itself and lies downstream of one. */
export type LinkStatus = "ok" | "broken" | "effect" | "unknown";

/** One link of a chain from cause to symptom, and one node of the graph. Links with one id are one node. */
export interface Link {
  readonly id: string;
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
  return { id: `${keyOf(holder)}#key ${key}`, kind: "key", label: `key ${key}`, status: "ok", ...extras };
}

/** A part of an object: its volume, container, file or field. The label must be unique within the object. */
export function partLink(resource: Resource, kind: LinkKind, label: string, extras: LinkExtras = {}): Link {
  return { id: `${resource.key}#${label}`, kind, label, status: "ok", resource, ...extras };
}

/** Edges run the way that data flows: producer → Secret → key → volume → file → container → workload → pod. */
export interface Graph {
  readonly nodes: ReadonlyMap<string, Link>;
  /** What this node needs. */
  upstream(id: string): readonly Link[];
  /** Who needs this node. */
  downstream(id: string): readonly Link[];
}
