import { distance } from "fastest-levenshtein";
import { distinctBy, getOrAdd, only } from "../../../model/collections.ts";
import { type FieldPath, formatPath, samePath, startsWithPath } from "../../../model/field-path.ts";
import { at, isList, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Reader } from "../../world.ts";
import { modelSchema } from "./built-in.ts";
import { schemaOf } from "./schema.ts";
import { DEEPEST, type Level, levelsIn } from "./walk-schema.ts";

/** A field that the schema does not have. */
export interface UnknownField {
  readonly path: FieldPath;
  /** Where it belongs, when that is evident and the place is free. */
  readonly home?: FieldPath | undefined;
  /** A place that it was evidently meant for, but that is taken or one of several. */
  readonly near?: FieldPath | undefined;
  /** The field at home is a list, and the value is none. */
  readonly needsList?: boolean | undefined;
}

const ENVELOPE = ["apiVersion", "kind", "metadata", "status"];
/** SOPS's own block, holders of YAML anchors and patch directives are gone before the API server sees the object. */
const TOOLING = /^(?:sops$|x-|[$._])/;
/** The fields of `metadata` that people misplace. A stray `name` most often means something else. */
const OFTEN_MISPLACED = ["namespace", "labels", "annotations", "finalizers"];
const withEnvelope: WeakMap<JsonObject, JsonObject> = new WeakMap();

/** Whether a field is absent because it is written somewhere else, which is then the finding. */
export function isMisplaced(object: Resource, home: FieldPath, reader: Reader): boolean {
  const { root } = schemaOf(object, object.apiVersion, reader, false);
  return unknownFieldsIn(levelsIn(rootLevel(object.body, root))).some(
    (field) => field.home && startsWithPath(home, field.home),
  );
}

/** Every kind has the same `metadata`, whatever its schema says. */
export function rootLevel(manifest: JsonObject, root: JsonObject): Level {
  const schema = getOrAdd(withEnvelope, root, () => {
    const own = objectAt(root, "properties");
    const metadata = modelSchema("V1ObjectMeta");
    return { ...root, properties: { apiVersion: {}, kind: {}, status: {}, ...own, metadata } };
  });
  return { path: [], schema, value: manifest };
}

export function unknownFieldsIn(levels: readonly Level[]): UnknownField[] {
  return levels.flatMap((level) => {
    const { path, schema, value } = level;
    const { properties } = schema;
    const isOpen = schema["x-kubernetes-preserve-unknown-fields"] || schema["x-kubernetes-embedded-resource"];
    if (!isObject(value) || !isObject(properties) || isOpen || schema.additionalProperties) return [];
    return Object.keys(value)
      .filter((name) => !Object.hasOwn(properties, name) && value[name] !== null && !TOOLING.test(name))
      .map((name): UnknownField => {
        const [place, rival] = placesFor(name, level);
        if (!place) return { path: [...path, name] };
        if (rival || place.value != null) return { path: [...path, name], near: place.path };
        const needsList = !isList(value[name]) && place.schema.items !== undefined;
        return { path: [...path, name], home: place.path, needsList };
      });
  });
}

/** A sibling spelt almost the same; else the nearest places that take this name, since an indentation slip is small. */
function placesFor(name: string, level: Level): Level[] {
  const siblings = fieldsOf(level);
  const named = (wanted: string | undefined): Level[] => siblings.filter(({ path }) => path.at(-1) === wanted);
  const names = siblings.map(({ path }) => String(path.at(-1)));
  const similar = didYouMean(name, names);
  const isTypo = similar !== undefined && distance(similar.toLowerCase(), name.toLowerCase()) <= 2;
  if (isTypo) return named(similar);
  // `secret: {name}` for `secretName`, and the reverse. New fields extend an old name at its end, so that is no slip.
  const isSameNoun = (short: string, long: string): boolean =>
    /^(?:name|key|path)$/.test(short) && long.toLowerCase().endsWith(short);
  const sameNoun = only(names.filter((sibling) => isSameNoun(name, sibling) || isSameNoun(sibling, name)));
  if (sameNoun && level.schema.type && at(level.value, sameNoun) == null) return named(sameNoun);
  if (level.path.at(-1) === "metadata" && name.includes("/"))
    return ["annotations", "labels"].flatMap(named).map((map) => ({ ...map, path: [...map.path, name] }));

  const below = mapsBelow(level);
  const above = [level.parent, level.parent?.parent].filter((parent) => parent !== undefined);
  // A pod and a container each have a securityContext, with different fields.
  const namesakes = above
    .flatMap((parent) => [parent, ...mapsBelow(parent)].flatMap(mapsBelow))
    .filter(({ path }) => path.at(-1) === "securityContext" && level.path.at(-1) === "securityContext");
  // Where the line `spec:` is lost, its fields land in `metadata`.
  const specs = samePath(level.path, ["metadata"]) ? above.flatMap(mapsBelow) : [];
  for (const maps of [below, above.slice(0, 1), below.flatMap(mapsBelow), namesakes, specs]) {
    const places = maps
      .filter(({ path }) => path[0] !== "status" && (path.at(-1) !== "metadata" || OFTEN_MISPLACED.includes(name)))
      .flatMap((map) => fieldsOf(map).filter(({ path }) => path.at(-1) === name));
    if (places.length > 0) return distinctBy(places, ({ path }) => formatPath(path));
  }
  return [];
}

/** The fields that a map may have, written or not. */
function fieldsOf({ path, schema, value }: Level): Level[] {
  return Object.entries(objectAt(schema, "properties") ?? {}).flatMap(([name, inner]) =>
    isObject(inner) ? [{ path: [...path, name], schema: inner, value: at(value, name) }] : [],
  );
}

/** Its fields, with each list's written items in place of the list. */
function mapsBelow(level: Level): Level[] {
  return fieldsOf(level).flatMap((field) => {
    const { items } = field.schema;
    if (!isObject(items)) return [field];
    const written = isList(field.value) ? field.value : [];
    return written.map((value, index) => ({ path: [...field.path, index], schema: items, value }));
  });
}

export function homeHint({ home, near, needsList }: UnknownField): string {
  if (near) return `; it seems meant for ${formatPath(near)}`;
  return home ? `; it belongs at ${formatPath(home)}${needsList ? ", as a list" : ""}` : "";
}

export function moveTitle(path: FieldPath, home: FieldPath): string {
  return path.at(-1) === home.at(-1)
    ? `Move ${formatPath(path)} to ${formatPath(home)}`
    : `Rename ${path.at(-1)} to ${home.at(-1)}`;
}

/** The fields of an applied manifest that the live object lacks. Empty values do not count: servers omit them. */
export function droppedFrom(applied: Json | undefined, live: Json | undefined, path: FieldPath = []): FieldPath[] {
  if (path.length > DEEPEST) return [];
  if (live === undefined) return isEmpty(applied, path.length) ? [] : [path];
  if (isList(applied) && isList(live) && applied.length === live.length)
    return applied.flatMap((item, index) => droppedFrom(item, live[index], [...path, index]));
  if (!isObject(applied) || !isObject(live)) return [];
  return Object.entries(applied)
    .filter(([name]) => path.length > 0 || !(ENVELOPE.includes(name) || TOOLING.test(name)))
    .flatMap(([name, item]) => droppedFrom(item, at(live, name), [...path, name]));
}

function isEmpty(value: Json | undefined, depth: number): boolean {
  if (typeof value !== "object" || value === null) return !value;
  return depth < DEEPEST && Object.values(value).every((item) => isEmpty(item, depth + 1));
}
