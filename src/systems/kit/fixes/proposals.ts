import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { type Json, listAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";

/** What a proposal may have beside its title and its edits. */
export type ProposalDetails = Pick<Proposal, "status" | "uncovers" | "caveat" | "command">;

/** The proposal to give one field a value. */
export function proposeSetting(
  title: string,
  resource: Resource,
  path: FieldPath,
  value: Json,
  details?: ProposalDetails,
): Proposal {
  return { title, edits: [{ resource, op: "set", path, value }], ...details };
}

/** The proposal to put a text in place of a part of a field's string. */
export function proposeSplice(title: string, resource: Resource, path: FieldPath, span: Span, text: string): Proposal {
  return { title, edits: [{ resource, op: "splice", path, span, text }] };
}

export function proposeRemoval(
  title: string,
  resource: Resource,
  path: FieldPath,
  details?: ProposalDetails,
): Proposal {
  return { title, edits: [{ resource, op: "remove", path }], ...details };
}

/** The edit that adds an item to the end of a list. A list that is absent is made. */
export function appendItem(resource: Resource, list: FieldPath, value: Json): Edit {
  return { resource, op: "insert", path: [...list, listAt(resource.body, ...list).length], value };
}
