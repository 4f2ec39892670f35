import { at, isList, isObject, type Json, type JsonObject, listAt, objectAt, parseJson, stringAt } from "./json.ts";
import { isAsServed, LAST_APPLIED, type Resource } from "./resource.ts";

export const KEY_FIELDS = ["data", "stringData", "binaryData"];

/** A manifest in the place of its live twin. The twin's status still holds if the manifest asks for nothing new. */
export function layOver(written: Resource, served: JsonObject): Resource {
  const { status: _, ...body } = written.body;
  const { status } = served;
  const keepsStatus = status !== undefined && isContainedIn(body.spec, served.spec);
  return { ...written, served, body: keepsStatus ? { ...body, status } : body };
}

/** The live object that a manifest is about to replace. Undefined for any other object. */
export function twinOf(object: Resource): Resource | undefined {
  const { served } = object;
  return served && !isAsServed(object) ? { ...object, body: served, origin: { type: "cluster" } } : undefined;
}

/** Whether the server's copy has all that is written. It may have more, since the server fills in defaults. */
export function isContainedIn(written: Json | undefined, served: Json | undefined): boolean {
  if (isList(written)) {
    const items = listAt(served);
    return written.length === items.length && written.every((item, index) => isContainedIn(item, items[index]));
  }
  if (isObject(written))
    return Object.entries(written).every(([name, value]) => isContainedIn(value, at(served, name)));
  // The server leaves out zero values, and writes the quantity 1 as "1".
  return served === undefined ? !written : written === null || String(written) === String(served);
}

/** The keys that a body holds. With the prefix `f:`, those that an entry of `managedFields` owns. */
export const keysIn = (body: Json | undefined, prefix = ""): string[] =>
  KEY_FIELDS.flatMap((field) => Object.keys(objectAt(body, prefix + field) ?? {}))
    .filter((key) => prefix === "" || key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));

/**
 * The keys of a live Secret or ConfigMap that stay although its manifest lacks them, because someone else wrote them.
 * kubectl's record of the last apply says which are the manifest's own. Without it, those are the keys of the field
 * managers that hold any key of the manifest, or else of the manager that holds the most.
 */
export function keysOfOthers({ body, served }: Resource): string[] {
  const written = new Set(keysIn(body));
  const unwritten = keysIn(served).filter((key) => !written.has(key));
  const applied = parseJson(stringAt(served, "metadata", "annotations", LAST_APPLIED) ?? "");
  if (applied !== undefined) return unwritten.filter((key) => !keysIn(applied).includes(key));
  // A manifest with no keys is a stub that a controller fills.
  if (written.size === 0) return unwritten;
  const byManager = listAt(served, "metadata", "managedFields")
    .map((entry) => keysIn(at(entry, "fieldsV1"), "f:"))
    .sort((a, b) => b.length - a.length);
  const others = byManager.filter((keys) => !keys.some((key) => written.has(key)));
  const theirs = new Set((others.length < byManager.length ? others : others.slice(1)).flat());
  return unwritten.filter((key) => theirs.has(key));
}
