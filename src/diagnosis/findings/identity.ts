import { createHash } from "node:crypto";
import type { Code, Severity } from "../../model/codes.ts";
import { type FieldPath, formatPath, startsWithPath } from "../../model/field-path.ts";
import type { Resource } from "../../model/resource.ts";
import type { Claim } from "../description.ts";

export interface Spot {
  readonly resource: Resource;
  readonly field: FieldPath | undefined;
}

/** The object and field that a person edits: for an object made from part of another, that other one. */
export function editableSpot(resource: Resource, field: FieldPath | undefined): Spot {
  if (resource.origin.type !== "part") return { resource, field };
  const { whole, from, to } = resource.origin;
  return editableSpot(whole, field && startsWithPath(field, from) ? [...to, ...field.slice(from.length)] : undefined);
}

export function spotOf({ fault, describer }: Claim): Spot {
  return editableSpot(fault.resource ?? describer, fault.field);
}

export function severityOf({ fault }: Claim): Severity {
  return fault.severity ?? (fault.code === "unverified" ? "info" : "error");
}

export function findingId(code: Code, object: string, field: FieldPath | undefined, subject: string): string {
  const identity = JSON.stringify([code, object, formatPath(field ?? []), subject]);
  return createHash("sha256").update(identity).digest("hex").slice(0, 16);
}

export function idOf(claim: Claim): string {
  const { resource, field } = spotOf(claim);
  return findingId(claim.fault.code, resource.key, field, claim.fault.subject);
}
