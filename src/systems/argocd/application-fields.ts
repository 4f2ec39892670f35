import type { FieldPath } from "../../model/field-path.ts";

// What a place in an Application means for the text that lands there.

export const DESTINATION: FieldPath = ["spec", "destination"];

const IDENTITY = /^(?:metadata\.(?:name|labels\..*)|spec\.(?:project|destination\.(?:server|name)))$/s;
const ADDRESS =
  /^spec\.(?:destination\.namespace|sources?(?:\.\d+)?\.(?:repoURL|path|chart|targetRevision|ref|helm\.(?:releaseName|valueFiles\.\d+)))$/;
const HELM_VALUES = /^spec\.sources?(?:\.\d+)?\.helm\.values$/;
const DECORATION = /^(?:metadata\.annotations|spec\.info)\./;

const isAt = (pattern: RegExp, place: FieldPath | undefined): boolean => pattern.test(place?.join(".") ?? "");

/** Whether a mistake in this place keeps the Application from being written. */
export function decidesIdentity(place: FieldPath | undefined): boolean {
  return isAt(IDENTITY, place);
}

/** Whether this is a place that no other engine reads, so that braces left in it are a mistake. */
export function takesNoBraces(place: FieldPath | undefined): boolean {
  return isAt(IDENTITY, place) || isAt(ADDRESS, place);
}

export function holdsHelmValues(place: FieldPath | undefined): boolean {
  return isAt(HELM_VALUES, place);
}

/** Whether only people read this place. */
export function isDecoration(place: FieldPath | undefined): boolean {
  return isAt(DECORATION, place);
}
