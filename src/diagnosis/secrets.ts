import { valueRanges } from "../languages/yaml/locate.ts";
import { parseYaml } from "../languages/yaml/parse.ts";
import { decodeBase64, holdsKeys } from "../model/contents.ts";
import type { FieldPath, Span } from "../model/field-path.ts";
import type { Gate, SecretInventory } from "../model/gate.ts";
import { itemsAt, type Json, objectAt, parseJson, stringLeaves } from "../model/json.ts";
import { isKind, POD, REPLICA_SET, SECRET } from "../model/kinds.ts";
import { documentOf, type SourceFile } from "../model/origin.ts";
import { annotationValue, conditionOf, LAST_APPLIED, ownerOf, type Resource } from "../model/resource.ts";
import type { SecretField } from "../systems/system.ts";
import { publicKeysOf } from "./lookups/holder.ts";
import type { Registry } from "./registry.ts";

const LAST_APPLIED_FIELD: FieldPath = ["metadata", "annotations", LAST_APPLIED];
/** Annotations in which other tools keep a copy of the whole object. */
const WHOLE_COPY = /(?:last-applied|\/original|\/applied)/;
const SECRET_PATCH = /^\s*(?:kind: Secret$|stringData:|(?:- )?path: \/(?:stringData|data)\b)/m;
/** A Helm release is megabytes of gzip, which no log quotes. */
const LONGEST_VALUE = 1 << 20;

/** Knows where the objects at hand keep their secrets. */
export class Secrets implements SecretInventory {
  private names: Set<string> | undefined;

  constructor(
    private readonly objects: () => Iterable<Resource>,
    private readonly registry: Registry,
  ) {}

  *values(): Generator<string> {
    for (const object of this.objects()) {
      if (isHealthyReplica(object)) continue;
      for (const { values } of this.declared(object)) yield* values;
      if (!isKind(object, SECRET) || object.body.type === "helm.sh/release.v1") continue;
      const publicKeys = publicKeysOf(this.registry, object);
      yield* valuesOf(object.body, publicKeys);
      const applied = annotationValue(object, LAST_APPLIED);
      if (applied) yield* valuesOf(parseJson(applied), publicKeys);
    }
  }

  isName(text: string): boolean {
    this.names ??= new Set([...this.objects()].flatMap(namesIn));
    return this.names.has(text);
  }

  fieldsOf(resource: Resource): readonly FieldPath[] {
    const declared = this.declared(resource).map(({ field }) => field);
    if (!isKind(resource, SECRET)) return declared.length > 0 ? [...declared, LAST_APPLIED_FIELD] : [];
    const copies = Object.keys(objectAt(resource.body, "metadata", "annotations") ?? {}).filter((name) =>
      WHOLE_COPY.test(name),
    );
    // Whatever else a Secret holds at its top is a misspelt `data`.
    const holders = Object.keys(resource.body).filter(
      (name) => !["apiVersion", "kind", "metadata", "type", "immutable"].includes(name),
    );
    const fields = [...new Set(["data", "stringData", ...holders])].map((name) => [name]);
    return [
      ...fields,
      ["metadata", "data"],
      ["metadata", "stringData"],
      ...copies.map((name) => ["metadata", "annotations", name]),
      ...declared,
    ];
  }

  private declared(object: Resource): readonly SecretField[] {
    return this.registry.systemsFor(object).flatMap((system) => {
      try {
        return system.secrets?.(object) ?? [];
      } catch {
        return [{ field: ["spec"], values: [] }]; // when in doubt, hide it all
      }
    });
  }
}

/** Its template holds the same values, and a cluster has thousands of such pods. */
function isHealthyReplica(object: Resource): boolean {
  if (!isKind(object, POD) || ownerOf(object)?.kind !== REPLICA_SET.kind) return false;
  return conditionOf(object, "Ready")?.status === "True";
}

function* valuesOf(secret: Json | undefined, publicKeys: readonly string[]): Generator<string> {
  for (const field of ["data", "stringData"]) {
    for (const [key, value] of Object.entries(objectAt(secret, field) ?? {})) {
      if (publicKeys.includes(key)) continue;
      for (const { text } of stringLeaves(typeof value === "number" ? String(value) : value)) {
        if (text.length <= LONGEST_VALUE) yield (field === "data" ? decodeBase64(text) : undefined) ?? text;
      }
    }
  }
}

function namesIn(object: Resource): string[] {
  const keys = holdsKeys(object)
    ? ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(objectAt(object.body, field) ?? {}))
    : [];
  return [object.name, object.namespace ?? "", ...keys];
}

/** The parts of a file, between two offsets, that hold secret values. */
export function secretRanges(file: SourceFile, within: Span, objects: Iterable<Resource>, gate: Gate): Span[] {
  if (gate.showsSecrets) return [];
  const text = file.text.slice(within.start, within.end);
  const ranges = gate
    .secretSpans(text)
    .map(({ start, end }) => ({ start: within.start + start, end: within.start + end }));
  if (/kustomization/i.test(file.path)) {
    const whole = { file, start: 0, end: file.text.length, path: [] };
    const parsed = parseYaml(file.text);
    if (!("value" in parsed)) return [within];
    const { value } = parsed;
    const literals = itemsAt(value, "secretGenerator").map(({ path }) => [...path, "literals"]);
    const secretPatches = [...stringLeaves(value)]
      .filter((leaf) => SECRET_PATCH.test(leaf.text))
      .map(({ path }) => path);
    for (const field of [...literals, ...secretPatches]) ranges.push(...valueRanges(whole, field));
  }
  for (const object of objects) {
    const document = documentOf(object.origin);
    if (document?.file.path !== file.path || document.end < within.start || document.start > within.end) continue;
    for (const field of gate.secretFields(object)) ranges.push(...valueRanges(document, field));
  }
  return ranges;
}
