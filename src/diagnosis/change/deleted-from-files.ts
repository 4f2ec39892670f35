import { holdsKeys } from "../../model/contents.ts";
import { objectLink } from "../../model/graph.ts";
import { keyOf, labelOf, type Resource } from "../../model/resource.ts";
import type { Fault, Need } from "../../systems/world.ts";
import type { Analysis } from "../analysis.ts";
import type { Description } from "../description.ts";
import { downstreamLinks, placeOf } from "../lookups/need-links.ts";
import { NOT_IN_FILES } from "../lookups/reader.ts";

/**
 * An object that the files lack is only unknown, since something else may make it. One that they had before the change
 * was made by them, so its readers get a warning.
 */
export function withDeletions(description: Description, before: Analysis): Description {
  const { object, edges, gaps, claims } = description;
  const unseen = new Set(gaps.filter(({ reason }) => reason === NOT_IN_FILES).map(({ target }) => keyOf(target)));
  if (unseen.size === 0) return description;
  const reader = before.readerFor(before.store.byId(object.id) ?? object);
  const isDeleted = ({ target, optional }: Need): boolean =>
    !optional &&
    unseen.has(keyOf(target)) &&
    !claims.some(({ fault }) => fault.mergeKey === keyOf(target)) &&
    (holdsKeys(target) ? reader.holder(target) : reader.get(target)).state === "present";
  const needs = edges.map(({ need }) => need).filter(isDeleted);
  return {
    ...description,
    claims: [...claims, ...needs.map((need) => ({ describer: object, fault: deletionFault(object, need) }))],
  };
}

function deletionFault(asker: Resource, need: Need): Fault {
  const { target } = need;
  const label = labelOf(target);
  return {
    code: "object-missing",
    severity: "warning",
    ...placeOf(need, need.at),
    subject: label,
    mergeKey: keyOf(target),
    causeKey: keyOf(target),
    title: `this change deletes ${target.kind} ${target.name}`,
    message: `This change deletes ${label} from the files, and ${labelOf(asker)} still reads it`,
    chain: [objectLink(target, { status: "broken", detail: "is deleted" }), ...downstreamLinks(asker, need)],
    fixes: [{ title: `Keep ${label} until nothing reads it, unless something else makes it from now on` }],
  };
}
