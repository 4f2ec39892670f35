import { distance } from "fastest-levenshtein";
import { type FieldPath, samePath } from "../../../model/field-path.ts";
import { at, isList, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Reader } from "../../world.ts";
import { schemaOf } from "./schema.ts";

/** A field that the schema does not have. */
export interface UnknownField {
  readonly path: FieldPath;
  /** Where it belongs, when that is evident. */
  readonly home?: FieldPath | undefined;
  /** The field at home is a list, and the value is none. */
  readonly needsList?: boolean | undefined;
}

interface Level {
  readonly path: FieldPath;
  readonly schema: Json | undefined;
}

const DEEPEST = 40;
const ENVELOPE = ["apiVersion", "kind", "metadata", "status"];
/** SOPS's own block, holders of YAML anchors and patch directives are gone before the API server sees the object. */
const TOOLING = /^(?:sops$|x-|[$._])/;
const METADATA: Json = { properties: { namespace: {}, labels: {}, annotations: {} } };

/** Whether a field is absent because it is written somewhere else, which is then the finding. */
export function isMisplaced(object: Resource, home: FieldPath, reader: Reader): boolean {
  const { root } = schemaOf(object, object.apiVersion, reader, false);
  return unknownFieldsIn(object.body, root).some(
    (unknownField) => unknownField.home && samePath(unknownField.home, home.slice(0, unknownField.home.length)),
  );
}

export function unknownFieldsIn(manifest: JsonObject, root: JsonObject): UnknownField[] {
  const unknownFields: UnknownField[] = [];
  const walk = (value: Json | undefined, level: Level, above: readonly Level[]): void => {
    const { path, schema } = level;
    if (!isObject(schema) || path.length > DEEPEST) return;
    if (isList(value))
      for (const [index, item] of value.entries()) walk(item, { path: [...path, index], schema: schema.items }, above);
    if (!isObject(value) || schema["x-kubernetes-embedded-resource"]) return;
    const closed =
      isObject(schema.properties) && !schema["x-kubernetes-preserve-unknown-fields"] && !schema.additionalProperties;
    for (const [name, item] of Object.entries(value)) {
      if (path.length === 0 && ENVELOPE.includes(name)) continue;
      const inner = at(schema, "properties", name);
      if (inner !== undefined || !closed)
        walk(item, { path: [...path, name], schema: inner ?? schema.additionalProperties }, [level, ...above]);
      else if (item !== null && !TOOLING.test(name)) {
        const home = homeOf(name, manifest, level, above);
        const needsList = home && !isList(item) && at(schemaAt(root, home), "items") !== undefined;
        unknownFields.push({ path: [...path, name], home, needsList });
      }
    }
  };
  walk(
    manifest,
    { path: [], schema: { ...root, properties: { ...objectAt(root, "properties"), metadata: METADATA } } },
    [],
  );
  return unknownFields;
}

/** The one free place that takes this name: a level or two down, or further up; else a sibling spelt almost the same. */
function homeOf(name: string, manifest: JsonObject, level: Level, above: readonly Level[]): FieldPath | undefined {
  const isFree = (path: FieldPath): boolean => (at(manifest, ...path) ?? null) === null;
  const siblings = Object.keys(objectAt(level.schema, "properties") ?? {});
  const sibling = didYouMean(name, siblings);
  if (
    sibling !== undefined &&
    distance(sibling.toLowerCase(), name.toLowerCase()) <= 2 &&
    isFree([...level.path, sibling])
  )
    return [...level.path, sibling];
  const below = levelsBelow(level);
  // An indentation slip is small, so nearer levels come first. `ref.namespace` never means the object's own.
  for (const levels of [below, above.slice(0, 1), below.flatMap(levelsBelow)]) {
    const homes = levels
      .filter(({ path, schema }) => path[0] !== "status" && at(schema, "properties", name) !== undefined)
      .map(({ path }) => [...path, name]);
    if (homes.length > 0) return homes.length === 1 ? homes.find(isFree) : undefined;
  }
  return undefined;
}

function schemaAt(root: Json, path: FieldPath): Json | undefined {
  return at(root, ...path.flatMap((step) => (typeof step === "number" ? ["items"] : ["properties", step])));
}

function levelsBelow({ path, schema }: Level): Level[] {
  return Object.entries(objectAt(schema, "properties") ?? {}).map(([name, inner]) => ({
    path: [...path, name],
    schema: inner,
  }));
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
