import { formatPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { type Link, objectLink } from "../../model/graph.ts";
import type { Resource } from "../../model/resource.ts";
import type { Fault, Need, Place } from "../../systems/world.ts";

/** The part of a chain that lies after the missing thing. */
export function downstreamLinks(asker: Resource, need: Need, place: Place = need.at): Link[] {
  const via = (need.via?.() ?? []).map((link): Link => (link.status === "ok" ? { ...link, status: "effect" } : link));
  const holdsPlace = need.writtenIn === undefined || need.writtenIn.id === asker.id;
  const where = holdsPlace
    ? { field: place.field, detail: via.length === 0 ? formatPath(place.field) : undefined }
    : {};
  return [...via, objectLink(asker, { status: "effect", ...where })];
}

export function placeOf(need: Need, { field, span }: Place): Pick<Fault, "resource" | "field" | "span"> {
  return { resource: need.writtenIn, field, span };
}

/** The edit that writes another name or key at a place; undefined when it cannot be written there. */
export function respell(
  resource: Resource,
  place: Place,
  name: string,
  namespace: string | undefined,
): Edit | undefined {
  const text = place.spell ? place.spell(name, namespace) : name;
  if (text === undefined) return undefined;
  return place.span
    ? { resource, op: "splice", path: place.field, span: place.span, text }
    : { resource, op: "set", path: place.field, value: text };
}
